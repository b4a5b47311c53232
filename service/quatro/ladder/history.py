"""This module lists a player's finished games, and totals their results against one opponent."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from quatro.bots.levels import RATED_LEVELS
from quatro.games.repository import GameRepository
from quatro.store import records
from quatro.store.paging import ListPage, take_page
from quatro.store.records import SORT_KEY_LENGTH, HeadToHead, Record, RecordStore

# Even with its last batch and what was fetched ahead, a page reads fewer than 1,000 Records.
MAX_RECORDS_SCANNED = 700


class PastGame(NamedTuple):
    """The Record of a finished game, and whether the game itself is still stored for a replay."""

    record: Record
    has_replay: bool


@dataclass(frozen=True, kw_only=True)
class HistoryFilter:
    """Says whose Records to list, and which of them. A filter that is None keeps them all."""

    name: str
    include_private: bool
    opponent: str | None = None
    rated: bool | None = None

    def matches(self, record: Record) -> bool:
        """Return True if the Record passes the `rated` and `opponent` filters."""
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
    wanted: HistoryFilter,
    *,
    limit: int,
    cursor: str | None,
) -> ListPage[PastGame]:
    """Return a page of a player's finished games that match the filter, newest first.

    Only a limited number of Records is scanned, so a page may be short and still have a next
    cursor.
    """

    def load(batch: list[str]) -> list[Record | None]:
        return [
            record if record and wanted.matches(record) else None
            for record in map(records.load, batch)
        ]

    stored = store.newest_first(
        wanted.name,
        include_private=wanted.include_private,
        before=cursor,
        first_batch_size=limit + 1,
    )
    found = take_page(stored, load, limit, max_scanned=MAX_RECORDS_SCANNED)
    still_stored = games.store.exists_many([record.game for record in found.items])
    return ListPage(
        items=[PastGame(*pair) for pair in zip(found.items, still_stored, strict=True)],
        next_cursor=found.next_cursor and found.next_cursor[:SORT_KEY_LENGTH],
    )


def head_to_head(
    store: RecordStore, name: str, other: str, *, asker: str | None, pause: Callable[[], None]
) -> HeadToHead:
    """Return the wins, draws and losses of `name` in two-seat games against `other`.

    Public games are counted as they end. If `asker` is one of the two players, the total also
    includes the games that only their Records hold, such as private ones. `pause` is called now and
    then during that scan.
    """
    if asker == other != name:
        wins, draws, losses = head_to_head(store, other, name, asker=asker, pause=pause)
        return HeadToHead(wins=losses, draws=draws, losses=wins)
    wins, draws, losses = store.head_to_head(name, other)
    if asker != name:
        return HeadToHead(wins, draws, losses)
    wanted = HistoryFilter(name=name, include_private=True, opponent=other, rated=False)
    uncounted = Counter[str]()
    # A bot is on the ladder only for rated games, so its other public ones were not counted.
    for public in (False, True) if other in RATED_LEVELS else (False,):
        for scanned, record in enumerate(store.iter_mentioning(name, other, public=public)):
            if record and len(record.seats) == 2 and not record.custom and wanted.matches(record):
                uncounted[record.outcome] += 1
            if scanned % records.BATCH_SIZE == 0:
                pause()
    return HeadToHead(
        wins + uncounted["win"], draws + uncounted["draw"], losses + uncounted["loss"]
    )
