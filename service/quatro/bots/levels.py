"""The names of the service's bots. Seats, players and the spec need them without the strategies."""

from typing import Literal, TypeAlias, get_args

Level: TypeAlias = Literal["random", "casual", "careful", "expert"]

LEVELS: tuple[Level, ...] = get_args(Level)  # weakest first

# These have a record on the ladder and fill its empty seats. A player may be named after any other.
RATED_LEVELS: tuple[Level, ...] = ("random", "careful", "expert")

# Fixed, so that they anchor the ladder. The gaps fit their scores against each other.
BOT_RATINGS: dict[str, int] = {"random": 270, "careful": 1500, "expert": 2060}


def levels_nearest_to(rating: float) -> list[Level]:
    return sorted(RATED_LEVELS, key=lambda level: abs(BOT_RATINGS[level] - rating))
