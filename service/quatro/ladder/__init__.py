"""Matchmaking and ratings."""
