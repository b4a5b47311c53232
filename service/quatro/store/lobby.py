"""Reads the lobby, which indexes public games and tournaments by creation time in each bucket."""

import heapq
import re
from collections.abc import Iterator

from quatro.store import keys
from quatro.store.connection import Connection
from quatro.store.node import Command

LOBBY_SORT_KEY = re.compile(rf"[0-9]{{13}}-{keys.GAME_ID.pattern}")


def sort_key(created_at: int, game_id: str) -> str:
    """Return a string that sorts a game by creation time and then id. It is also a cursor."""
    return f"{created_at:013}-{game_id}"


def id_from_sort_key(member: str) -> str:
    """Return the game's or tournament's id at the end of a lobby sort key."""
    return member.partition("-")[2]


def newest_first(
    connection: Connection, status: str, before: str | None, expected_count: int
) -> Iterator[str]:
    """Return the sort keys of the lobby with this status, newest first, starting below `before`.

    The buckets are merged lazily. `expected_count` only sets how many keys are read at a time.
    """
    # A few from each bucket are nearly always enough, however many games there are.
    batch_size = 3 + expected_count // 20

    def read_command(bucket: str, below: str | None) -> Command:
        """Return the command that reads a bucket's next batch of sort keys below `below`."""
        start = f"({below}" if below else "+"
        return ("ZREVRANGEBYLEX", keys.lobby(bucket, status), start, "-", "LIMIT", 0, batch_size)

    def iter_bucket(bucket: str, found: list[bytes]) -> Iterator[str]:
        """Yield a bucket's sort keys from this first batch on, reading more as they are needed."""
        while True:
            yield from (member.decode() for member in found)
            if len(found) < batch_size:
                return
            found = connection.call(*read_command(bucket, found[-1].decode()))

    first_batches = connection.batch([read_command(bucket, before) for bucket in keys.BUCKETS])
    return iter(heapq.merge(*map(iter_bucket, keys.BUCKETS, first_batches), reverse=True))
