"""What a result does to its players' standings."""

from dataclasses import replace

from quatro.store.players import Standing
from quatro.table import Table

SCALE = 60  # openskill's 25 ± 8.3 becomes the familiar 1500 ± 500


def after(table: Table, standings: list[Standing]) -> list[Standing]:
    """By seat. Winners come first, and those who went out come last, even in a draw."""
    from openskill.models import PlackettLuce  # only now: web workers never rate

    assert table.result
    newcomer = Standing(name="")
    model = PlackettLuce(mu=newcomer.mu, sigma=newcomer.sigma)
    winners = table.result.winners
    ranks = [
        1 if seat in winners else 3 if table.is_out(seat) else 2 for seat in range(len(standings))
    ]
    teams = [[model.rating(standing.mu, standing.sigma)] for standing in standings]
    rated = model.rate(teams, ranks=[float(rank) for rank in ranks])
    new = []
    for standing, rank, (rating,) in zip(standings, ranks, rated, strict=True):
        won, drew = rank == 1, rank == 2 and not winners
        new.append(
            replace(
                standing,
                mu=rating.mu,
                sigma=rating.sigma,
                wins=standing.wins + won,
                draws=standing.draws + drew,
                losses=standing.losses + (not won and not drew),
            )
        )
    return new
