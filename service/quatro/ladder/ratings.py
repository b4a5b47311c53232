"""What a result does to its players' standings. Pure."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from quatro.model.enums import Outcome
from quatro.store.players import Standing

SCALE = 60  # openskill's 25 ± 8.3 becomes the familiar 1500 ± 500
LEAST_MOVES = 3  # a seat that goes out before this many gives the others nothing

_RANKS = {"winner": 1.0, "still in": 2.0, "out": 3.0}


class Finish(NamedTuple):
    """How one seat ended a game."""

    won: bool
    out: bool
    moves: int

    @property
    def is_early(self) -> bool:
        return self.out and self.moves < LEAST_MOVES

    @property
    def is_no_show(self) -> bool:
        return self.out and not self.moves


def rating_of(standing: Standing) -> float:
    return round(SCALE * standing.mu, 1)


def outcomes(finishes: Sequence[Finish]) -> list[Outcome]:
    """By the game's result alone. To be out is a loss, even in a draw."""
    is_drawn = not any(finish.won for finish in finishes)
    return [
        "win" if finish.won else "draw" if is_drawn and not finish.out else "loss"
        for finish in finishes
    ]


def after(
    finishes: Sequence[Finish], standings: Sequence[Standing], forgiven: Collection[int] = ()
) -> list[Standing | None]:
    """By seat, with None where the game is aborted. `forgiven` has the no-shows that are."""
    stayed = [seat for seat, finish in enumerate(finishes) if not finish.is_early]
    rated: dict[int, Standing] = {}
    if len(stayed) < len(finishes):
        among_all = as_played(finishes, standings)
        rated = {
            s: among_all[s] for s, f in enumerate(finishes) if f.is_early and s not in forgiven
        }
    if len(stayed) > 1:
        among_them = as_played([finishes[s] for s in stayed], [standings[s] for s in stayed])
        rated |= dict(zip(stayed, among_them, strict=True))
    return [
        _held_to_its_outcome(old, rated[seat]) if seat in rated else None
        for seat, old in enumerate(standings)
    ]


def as_played(finishes: Sequence[Finish], standings: Sequence[Standing]) -> list[Standing]:
    """The model alone, as for a game that release 1.0 ended. Those who went out come last."""
    from openskill.models import PlackettLuce  # only now: web workers never rate

    newcomer = Standing(name="")
    model = PlackettLuce(mu=newcomer.mu, sigma=newcomer.sigma)
    ranks = [_RANKS["winner" if f.won else "out" if f.out else "still in"] for f in finishes]
    teams = [[model.rating(standing.mu, standing.sigma)] for standing in standings]
    rated = model.rate(teams, ranks=ranks)
    return [
        replace(
            standing,
            mu=rating.mu,
            sigma=rating.sigma,
            wins=standing.wins + (outcome == "win"),
            draws=standing.draws + (outcome == "draw"),
            losses=standing.losses + (outcome == "loss"),
        )
        for standing, outcome, (rating,) in zip(standings, outcomes(finishes), rated, strict=True)
    ]


def _held_to_its_outcome(old: Standing, new: Standing) -> Standing:
    """With three or four seats, the model can reward a loser and mark a winner down."""
    if new.wins > old.wins:
        return replace(new, mu=max(old.mu, new.mu))
    if new.losses > old.losses:
        return replace(new, mu=min(old.mu, new.mu))
    return new
