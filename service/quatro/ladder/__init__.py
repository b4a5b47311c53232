"""This package runs the ladder: matchmaking, ratings, results, and the lists of players."""
