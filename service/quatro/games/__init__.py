"""Stored games: loading, changing and committing them, and the jobs that they call for."""
