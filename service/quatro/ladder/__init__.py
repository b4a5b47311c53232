"""Matchmaking, ratings, results, and the lists of players."""
