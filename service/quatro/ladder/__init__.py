"""Registered players, matchmaking and ratings."""
