"""Reading a game's record, and replacing it by compare-and-set."""

import os
from collections.abc import Sequence
from typing import Literal, NamedTuple

from quatro.store import keys
from quatro.store.link import Argument, Dropped, Link, Unavailable
from quatro.store.scripts import Script

_COMMIT, _REINDEX, _TOUCH = Script("commit"), Script("reindex"), Script("touch")
_FIELDS = ("commit", "roster", "play", "rounds")


class Record(NamedTuple):
    commit: bytes  # random, because a failover can bring a version number round again
    header: bytes
    play: bytes
    rounds: bytes


NOTHING = Record(b"", b"", b"", b"")


class IndexChange(NamedTuple):
    key: str
    change: int | Literal["remove", "claim"]  # a score; `claim` sets a key that must not exist
    member: str


class GameStore:
    def __init__(self, link: Link) -> None:
        self._link = link

    def read(self, game_id: str, receipt: str = "") -> tuple[Record | None, bytes | None]:
        *record, found = self._link.call("HMGET", keys.game(game_id), *_FIELDS, f"k:{receipt}")
        return (Record(*record) if record[0] else None), found

    def read_many(self, game_ids: Sequence[str]) -> list[Record | None]:
        replies = self._link.batch([("HMGET", keys.game(id_), *_FIELDS) for id_ in game_ids])
        return [Record(*reply) if reply[0] else None for reply in replies]

    def log(self, game_id: str, after: int, until: int) -> list[bytes]:
        if after >= until:
            return []
        entries: list[bytes] = self._link.call("LRANGE", keys.log(game_id), after, until - 1)
        return entries

    def created_by(self, bucket: str, receipt: str) -> str | None:
        game_id = self._link.call("GET", keys.created(bucket, receipt))
        return game_id.decode() if game_id else None

    def commit(
        self,
        game_id: str,
        old: Record,
        parts: tuple[bytes, bytes, bytes],
        entry: bytes,
        changes: Sequence[IndexChange] = (),
        receipt: tuple[str, bytes] | None = None,
        unless_receipt: str = "",
    ) -> Record | None:
        """Write the new header, play and rounds, or return None if the game has moved on."""
        new = Record(os.urandom(8).hex().encode(), *parts)
        fields: list[Argument] = ["play", new.play]
        if new.header != old.header:
            fields += ("roster", new.header)
        if new.rounds != old.rounds:
            fields += ("rounds", new.rounds)
        if receipt:
            fields += (f"k:{receipt[0]}", receipt[1])
        touched, pairs = _spread(game_id, changes)
        arguments = (
            *(old.commit, new.commit, f"k:{unless_receipt}", entry, keys.game_channel(game_id)),
            *(len(fields), *fields, *pairs),
        )
        try:
            return new if self._link.run(_COMMIT, touched, *arguments, again=False) else None
        except Dropped:
            if self._link.run(_COMMIT, touched, *arguments, again=False):
                return new
            # The first try may have landed, with another commit after it. Only a receipt can tell.
            if receipt:
                return None
            raise Unavailable("OutcomeUnknown") from None

    def reindex(
        self, game_id: str, seen: Record, changes: Sequence[IndexChange], delete: bool = False
    ) -> bool:
        touched, pairs = _spread(game_id, changes)
        return bool(self._link.run(_REINDEX, touched, seen.commit, "delete" * delete, *pairs))

    def touch(self, game_id: str, seat: int, now: int) -> None:
        self._link.run(_TOUCH, [keys.game(game_id)], f"seen:{seat}", now)

    def last_seen(self, game_id: str, seats: int) -> list[int]:
        fields = [f"seen:{seat}" for seat in range(seats)]
        return [int(at or 0) for at in self._link.call("HMGET", keys.game(game_id), *fields)]


def _spread(game_id: str, changes: Sequence[IndexChange]) -> tuple[list[str], list[Argument]]:
    touched = [keys.game(game_id), keys.log(game_id)]
    pairs: list[Argument] = []
    for key, change, member in changes:
        touched.append(key)
        pairs += (change, member)
    return touched, pairs
