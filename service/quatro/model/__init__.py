"""A game from its first seat to its result. Pure: the time, in milliseconds, is an argument."""

from quatro.model.header import Header, Options, Seat
from quatro.model.table import Status, Table

__all__ = ["Header", "Options", "Seat", "Status", "Table"]
