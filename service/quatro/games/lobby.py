"""A page of public games."""

from itertools import islice

from quatro.games.repository import GameRepository
from quatro.store import lobby
from quatro.store.link import Link
from quatro.table import Table

MOST_READS = 5  # of a page's worth, when the index is full of games that have just expired


def page(
    link: Link, tables: GameRepository, status: str | None, limit: int, cursor: str | None
) -> tuple[list[Table], str | None]:
    places = lobby.newest_first(link, status or "all", cursor, limit)
    listed: list[Table] = []
    for _ in range(MOST_READS):
        batch = list(islice(places, limit - len(listed)))
        if not batch:
            break
        cursor = batch[-1]
        found = tables.find([lobby.game_at(place) for place in batch])
        listed += [table for table in found if table and status in (None, table.status)]
    return listed, cursor if next(places, None) else None
