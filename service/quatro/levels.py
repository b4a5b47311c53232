"""The names of the service's bots. Seats, players and the spec need them without the strategies."""

from typing import Literal, TypeAlias, get_args

Level: TypeAlias = Literal["random", "careful", "expert"]

LEVELS: tuple[Level, ...] = get_args(Level)
