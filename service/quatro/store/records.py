"""Stores the Records of each player's finished games, and the head-to-head counts of each pair."""

import hashlib
import heapq
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import orjson

from quatro.model.enums import Outcome
from quatro.store import keys
from quatro.store.connection import Connection
from quatro.store.write_batch import WriteBatch

MAX_RECORDS = 10_000
BATCH_SIZE = 100

# A sort key is also a cursor, so it has only a hash of the game's id, which is a secret if the game
# is private.
RECORD_SORT_KEY = re.compile(r"[0-9]{13}-[0-9a-f]{8}")
SORT_KEY_LENGTH = 22

_OPPOSITE = {"win": "loss", "draw": "draw", "loss": "win"}


class RecordedSeat(NamedTuple):
    """Who sat in one seat of a finished game: the shown name, and the player or bot if any."""

    name: str
    player: str | None
    bot: str | None


class Record(NamedTuple):
    """One player's summary of a finished game, which outlives the game itself."""

    game: str
    finished_at: int
    seat: int
    seats: list[RecordedSeat]
    outcome: Outcome
    reason: str
    custom: bool
    rated: bool
    rating_before: float | None
    rating_after: float | None
    tournament: str | None


class HeadToHead(NamedTuple):
    """One player's results against another."""

    wins: int
    draws: int
    losses: int


def add(batch: WriteBatch, name: str, record: Record, *, public: bool) -> None:
    """Queue a write that adds a Record to a player's history, and drops the oldest if full."""
    own, other = keys.records(name, public=public), keys.records(name, public=not public)
    batch.write("RECORD", own, batch.key_index(other), MAX_RECORDS, _dump(record))


def count_head_to_head(batch: WriteBatch, name: str, other: str, outcome: Outcome) -> None:
    """Queue a write that counts one game between two players, with the outcome for `name`.

    A pair is stored once, under the name that sorts first.
    """
    first, second = sorted((name.lower(), other.lower()))
    first_outcome = outcome if first == name.lower() else _OPPOSITE[outcome]
    batch.write("HINCRBY", keys.ladder("versus", first), f"{second} {first_outcome}", 1)


def _dump(record: Record) -> str:
    """Return a Record's stored text: its sort key, and then a compact JSON list."""
    tag = hashlib.sha256(record.game.encode()).hexdigest()[:8]
    seats = [
        _without_trailing_nulls(
            [None if seat.name == seat.player else seat.name, seat.player, seat.bot]
        )
        for seat in record.seats
    ]
    values = [
        record.game,
        record.seat,
        seats,
        record.outcome,
        record.reason,
        int(record.custom),
        int(record.rated),
        record.rating_before,
        record.rating_after,
        record.tournament,
    ]
    return f"{record.finished_at:013}-{tag}{orjson.dumps(_without_trailing_nulls(values)).decode()}"


def _without_trailing_nulls(values: Sequence[object]) -> Sequence[object]:
    """Return the values without any Nones at their end."""
    return _without_trailing_nulls(values[:-1]) if values[-1] is None else values


def load(stored: str) -> Record | None:
    """Decode a stored Record, or return None if it is damaged."""
    try:
        values: list[Any] = [*orjson.loads(stored[SORT_KEY_LENGTH:]), None, None, None]
        game, seat, seats, outcome, reason, custom, rated, before, after, tournament, *_ = values
        return Record(
            game=game,
            finished_at=int(stored.partition("-")[0]),
            seat=seat,
            seats=[_load_seat(*each) for each in seats],
            outcome=outcome,
            reason=reason,
            custom=bool(custom),
            rated=bool(rated),
            rating_before=before,
            rating_after=after,
            tournament=tournament,
        )
    except (ValueError, TypeError):
        return None


def _load_seat(
    name: str | None, player: str | None = None, bot: str | None = None, *_: object
) -> RecordedSeat:
    """Build a RecordedSeat from its stored list, whose name is null if it is the player's."""
    return RecordedSeat(name=name or player or "", player=player, bot=bot)


class RecordStore:
    """Reads players' Records and head-to-head counts from Redis."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def newest_first(
        self, name: str, *, include_private: bool, before: str | None, first_batch_size: int
    ) -> Iterator[str]:
        """Return a player's Records as stored text, newest first, below the sort key `before`.

        Each text starts with its sort key, and `load` decodes it.
        """
        visibilities = (True, False) if include_private else (True,)
        iterators = [
            self._iter_stored(keys.records(name, public=is_public), before, first_batch_size)
            for is_public in visibilities
        ]
        return iter(heapq.merge(*iterators, reverse=True))

    def iter_mentioning(self, name: str, other: str, *, public: bool) -> Iterator[Record | None]:
        """Yield a player's public or private Records that mention `other`, newest first.

        Each other Record yields None without being decoded, so the caller can pace a long search.
        """
        for stored in self._iter_stored(keys.records(name, public=public), None, BATCH_SIZE):
            yield load(stored) if f'"{other}"' in stored else None

    def head_to_head(self, name: str, other: str) -> HeadToHead:
        """Return the wins, draws and losses of `name` against `other`."""
        first, second = sorted((name.lower(), other.lower()))
        fields = [f"{second} {outcome}" for outcome in _OPPOSITE]
        counts = self._connection.call("HMGET", keys.ladder("versus", first), *fields)
        wins, draws, losses = (int(count or 0) for count in counts)
        return (
            HeadToHead(wins, draws, losses)
            if first == name.lower()
            else HeadToHead(losses, draws, wins)
        )

    def _iter_stored(self, key: str, before: str | None, batch_size: int) -> Iterator[str]:
        """Yield one set's stored Records, newest first, starting below the sort key `before`."""
        while True:
            start = f"({before}" if before else "+"
            found = self._connection.call("ZREVRANGEBYLEX", key, start, "-", "LIMIT", 0, batch_size)
            yield from (record.decode(errors="replace") for record in found)
            if len(found) < batch_size:
                return
            before, batch_size = found[-1][:SORT_KEY_LENGTH].decode(), BATCH_SIZE
