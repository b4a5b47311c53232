"""The model of one game, from its first seat to its result, and its stored form.

This package does no I/O. The time is always an argument, in milliseconds since the epoch.
"""

from quatro.model.game import Game, Status
from quatro.model.header import GameHeader, GameOptions, Seat

__all__ = ["Game", "GameHeader", "GameOptions", "Seat", "Status"]
