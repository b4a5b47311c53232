"""Defines a player's results on the ladder, and the rating and order that follow from them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum

import orjson

from quatro.bots.levels import BOT_RATINGS
from quatro.errors import TooNew

RATING_SCALE = 60  # This turns openskill's 25 ± 8.3 into the familiar 1500 ± 500.
INITIAL_MU, INITIAL_SIGMA = 25.0, 25.0 / 3
BOT_GAMES_TO_RANK = 10
MAX_ABOVE_BOT_RATING = 150


class Tier(IntEnum):
    """The parts of the leaderboard, in order."""

    RANKED = 0
    PROVISIONAL = 1
    UNPLAYED = 2


@dataclass(frozen=True, kw_only=True)
class LadderStanding:
    """A player's skill estimate, and counts of rated results. The field names are stored keys."""

    name: str
    mu: float = INITIAL_MU
    sigma: float = INITIAL_SIGMA
    wins: int = 0
    draws: int = 0
    losses: int = 0
    # These come only from two-seat games against the service's bots, which no one can bribe.
    bot_mu: float = INITIAL_MU
    bot_sigma: float = INITIAL_SIGMA
    bot_games: int = 0

    def __post_init__(self) -> None:
        """Give each of the service's bots its fixed rating, whatever a release stored for it."""
        if self.is_bot:
            object.__setattr__(self, "mu", BOT_RATINGS[self.name] / RATING_SCALE)
            object.__setattr__(self, "sigma", 0.0)

    @property
    def games(self) -> int:
        """The number of rated games that the player has finished."""
        return self.wins + self.draws + self.losses

    @property
    def is_bot(self) -> bool:
        """True if this is the standing of one of the service's own bots."""
        return self.name in BOT_RATINGS

    @property
    def is_provisional(self) -> bool:
        """True if the player has had too few games against the service's bots to be ranked."""
        return self.bot_games < BOT_GAMES_TO_RANK and not self.is_bot

    @property
    def bot_rating(self) -> float | None:
        """The rating from games against the service's bots alone, or None with no such games."""
        return round(RATING_SCALE * self.bot_mu, 1) if self.bot_games else None

    @property
    def capped_rating(self) -> float:
        """The rating, limited to MAX_ABOVE_BOT_RATING above the bot rating if there is one."""
        cap = math.inf if self.bot_rating is None else self.bot_rating + MAX_ABOVE_BOT_RATING
        return round(min(RATING_SCALE * self.mu, cap), 1)

    @property
    def rating(self) -> float:
        """The rating that is shown. It is capped by the bot rating once the player is ranked."""
        return round(RATING_SCALE * self.mu, 1) if self.is_provisional else self.capped_rating

    @property
    def is_held(self) -> bool:
        """True if the cap from the bot rating is holding the shown rating down."""
        return self.rating < round(RATING_SCALE * self.mu, 1)

    @property
    def needs_bot_games(self) -> bool:
        """True if the player must play the service's bots to be ranked, or to lift their cap."""
        return self.is_provisional or self.is_held

    @property
    def sort_key(self) -> str:
        """The player's member of the leaderboard, which sorts by tier and then best first."""
        unranked = Tier.PROVISIONAL if self.games else Tier.UNPLAYED
        tier = unranked if self.is_provisional else Tier.RANKED
        return f"{tier}{500_000_000 - round(self.rating * 10):09}-{self.name.lower()}"

    def dump(self) -> str:
        """Return the standing as the JSON that the account stores."""
        return orjson.dumps(self).decode()

    @staticmethod
    def load(text: str) -> LadderStanding:
        """Decode a stored standing. Raise TooNew if it has fields that this release lacks."""
        stored = orjson.loads(text)
        standing = LadderStanding(
            name=stored.pop("name"),
            mu=float(stored.pop("mu")),
            sigma=float(stored.pop("sigma")),
            wins=int(stored.pop("wins")),
            draws=int(stored.pop("draws")),
            losses=int(stored.pop("losses")),
            bot_mu=float(stored.pop("bot_mu", INITIAL_MU)),
            bot_sigma=float(stored.pop("bot_sigma", INITIAL_SIGMA)),
            bot_games=int(stored.pop("bot_games", 0)),
        )
        if stored:
            raise TooNew("player")  # Writing it back would drop the unknown fields.
        total = standing.mu + standing.sigma + standing.bot_mu + standing.bot_sigma
        if not isinstance(standing.name, str) or not math.isfinite(total):
            raise ValueError("This is no standing")
        return standing
