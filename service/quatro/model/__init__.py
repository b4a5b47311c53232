"""A game from its first seat to its result. Pure: the time, in milliseconds, is an argument."""

from quatro.model.game import Game, Status
from quatro.model.header import GameHeader, GameOptions, Seat

__all__ = ["Game", "GameHeader", "GameOptions", "Seat", "Status"]
