"""Replays as files: reading them, and checking them against the rules."""
