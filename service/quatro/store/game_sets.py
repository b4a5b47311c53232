"""Keeps each player's lists of games, invitations and tournaments, ordered by creation time.

An id is added before its game or seat is committed, so a set may name one that does not exist.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from quatro.store import keys, lobby
from quatro.store.connection import Connection, Script
from quatro.store.write_batch import WriteBatch

_REMOVE_GAMES, _ADD_WITHIN_CAPS = Script("remove_games"), Script("add_within_caps")

GameSetKind: TypeAlias = Literal[
    "games", "invitations", "challenges", "asked", "tournaments", "organised"
]


class GameSet:
    """A sorted set of the ids of one player's games or tournaments of one kind."""

    def __init__(self, connection: Connection, kind: GameSetKind, *names: str) -> None:
        self._connection = connection
        self.key = keys.ladder(kind, *map(str.lower, names))

    def add(self, game_id: str, created_at: int) -> None:
        """Add a game to the set, scored by its creation time."""
        batch = WriteBatch()
        self.add_in_batch(batch, game_id, created_at)
        batch.execute(self._connection)

    def add_in_batch(self, batch: WriteBatch, game_id: str, created_at: int) -> None:
        """Queue a write in `batch` that adds a game to the set."""
        batch.write("ZADD", self.key, created_at, game_id)

    def newest_first(self, before: str | None, batch_size: int) -> Iterator[str]:
        """Yield the sort keys of the set's games, newest first, starting below `before`.

        The sort keys have the lobby's form. The set may shrink between two batches.
        """
        while True:
            newest = int(before.partition("-")[0]) if before else "+inf"
            found = self._connection.call(
                "ZRANGE",
                self.key,
                newest,
                "-inf",
                "BYSCORE",
                "REV",
                "LIMIT",
                0,
                batch_size,
                "WITHSCORES",
            )
            pairs = zip(found[::2], found[1::2], strict=True)
            sort_keys = [lobby.sort_key(int(float(at)), game_id.decode()) for game_id, at in pairs]
            # Games of the same millisecond as `before` are read again, so skip those that were
            # yielded.
            yield from [sort_key for sort_key in sort_keys if before is None or sort_key < before]
            if len(sort_keys) < batch_size:
                return
            before, batch_size = min(sort_keys[-1], before or sort_keys[-1]), batch_size + 100

    def remove(self, game_ids: Sequence[str], created_until: int) -> None:
        """Remove these games from the set, except any that were created after `created_until`."""
        if game_ids:
            self._connection.run(_REMOVE_GAMES, [self.key], created_until, *game_ids)

    def remove_in_batch(self, batch: WriteBatch, game_id: str) -> None:
        """Queue a write in `batch` that removes a game from the set."""
        batch.write("ZREM", self.key, game_id)

    def clear(self) -> None:
        """Delete the whole set from Redis."""
        self._connection.call("UNLINK", self.key)


class Cap(NamedTuple):
    """A limit on how many games a set may hold."""

    games: GameSet
    max_size: int
    window_ms: int = 0  # An entry counts for this long, or with 0 until it is removed.


def add_within_caps(
    connection: Connection, caps: Sequence[Cap], game_id: str, now: int
) -> Cap | None:
    """Add a game to the set of every cap, and return None.

    If any set is full, add the game to none of them, and return the first full cap.
    """
    bounds = [number for cap in caps for number in (cap.max_size, cap.window_ms)]
    names = [cap.games.key for cap in caps]
    full_position = int(connection.run(_ADD_WITHIN_CAPS, names, game_id, now, *bounds))
    return caps[full_position - 1] if full_position > 0 else None
