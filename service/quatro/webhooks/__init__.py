"""Telling a seat's URL of its turns, and playing the move that it answers with."""
