"""What a result does to its players' standings. Pure."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from quatro.bots.levels import RATED_LEVELS
from quatro.model.enums import Outcome
from quatro.store.records import Record
from quatro.store.standing import INITIAL_MU, INITIAL_SIGMA, LadderStanding

MIN_MOVES_TO_COUNT = 3  # a seat that goes out before this many gives the others nothing

_RANKS = {"winner": 1.0, "still in": 2.0, "out": 3.0}


class SeatResult(NamedTuple):
    """How one seat ended a game."""

    won: bool
    out: bool
    moves: int

    @property
    def is_early(self) -> bool:
        return self.out and self.moves < MIN_MOVES_TO_COUNT

    @property
    def is_no_show(self) -> bool:
        return self.out and not self.moves


def outcomes(finishes: Sequence[SeatResult]) -> list[Outcome]:
    """By the game's result alone. To be out is a loss, even in a draw."""
    is_drawn = not any(finish.won for finish in finishes)
    return [
        "win" if finish.won else "draw" if is_drawn and not finish.out else "loss"
        for finish in finishes
    ]


def rate_game(
    finishes: Sequence[SeatResult],
    standings: Sequence[LadderStanding],
    forgiven: Collection[int] = (),
) -> list[LadderStanding | None]:
    """By seat, with None where the game is aborted. `forgiven` has the no-shows that are."""
    stayed = [seat for seat, finish in enumerate(finishes) if not finish.is_early]
    rated: dict[int, LadderStanding] = {}
    if len(stayed) < len(finishes):
        among_all = rate_as_played(finishes, standings)
        rated = {
            s: among_all[s] for s, f in enumerate(finishes) if f.is_early and s not in forgiven
        }
    if len(stayed) > 1:
        among_them = rate_as_played([finishes[s] for s in stayed], [standings[s] for s in stayed])
        rated |= dict(zip(stayed, among_them, strict=True))
    return [
        _held_to_its_outcome(old, rated[seat]) if seat in rated else None
        for seat, old in enumerate(standings)
    ]


def rate_as_played(
    finishes: Sequence[SeatResult], standings: Sequence[LadderStanding]
) -> list[LadderStanding]:
    """The model alone, as for a game that release 1.0 ended. Those who went out come last."""
    ranks = [_RANKS["winner" if f.won else "out" if f.out else "still in"] for f in finishes]
    rated = _rate([(standing.mu, standing.sigma) for standing in standings], ranks)
    return [
        replace(
            standing,
            mu=mu,
            sigma=sigma,
            wins=standing.wins + (outcome == "win"),
            draws=standing.draws + (outcome == "draw"),
            losses=standing.losses + (outcome == "loss"),
        )
        for standing, outcome, (mu, sigma) in zip(standings, outcomes(finishes), rated, strict=True)
    ]


def with_bot_game(
    standing: LadderStanding, bots: Sequence[str | None], outcome: Outcome
) -> LadderStanding:
    """Counts a rated game towards the bot rating, if it is one against a bot alone.

    `bots` has each seat's level, or None for a player's.
    """
    levels = [level for level in RATED_LEVELS if level in bots]
    if standing.is_bot or len(bots) != 2 or not levels or outcome == "aborted":
        return standing
    bot = LadderStanding(name=levels[0])
    ranks = {"win": [1.0, 2.0], "draw": [1.0, 1.0], "loss": [2.0, 1.0]}[outcome]
    (mu, sigma), _ = _rate([(standing.bot_mu, standing.bot_sigma), (bot.mu, bot.sigma)], ranks)
    return replace(standing, bot_mu=mu, bot_sigma=sigma, bot_games=standing.bot_games + 1)


def with_bot_games_recounted(
    standing: LadderStanding, oldest_first: Iterable[Record]
) -> LadderStanding:
    standing = replace(standing, bot_mu=INITIAL_MU, bot_sigma=INITIAL_SIGMA, bot_games=0)
    for record in oldest_first:
        if record.rated:
            standing = with_bot_game(standing, [seat.bot for seat in record.seats], record.outcome)
    return standing


def _rate(seats: Sequence[tuple[float, float]], ranks: list[float]) -> list[tuple[float, float]]:
    """Each seat's mu and sigma, from before a game to after it."""
    from openskill.models import PlackettLuce  # only now: web workers never rate

    model = PlackettLuce(mu=INITIAL_MU, sigma=INITIAL_SIGMA)
    rated = model.rate([[model.rating(mu, sigma)] for mu, sigma in seats], ranks=ranks)
    return [(rating.mu, rating.sigma) for (rating,) in rated]


def _held_to_its_outcome(old: LadderStanding, new: LadderStanding) -> LadderStanding:
    """With three or four seats, the model can reward a loser and mark a winner down."""
    if new.wins > old.wins:
        return replace(new, mu=max(old.mu, new.mu))
    if new.losses > old.losses:
        return replace(new, mu=min(old.mu, new.mu))
    return new
