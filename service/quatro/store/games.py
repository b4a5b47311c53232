"""Reading a stored game, and replacing it by compare-and-set."""

import os
from collections.abc import Sequence
from typing import Literal, NamedTuple

from quatro.refusal import Damaged
from quatro.store import keys
from quatro.store.link import Argument, Dropped, Link, Unavailable, WrongType
from quatro.store.scripts import Script

_COMMIT, _REINDEX, _TOUCH = Script("commit"), Script("reindex"), Script("touch")


class StoredGame(NamedTuple):
    """The fields of a game's hash, by their names. Redis keeps any others as they are."""

    commit: bytes = b""  # random, because a failover can bring a version number round again
    roster: bytes = b""
    more: bytes = b""
    play: bytes = b""
    rounds: bytes = b""


NOTHING = StoredGame()


def new_commit_id() -> bytes:
    return os.urandom(8).hex().encode()


class IndexChange(NamedTuple):
    key: str
    member: str
    change: int | Literal["remove", "claim"]  # a score; `claim` sets a key that must not exist
    announce_on: str = ""  # a channel that is told the member


class StoredReceipt(NamedTuple):
    name: str
    value: bytes


class GameStore:
    def __init__(self, link: Link) -> None:
        self._link = link

    def read(self, game_id: str, receipt: str = "") -> tuple[StoredGame | None, bytes | None]:
        """The game, and its receipt of that name."""
        try:
            *fields, found = self._link.call(
                "HMGET", keys.game(game_id), *StoredGame._fields, f"k:{receipt}"
            )
        except WrongType:
            raise Damaged("game") from None
        return _stored(fields), found

    def read_many(self, game_ids: Sequence[str]) -> list[StoredGame | None]:
        hashes = self._link.read_hashes([*map(keys.game, game_ids)], StoredGame._fields)
        return [*map(_stored, hashes)]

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
        *,
        old: StoredGame,
        new: StoredGame,
        entry: bytes,
        changes: Sequence[IndexChange] = (),
        receipt: StoredReceipt | None = None,
        unless_receipt: str = "",
    ) -> bool:
        """Write what differs, or return False if the game has moved on."""
        fields: list[Argument] = []
        for name, before, after in zip(StoredGame._fields, old, new, strict=True):
            if after != before:
                fields += (name, after)
        if receipt:
            fields += (f"k:{receipt.name}", receipt.value)
        touched, triples = _spread(game_id, changes)
        channel = keys.game_channel(game_id)
        arguments: list[Argument] = [old.commit, new.commit, f"k:{unless_receipt}", entry, channel]
        arguments += [len(fields), *fields, *triples]
        try:
            return bool(self._link.run(_COMMIT, touched, *arguments, again=False))
        except Dropped:
            if self._link.run(_COMMIT, touched, *arguments, again=False):
                return True
            # The first try may have landed, with another commit after it. Only a receipt can tell.
            if receipt:
                return False
            raise Unavailable("OutcomeUnknown") from None

    def reindex(
        self, game_id: str, seen: StoredGame, changes: Sequence[IndexChange], delete: bool = False
    ) -> bool:
        touched, triples = _spread(game_id, changes)
        return bool(self._link.run(_REINDEX, touched, seen.commit, "delete" * delete, *triples))

    def touch(self, game_id: str, seat: int, now: int) -> None:
        self._link.run(_TOUCH, [keys.game(game_id)], f"seen:{seat}", now)

    def last_seen(self, game_id: str, seats: int) -> list[int]:
        fields = [f"seen:{seat}" for seat in range(seats)]
        return [int(at or 0) for at in self._link.call("HMGET", keys.game(game_id), *fields)]


def _stored(fields: Sequence[bytes | None]) -> StoredGame | None:
    return StoredGame._make([field or b"" for field in fields]) if fields[0] else None


def _spread(game_id: str, changes: Sequence[IndexChange]) -> tuple[list[str], list[Argument]]:
    touched = [keys.game(game_id), keys.log(game_id)]
    triples: list[Argument] = []
    for change in changes:
        touched.append(change.key)
        triples += (change.change, change.member, change.announce_on)
    return touched, triples
