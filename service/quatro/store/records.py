"""What is kept of a player's finished games, and how any two have done against each other."""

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

# A place is also a cursor, so it has a hash of the game's id: a private one's is a secret.
RECORD_SORT_KEY = re.compile(r"[0-9]{13}-[0-9a-f]{8}")
SORT_KEY_LENGTH = 22

_OPPOSITE = {"win": "loss", "draw": "draw", "loss": "win"}


class RecordedSeat(NamedTuple):
    name: str
    player: str | None
    bot: str | None


class Record(NamedTuple):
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
    wins: int
    draws: int
    losses: int


def add(plan: WriteBatch, name: str, record: Record, *, public: bool) -> None:
    own, other = keys.records(name, public=public), keys.records(name, public=not public)
    plan.write("RECORD", own, plan.index_of(other), MAX_RECORDS, _dump(record))


def count_head_to_head(plan: WriteBatch, name: str, other: str, outcome: Outcome) -> None:
    """`outcome` is the first one's. A pair is stored once, under its earlier name."""
    first, second = sorted((name.lower(), other.lower()))
    its_outcome = outcome if first == name.lower() else _OPPOSITE[outcome]
    plan.write("HINCRBY", keys.ladder("versus", first), f"{second} {its_outcome}", 1)


def _dump(record: Record) -> str:
    """Its place, and then a list that says nothing twice."""
    tag = hashlib.sha256(record.game.encode()).hexdigest()[:8]
    seats = [
        _without_last_nulls(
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
    return f"{record.finished_at:013}-{tag}{orjson.dumps(_without_last_nulls(values)).decode()}"


def _without_last_nulls(values: Sequence[object]) -> Sequence[object]:
    return _without_last_nulls(values[:-1]) if values[-1] is None else values


def load(stored: str) -> Record | None:
    """None if it is damaged."""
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
    return RecordedSeat(name=name or player or "", player=player, bot=bot)


class RecordStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def newest_first(
        self, name: str, *, include_private: bool, before: str | None, first_batch_size: int
    ) -> Iterator[str]:
        """As they are stored. Each starts with its place."""
        kinds = (True, False) if include_private else (True,)
        walks = [
            self._walk(keys.records(name, public=kind), before, first_batch_size) for kind in kinds
        ]
        return iter(heapq.merge(*walks, reverse=True))

    def iter_mentioning(self, name: str, other: str, *, public: bool) -> Iterator[Record | None]:
        """One's Records of one kind, with None for each that cannot be about the other."""
        for stored in self._walk(keys.records(name, public=public), None, BATCH_SIZE):
            yield load(stored) if f'"{other}"' in stored else None

    def head_to_head(self, name: str, other: str) -> HeadToHead:
        first, second = sorted((name.lower(), other.lower()))
        fields = [f"{second} {outcome}" for outcome in _OPPOSITE]
        counts = self._connection.call("HMGET", keys.ladder("versus", first), *fields)
        wins, draws, losses = (int(count or 0) for count in counts)
        return (
            HeadToHead(wins, draws, losses)
            if first == name.lower()
            else HeadToHead(losses, draws, wins)
        )

    def _walk(self, key: str, before: str | None, step: int) -> Iterator[str]:
        while True:
            start = f"({before}" if before else "+"
            found = self._connection.call("ZREVRANGEBYLEX", key, start, "-", "LIMIT", 0, step)
            yield from (record.decode(errors="replace") for record in found)
            if len(found) < step:
                return
            before, step = found[-1][:SORT_KEY_LENGTH].decode(), BATCH_SIZE
