"""A player's finished games."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from quatro.bots.levels import RATED_LEVELS
from quatro.games.repository import GameRepository
from quatro.store import records
from quatro.store.paging import Page, take_page
from quatro.store.records import PLACE_LENGTH, Record, RecordStore, Tally

# With the last batch and what was fetched ahead, a page reads fewer than 1,000.
MOST_WALKED = 700


class Past(NamedTuple):
    record: Record
    has_replay: bool


@dataclass(frozen=True, kw_only=True)
class Search:
    name: str
    private_too: bool
    opponent: str | None = None
    rated: bool | None = None

    def finds(self, record: Record) -> bool:
        if self.rated not in (None, record.rated):
            return False
        rivals = [seat for number, seat in enumerate(record.seats) if number != record.seat]
        names = [seat.player or (seat.bot if seat.bot in RATED_LEVELS else "") for seat in rivals]
        return not self.opponent or self.opponent.lower() in [
            (name or "").lower() for name in names
        ]


def page(
    store: RecordStore, games: GameRepository, search: Search, *, limit: int, cursor: str | None
) -> Page[Past]:
    def load(batch: list[str]) -> list[Record | None]:
        return [r if r and search.finds(r) else None for r in map(records.load, batch)]

    stored = store.newest_first(
        search.name, private_too=search.private_too, before=cursor, wanted=limit + 1
    )
    found = take_page(stored, load, limit, most_places=MOST_WALKED)
    kept = games.store.exist([record.game for record in found.items])
    return Page(
        items=[Past(*pair) for pair in zip(found.items, kept, strict=True)],
        next_cursor=found.next_cursor and found.next_cursor[:PLACE_LENGTH],
    )


def versus(
    store: RecordStore, name: str, other: str, *, asker: str | None, pause: Callable[[], None]
) -> Tally:
    """Public games are counted as they end. Either of the two also gets those in their Records."""
    if asker == other != name:
        wins, draws, losses = versus(store, other, name, asker=asker, pause=pause)
        return Tally(wins=losses, draws=draws, losses=wins)
    wins, draws, losses = store.versus(name, other)
    if asker != name:
        return Tally(wins, draws, losses)
    search = Search(name=name, private_too=True, opponent=other, rated=False)
    more = Counter[str]()
    # A bot is on the ladder only for rated games, so its other public ones were not counted.
    for public in (False, True) if other in RATED_LEVELS else (False,):
        for walked, record in enumerate(store.naming(name, other, public=public)):
            if record and len(record.seats) == 2 and not record.custom and search.finds(record):
                more[record.outcome] += 1
            if walked % records.STEP == 0:
                pause()
    return Tally(wins + more["win"], draws + more["draw"], losses + more["loss"])
