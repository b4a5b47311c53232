"""This module works out how a game's result changes its players' standings. It does no I/O."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from quatro.bots.levels import RATED_LEVELS
from quatro.model.enums import Outcome
from quatro.store.records import Record
from quatro.store.standing import INITIAL_MU, INITIAL_SIGMA, LadderStanding

MIN_MOVES_TO_COUNT = 3  # If a seat goes out with fewer moves, the others gain nothing from it.

_RANKS = {"winner": 1.0, "still in": 2.0, "out": 3.0}


class SeatResult(NamedTuple):
    """How one seat ended a game: whether it won or went out, and how many moves it made."""

    won: bool
    out: bool
    moves: int

    @property
    def left_early(self) -> bool:
        """Return True if the seat went out before it had made MIN_MOVES_TO_COUNT moves."""
        return self.out and self.moves < MIN_MOVES_TO_COUNT

    @property
    def is_no_show(self) -> bool:
        """Return True if the seat went out without making any move."""
        return self.out and not self.moves


def outcomes(results: Sequence[SeatResult]) -> list[Outcome]:
    """Return "win", "draw" or "loss" for each seat, going by the game's result alone.

    A seat that went out has a loss, even if the others drew.
    """
    is_drawn = not any(result.won for result in results)
    return [
        "win" if result.won else "draw" if is_drawn and not result.out else "loss"
        for result in results
    ]


def rate_game(
    results: Sequence[SeatResult],
    standings: Sequence[LadderStanding],
    forgiven: Collection[int] = (),
) -> list[LadderStanding | None]:
    """Return each seat's new standing after a rated game, or None where it counts as aborted.

    A seat that left early takes a loss, unless it is one of the no-shows in `forgiven`. The seats
    that stayed are rated among themselves, so the game is aborted for one that is left alone.
    """
    stayed = [seat for seat, result in enumerate(results) if not result.left_early]
    rated: dict[int, LadderStanding] = {}
    if len(stayed) < len(results):
        among_all = rate_as_played(results, standings)
        rated = {
            seat: among_all[seat]
            for seat, result in enumerate(results)
            if result.left_early and seat not in forgiven
        }
    if len(stayed) > 1:
        among_stayers = rate_as_played(
            [results[seat] for seat in stayed], [standings[seat] for seat in stayed]
        )
        rated |= dict(zip(stayed, among_stayers, strict=True))
    return [
        _clamp_to_outcome(old, rated[seat]) if seat in rated else None
        for seat, old in enumerate(standings)
    ]


def rate_as_played(
    results: Sequence[SeatResult], standings: Sequence[LadderStanding]
) -> list[LadderStanding]:
    """Return each seat's new standing from the rating model alone, with no rules for drop-outs.

    Seats that went out rank last. A game that ended under release 1.0 is rated by this alone.
    """
    ranks = [
        _RANKS["winner" if result.won else "out" if result.out else "still in"]
        for result in results
    ]
    rated = _run_model([(standing.mu, standing.sigma) for standing in standings], ranks)
    return [
        replace(
            standing,
            mu=mu,
            sigma=sigma,
            wins=standing.wins + (outcome == "win"),
            draws=standing.draws + (outcome == "draw"),
            losses=standing.losses + (outcome == "loss"),
        )
        for standing, outcome, (mu, sigma) in zip(standings, outcomes(results), rated, strict=True)
    ]


def with_bot_game(
    standing: LadderStanding, bots: Sequence[str | None], outcome: Outcome
) -> LadderStanding:
    """Return the standing with a rated game counted in its bot rating, if it was a bot game.

    A bot game has two seats, of which one is a rated bot's, and was not aborted. `bots` holds each
    seat's level, or None for a player's seat.
    """
    levels = [level for level in RATED_LEVELS if level in bots]
    if standing.is_bot or len(bots) != 2 or not levels or outcome == "aborted":
        return standing
    bot = LadderStanding(name=levels[0])
    ranks = {"win": [1.0, 2.0], "draw": [1.0, 1.0], "loss": [2.0, 1.0]}[outcome]
    (mu, sigma), _ = _run_model([(standing.bot_mu, standing.bot_sigma), (bot.mu, bot.sigma)], ranks)
    return replace(standing, bot_mu=mu, bot_sigma=sigma, bot_games=standing.bot_games + 1)


def with_bot_games_recounted(
    standing: LadderStanding, oldest_first: Iterable[Record]
) -> LadderStanding:
    """Return the standing with its bot rating worked out afresh from the player's Records."""
    standing = replace(standing, bot_mu=INITIAL_MU, bot_sigma=INITIAL_SIGMA, bot_games=0)
    for record in oldest_first:
        if record.rated:
            standing = with_bot_game(standing, [seat.bot for seat in record.seats], record.outcome)
    return standing


def _run_model(
    seats: Sequence[tuple[float, float]], ranks: list[float]
) -> list[tuple[float, float]]:
    """Return each seat's (mu, sigma) after a game, given the pairs from before it.

    A lower rank is better, and equal ranks are a tie.
    """
    from openskill.models import PlackettLuce  # It is imported late, since web workers never rate.

    model = PlackettLuce(mu=INITIAL_MU, sigma=INITIAL_SIGMA)
    rated = model.rate([[model.rating(mu, sigma)] for mu, sigma in seats], ranks=ranks)
    return [(rating.mu, rating.sigma) for (rating,) in rated]


def _clamp_to_outcome(old: LadderStanding, new: LadderStanding) -> LadderStanding:
    """Return the new standing, limited so that a win never lowers a rating nor a loss raises it.

    With three or four seats, the model alone can reward a loser and mark a winner down.
    """
    if new.wins > old.wins:
        return replace(new, mu=max(old.mu, new.mu))
    if new.losses > old.losses:
        return replace(new, mu=min(old.mu, new.mu))
    return new
