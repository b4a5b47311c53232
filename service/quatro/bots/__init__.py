"""The service's bots."""

LEVELS = ("random", "careful", "expert")
