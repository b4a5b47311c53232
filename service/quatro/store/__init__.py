"""Holds every Redis key and script. Nothing in this package knows the game's rules."""
