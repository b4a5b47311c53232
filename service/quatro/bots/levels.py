"""The names of the service's bots. Seats, players and the spec need them without the strategies."""

from typing import Literal, TypeAlias, get_args

Level: TypeAlias = Literal["random", "casual", "careful", "expert"]

LEVELS: tuple[Level, ...] = get_args(Level)  # weakest first

# These have a record on the ladder and fill its empty seats. A player may be named after any other.
RATED_LEVELS: tuple[Level, ...] = ("random", "careful", "expert")
