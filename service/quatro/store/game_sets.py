"""A player's games or tournaments of one kind, by creation time. Each is entered beforehand."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from quatro.store import keys, lobby
from quatro.store.connection import Connection, Script
from quatro.store.write_batch import WriteBatch

_FORGET, _INVITE = Script("forget"), Script("invite")

Kind: TypeAlias = Literal["games", "invitations", "challenges", "asked", "tournaments", "organised"]


class GameSet:
    def __init__(self, connection: Connection, kind: Kind, *names: str) -> None:
        self._connection = connection
        self.key = keys.ladder(kind, *map(str.lower, names))

    def add(self, game_id: str, created_at: int) -> None:
        plan = WriteBatch()
        self.add_in_batch(plan, game_id, created_at)
        plan.execute(self._connection)

    def add_in_batch(self, plan: WriteBatch, game_id: str, created_at: int) -> None:
        plan.write("ZADD", self.key, created_at, game_id)

    def newest_first(self, before: str | None, batch_size: int) -> Iterator[str]:
        """Their places, as in the lobby. The set may shrink between steps."""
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
            places = [lobby.sort_key(int(float(at)), game_id.decode()) for game_id, at in pairs]
            # Games of the same millisecond come again.
            yield from [place for place in places if before is None or place < before]
            if len(places) < batch_size:
                return
            before, batch_size = min(places[-1], before or places[-1]), batch_size + 100

    def remove(self, game_ids: Sequence[str], created_until: int) -> None:
        if game_ids:
            self._connection.run(_FORGET, [self.key], created_until, *game_ids)

    def remove_in_batch(self, plan: WriteBatch, game_id: str) -> None:
        plan.write("ZREM", self.key, game_id)

    def clear(self) -> None:
        self._connection.call("UNLINK", self.key)


class Cap(NamedTuple):
    games: GameSet
    max_size: int
    window_ms: int = 0  # for which an entry counts; 0 is until it is forgotten


def add_within_caps(
    connection: Connection, caps: Sequence[Cap], game_id: str, now: int
) -> Cap | None:
    """Returns the first that is full, and then adds it to none."""
    bounds = [number for cap in caps for number in (cap.max_size, cap.window_ms)]
    names = [cap.games.key for cap in caps]
    full = int(connection.run(_INVITE, names, game_id, now, *bounds))
    return caps[full - 1] if full > 0 else None
