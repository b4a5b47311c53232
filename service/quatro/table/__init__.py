"""A game from its first seat to its result. Pure: the time, in milliseconds, is an argument."""

from quatro.table.roster import Options, Roster, Seat
from quatro.table.table import Status, Table

__all__ = ["Options", "Roster", "Seat", "Status", "Table"]
