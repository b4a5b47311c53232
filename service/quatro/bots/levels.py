"""The names and ratings of the service's bots.

They are kept apart from the strategies, because seats, players and the spec need only these.
"""

from typing import Literal, TypeAlias, get_args

Level: TypeAlias = Literal["random", "casual", "careful", "expert"]

LEVELS: tuple[Level, ...] = get_args(Level)  # The weakest comes first.

# These levels do no thinking, so a move of theirs costs less than handing it to a worker would.
INSTANT_LEVELS: tuple[Level, ...] = ("random",)

# Only these levels remember the round's events, so no other needs them read.
LEVELS_WITH_MEMORY: tuple[Level, ...] = ("expert",)

# These levels have a record on the ladder, and fill its empty seats. Before 3.0.0, a player could
# register the name of any other level.
RATED_LEVELS: tuple[Level, ...] = ("random", "careful", "expert")

# These ratings are fixed, so that they anchor the ladder. The gaps between them fit the bots'
# scores against each other.
BOT_RATINGS: dict[str, int] = {"random": 270, "careful": 1500, "expert": 2060}


def levels_nearest_to(rating: float) -> list[Level]:
    """Return the rated bot levels, sorted by how close their rating is to this one."""
    return sorted(RATED_LEVELS, key=lambda level: abs(BOT_RATINGS[level] - rating))
