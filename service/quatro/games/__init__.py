"""This package loads, changes and commits stored games, and derives the jobs that they need."""
