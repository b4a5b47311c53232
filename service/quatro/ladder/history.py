"""A player's finished games."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from quatro.bots.levels import RATED_LEVELS
from quatro.games.repository import GameRepository
from quatro.store import records
from quatro.store.paging import ListPage, take_page
from quatro.store.records import SORT_KEY_LENGTH, HeadToHead, Record, RecordStore

# With the last batch and what was fetched ahead, a page reads fewer than 1,000.
MOST_WALKED = 700


class PastGame(NamedTuple):
    record: Record
    has_replay: bool


@dataclass(frozen=True, kw_only=True)
class HistoryFilter:
    name: str
    include_private: bool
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


def list_games(
    store: RecordStore,
    games: GameRepository,
    search: HistoryFilter,
    *,
    limit: int,
    cursor: str | None,
) -> ListPage[PastGame]:
    def load(batch: list[str]) -> list[Record | None]:
        return [r if r and search.finds(r) else None for r in map(records.load, batch)]

    stored = store.newest_first(
        search.name,
        include_private=search.include_private,
        before=cursor,
        first_batch_size=limit + 1,
    )
    found = take_page(stored, load, limit, max_scanned=MOST_WALKED)
    kept = games.store.exists_many([record.game for record in found.items])
    return ListPage(
        items=[PastGame(*pair) for pair in zip(found.items, kept, strict=True)],
        next_cursor=found.next_cursor and found.next_cursor[:SORT_KEY_LENGTH],
    )


def head_to_head(
    store: RecordStore, name: str, other: str, *, asker: str | None, pause: Callable[[], None]
) -> HeadToHead:
    """Public games are counted as they end. Either of the two also gets those in their Records."""
    if asker == other != name:
        wins, draws, losses = head_to_head(store, other, name, asker=asker, pause=pause)
        return HeadToHead(wins=losses, draws=draws, losses=wins)
    wins, draws, losses = store.head_to_head(name, other)
    if asker != name:
        return HeadToHead(wins, draws, losses)
    search = HistoryFilter(name=name, include_private=True, opponent=other, rated=False)
    more = Counter[str]()
    # A bot is on the ladder only for rated games, so its other public ones were not counted.
    for public in (False, True) if other in RATED_LEVELS else (False,):
        for walked, record in enumerate(store.iter_mentioning(name, other, public=public)):
            if record and len(record.seats) == 2 and not record.custom and search.finds(record):
                more[record.outcome] += 1
            if walked % records.BATCH_SIZE == 0:
                pause()
    return HeadToHead(wins + more["win"], draws + more["draw"], losses + more["loss"])
