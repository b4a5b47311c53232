"""What is kept of a player's finished games, and how any two have done against each other."""

import hashlib
import heapq
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from quatro.store import keys
from quatro.store.link import Link
from quatro.store.plans import Plan
from quatro.words import Outcome

MOST_KEPT = 10_000
STEP = 100

# A place is also a cursor, so it has a hash of the game's id: a private one's is a secret.
PLACE = re.compile(r"[0-9]{13}-[0-9a-f]{8}")
PLACE_LENGTH = 22

_OPPOSITE = {"win": "loss", "draw": "draw", "loss": "win"}


class RecordedSeat(NamedTuple):
    name: str
    player: str | None
    bot: str | None


class Record(NamedTuple):
    """Stored as its place and then a list, in this order."""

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


class Tally(NamedTuple):
    wins: int
    draws: int
    losses: int


def add(plan: Plan, name: str, record: Record, *, public: bool) -> None:
    own, other = keys.records(name, public=public), keys.records(name, public=not public)
    tag = hashlib.sha256(record.game.encode()).hexdigest()[:8]
    stored = orjson.dumps(record, default=list).decode()
    plan.write(
        "RECORD", own, plan.index_of(other), MOST_KEPT, f"{record.finished_at:013}-{tag}{stored}"
    )


def count_meeting(plan: Plan, name: str, other: str, outcome: Outcome) -> None:
    """`outcome` is the first one's. A pair is stored once, under its earlier name."""
    first, second = sorted((name.lower(), other.lower()))
    its_outcome = outcome if first == name.lower() else _OPPOSITE[outcome]
    plan.write("HINCRBY", keys.ladder("versus", first), f"{second} {its_outcome}", 1)


def load(stored: str) -> Record | None:
    """None if it is damaged."""
    try:
        values: list[Any] = orjson.loads(stored[PLACE_LENGTH:])
        record = Record._make(values[: len(Record._fields)])
        return record._replace(seats=[RecordedSeat._make(seat[:3]) for seat in record.seats])
    except (ValueError, TypeError):
        return None


class RecordStore:
    def __init__(self, link: Link) -> None:
        self._link = link

    def newest_first(
        self, name: str, *, private_too: bool, before: str | None, wanted: int
    ) -> Iterator[str]:
        """As they are stored. Each starts with its place."""
        kinds = (True, False) if private_too else (True,)
        walks = [self._walk(keys.records(name, public=kind), before, wanted) for kind in kinds]
        return iter(heapq.merge(*walks, reverse=True))

    def versus(self, name: str, other: str) -> Tally:
        first, second = sorted((name.lower(), other.lower()))
        fields = [f"{second} {outcome}" for outcome in _OPPOSITE]
        counts = self._link.call("HMGET", keys.ladder("versus", first), *fields)
        wins, draws, losses = (int(count or 0) for count in counts)
        return Tally(wins, draws, losses) if first == name.lower() else Tally(losses, draws, wins)

    def _walk(self, key: str, before: str | None, step: int) -> Iterator[str]:
        while True:
            start = f"({before}" if before else "+"
            found = self._link.call("ZREVRANGEBYLEX", key, start, "-", "LIMIT", 0, step)
            yield from (record.decode(errors="replace") for record in found)
            if len(found) < step:
                return
            before, step = found[-1][:PLACE_LENGTH].decode(), STEP
