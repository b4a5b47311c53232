"""A game from its first seat to its result. Pure: the time, in milliseconds, is an argument."""

from quatro.table.header import Header, Options, Seat
from quatro.table.table import Status, Table

__all__ = ["Header", "Options", "Seat", "Status", "Table"]
