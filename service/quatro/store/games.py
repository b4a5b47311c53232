"""Reading a stored game, and replacing it by compare-and-set."""

import os
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from quatro.errors import Damaged
from quatro.store import keys
from quatro.store.billing import footprint
from quatro.store.connection import Connection, Script
from quatro.store.failures import Dropped, StorageUnavailable, WrongType
from quatro.store.node import Argument
from quatro.store.packed_games import MARK, STATE_FIELDS, GameContents, packed_in
from quatro.store.packing import PackedGame

LOOKED = "looked:"  # and an entrant's name, in a tournament's hash

_COMMIT, _REINDEX, _TOUCH = Script("commit"), Script("reindex"), Script("touch")
_REPLACE = Script("replace")
_FIELDS = ("commit", *map(bytes.decode, STATE_FIELDS))

MOST_KEPT = 32
GAME_BYTES = 1000  # a game's keys, its jobs and its places in lists


class StoredGame(NamedTuple):
    """The fields of a game's hash as format 1 has them."""

    commit: bytes = b""  # random, because a failover can bring a version number round again
    roster: bytes = b""
    more: bytes = b""
    play: bytes = b""
    rounds: bytes = b""
    packed: bool = False  # they were read from format 2


NO_STORED_GAME = StoredGame()


def new_commit_id() -> bytes:
    return os.urandom(8).hex().encode()


class IndexChange(NamedTuple):
    key: str
    member: str
    change: int | Literal["remove", "claim"]  # a score; `claim` sets a key that must not exist
    announce_on: str = ""  # a channel that is told the score and the member


class StoredReceipt(NamedTuple):
    name: str
    value: bytes


class GameStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # Those that were just read, whose logs are often wanted next.
        self._packed: OrderedDict[str, PackedGame] = OrderedDict()

    def read(self, game_id: str, receipt: str = "") -> tuple[StoredGame | None, bytes | None]:
        """The game, and its receipt of that name."""
        try:
            *fields, found = self._connection.call(
                "HMGET", keys.game(game_id), *_FIELDS, f"k:{receipt}"
            )
        except WrongType:
            raise Damaged("game") from None
        if fields[1] != MARK:
            return _stored(fields), found
        return self._open(game_id, self._hashes([game_id])[0], receipt)

    def read_many(self, game_ids: Sequence[str]) -> list[StoredGame | None]:
        hashes = self._connection.read_hashes([*map(keys.game, game_ids)], _FIELDS)
        found = dict(zip(game_ids, map(_stored, hashes), strict=True))
        packed = [game_id for game_id, stored in found.items() if stored and stored.roster == MARK]
        for game_id, fields in zip(packed, self._hashes(packed), strict=True):
            found[game_id], _ = self._open(game_id, fields)
        return [found[game_id] for game_id in game_ids]

    def exists_many(self, game_ids: Sequence[str]) -> list[bool]:
        commands = [("EXISTS", keys.game(game_id)) for game_id in game_ids]
        return [*map(bool, self._connection.batch(commands))] if commands else []

    def unpacked_ids(self, game_ids: Sequence[str]) -> list[str]:
        rosters = self._connection.read_hashes([*map(keys.game, game_ids)], ["roster"])
        return [
            game_id for game_id, [roster] in zip(game_ids, rosters, strict=True) if roster != MARK
        ]

    def read_log(self, game_id: str, after: int, until: int) -> list[bytes]:
        if after >= until:
            return []
        packed = self._packed.get(game_id)
        if packed and len(entries := packed.log(after, until)) == until - after:
            return entries
        entries = self._connection.call("LRANGE", keys.log(game_id), after, until - 1)
        if len(entries) < until - after:  # it may have been packed since it was read
            stored, _ = self.read(game_id)
            if stored and stored.packed:
                entries = self._packed[game_id].log(after, until)
        if len(entries) < until - after:
            raise StorageUnavailable("ShortLog", "has just lost or deleted part of this game")
        return entries

    def read_contents(self, game_id: str, seen: StoredGame) -> GameContents | None:
        """All of it, or None if it is no longer as it was seen."""
        log = self._connection.call("LRANGE", keys.log(game_id), 0, -1)
        (fields,) = self._hashes([game_id])
        try:
            return GameContents.of(fields, log) if fields.get(b"commit") == seen.commit else None
        except ValueError:
            raise Damaged("game") from None

    def replace_with_packed(
        self,
        game_id: str,
        *,
        old: StoredGame,
        contents: GameContents,
        changes: Sequence[IndexChange],
        announce: bool = False,
        adds: int = 0,
    ) -> bool:
        """Store it packed, or return False if the game has moved on."""
        commit = new_commit_id()
        fields = [part for pair in contents.packed_fields(commit).items() for part in pair]
        if not old.packed:
            receipts = map(footprint, contents.receipts, contents.receipts.values())
            adds = (
                sum(map(len, fields)) - sum(map(len, contents.state + contents.log)) - sum(receipts)
            )
        touched, triples = _spread(game_id, changes)
        version = len(contents.log) if announce else ""
        head: list[Argument] = [old.commit, commit, "", version, keys.game_channel(game_id)]
        arguments = [*head, len(fields), *fields, *triples]
        return bool(self._connection.run(_REPLACE, touched, *arguments, adds=adds))

    def _hashes(self, game_ids: Sequence[str]) -> Sequence[Mapping[bytes, bytes]]:
        return self._connection.read_whole_hashes([*map(keys.game, game_ids)])

    def _open(
        self, game_id: str, fields: Mapping[bytes, bytes], receipt: str = ""
    ) -> tuple[StoredGame | None, bytes | None]:
        found = fields.get(f"k:{receipt}".encode())
        if fields.get(b"roster") != MARK:  # it has gone since, or a failover has taken it back
            return _stored([fields.get(name.encode()) for name in _FIELDS]), found
        commit, packed = fields[b"commit"], packed_in(fields)
        try:
            roster, more, play, rounds = packed.state()
            found = found or (packed.receipt(receipt) if receipt else None)
        except ValueError:
            return StoredGame(commit=commit), None  # which no one can decode
        self._packed.pop(game_id, None)
        self._packed[game_id] = packed
        if len(self._packed) > MOST_KEPT:
            self._packed.popitem(last=False)
        stored = StoredGame(
            commit=commit, roster=roster, more=more, play=play, rounds=rounds, packed=True
        )
        return stored, found

    def created_game_id(self, bucket: str, receipt: str) -> str | None:
        game_id = self._connection.call("GET", keys.created(bucket, receipt))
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
        news: bytes = b"",
    ) -> bool:
        """Write what differs, or return False if the game has moved on.

        Waiters are told the new version's number, and then `news`.
        """
        if old.packed:
            return self._commit_packed(game_id, old, new, entry, changes, receipt)
        fields: list[Argument] = []
        adds = len(entry) if old.commit else len(entry) + GAME_BYTES
        for name, before, after in zip(_FIELDS, old[:-1], new[:-1], strict=True):
            if after != before:
                fields += (name, after)
                adds += len(after) - len(before)
        if receipt:
            fields += (f"k:{receipt.name}", receipt.value)
            adds += footprint(*receipt)
        touched, triples = _spread(game_id, changes)
        channel = keys.game_channel(game_id)
        arguments: list[Argument] = [old.commit, new.commit, f"k:{unless_receipt}", entry, channel]
        arguments += [len(fields), *fields, *triples, news]
        try:
            return bool(self._connection.run(_COMMIT, touched, *arguments, again=False, adds=adds))
        except Dropped:
            if self._connection.run(_COMMIT, touched, *arguments, again=False, adds=adds):
                return True
            # The first try may have landed, with another commit after it. Only a receipt can tell.
            if receipt:
                return False
            raise StorageUnavailable("OutcomeUnknown") from None

    def _commit_packed(
        self,
        game_id: str,
        old: StoredGame,
        new: StoredGame,
        entry: bytes,
        changes: Sequence[IndexChange],
        receipt: StoredReceipt | None,
    ) -> bool:
        whole = self.read_contents(game_id, old)
        if whole is None:
            return False
        whole.state = [new.roster, new.more, new.play, new.rounds]
        whole.log = [*whole.log, entry] if entry else whole.log
        if receipt:
            whole.add_field(f"k:{receipt.name}".encode(), receipt.value)
        return self.replace_with_packed(
            game_id,
            old=old,
            contents=whole,
            changes=changes,
            announce=bool(entry),
            adds=footprint(entry),
        )

    def update_indexes(
        self, game_id: str, seen: StoredGame, changes: Sequence[IndexChange], delete: bool = False
    ) -> bool:
        touched, triples = _spread(game_id, changes)
        return bool(
            self._connection.run(_REINDEX, touched, seen.commit, "delete" * delete, *triples)
        )

    def mark_seat_seen(self, game_id: str, seat: int, now: int) -> None:
        self._connection.run(_TOUCH, [keys.game(game_id)], f"seen:{seat}", now)

    def mark_entrant_looked(self, tournament_id: str, name: str) -> None:
        self._connection.run(_TOUCH, [keys.tournament(tournament_id)], LOOKED + name, 1)

    def read_seen_times(self, game_ids: Sequence[str], seats: int) -> list[list[int]]:
        fields = [f"seen:{seat}" for seat in range(seats)]
        found = self._connection.read_hashes([*map(keys.game, game_ids)], fields)
        return [[int(at or 0) for at in times] for times in found]


def _stored(fields: Sequence[bytes | None]) -> StoredGame | None:
    return StoredGame._make([*(field or b"" for field in fields), False]) if fields[0] else None


def _spread(game_id: str, changes: Sequence[IndexChange]) -> tuple[list[str], list[Argument]]:
    touched = [keys.game(game_id), keys.log(game_id)]
    triples: list[Argument] = []
    for change in changes:
        touched.append(change.key)
        triples += (change.change, change.member, change.announce_on)
    return touched, triples
