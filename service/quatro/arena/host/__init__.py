"""The process of a Python bot. Nothing of the arena's is in it, only what the bot is told."""
