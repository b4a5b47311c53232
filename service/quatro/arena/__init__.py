"""Bots against bots, with no server."""
