"""The index of public games: places ordered by creation time and id, merged over the buckets."""

import heapq
import re
from collections.abc import Iterator

from quatro.store import keys
from quatro.store.connection import Connection
from quatro.store.node import Command

LOBBY_SORT_KEY = re.compile(rf"[0-9]{{13}}-{keys.GAME_ID.pattern}")


def sort_key(created_at: int, game_id: str) -> str:
    return f"{created_at:013}-{game_id}"


def id_from_sort_key(place: str) -> str:
    return place.partition("-")[2]


def newest_first(
    connection: Connection, status: str, before: str | None, wanted: int
) -> Iterator[str]:
    # A few from each bucket are nearly always enough, however many games there are.
    step = 3 + wanted // 20

    def fetch(bucket: str, below: str | None) -> Command:
        start = f"({below}" if below else "+"
        return ("ZREVRANGEBYLEX", keys.lobby(bucket, status), start, "-", "LIMIT", 0, step)

    def walk(bucket: str, found: list[bytes]) -> Iterator[str]:
        while True:
            yield from (member.decode() for member in found)
            if len(found) < step:
                return
            found = connection.call(*fetch(bucket, found[-1].decode()))

    firsts = connection.batch([fetch(bucket, before) for bucket in keys.BUCKETS])
    return iter(heapq.merge(*map(walk, keys.BUCKETS, firsts), reverse=True))
