"""Every player, the best first."""

from quatro.levels import RATED_LEVELS
from quatro.paging import Page, take_page
from quatro.players.registry import Registry
from quatro.store.ladder import LadderStore, name_at
from quatro.store.players import Account, Standing


def page(
    ladder: LadderStore, players: Registry, *, limit: int, cursor: str | None
) -> Page[Standing]:
    if cursor is None:
        for level, account in zip(RATED_LEVELS, players.store.accounts(RATED_LEVELS), strict=True):
            if account is None:
                players.get(level)  # registers it

    def load(ranks: list[str]) -> list[Standing | None]:
        accounts = players.store.accounts([*map(name_at, ranks)])
        return [each.standing if isinstance(each, Account) else None for each in accounts]

    return take_page(ladder.ranks(after=cursor, step=limit + 1), load, limit)
