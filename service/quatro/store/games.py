"""Reads a game's stored bytes, and changes them by compare-and-set."""

import os
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from quatro.errors import Damaged
from quatro.store import keys
from quatro.store.billing import Payer, billed_to, footprint
from quatro.store.connection import Connection, Script, ScriptCall
from quatro.store.failures import ConnectionDropped, StorageUnavailable, WrongType
from quatro.store.node import Argument
from quatro.store.packed_games import (
    PACKED_MARKER,
    STATE_FIELDS,
    GameContents,
    charged_bytes,
    packed_game_from,
)
from quatro.store.packing import PackedGame

LOOKED_PREFIX = "looked:"  # An entrant's name follows this, in a tournament's hash.

_COMMIT, _REINDEX, _TOUCH = Script("commit"), Script("reindex"), Script("touch")
_REPLACE = Script("replace")
_FIELDS = ("commit", *map(bytes.decode, STATE_FIELDS))

PACKED_CACHE_SIZE = 32
GAME_BYTES = 1000  # A new game is charged this for its keys, its jobs and its entries in lists.


class StoredGame(NamedTuple):
    """The fields of a game's hash, as format 1 stores them."""

    # The commit id is random, because a failover can repeat a version number.
    commit: bytes = b""
    roster: bytes = b""
    more: bytes = b""
    play: bytes = b""
    rounds: bytes = b""
    packed: bool = False  # This is True if the fields were unpacked from format 2.


NO_STORED_GAME = StoredGame()


def new_commit_id() -> bytes:
    """Return a random id for one write, which the next compare-and-set checks."""
    return os.urandom(8).hex().encode()


class IndexChange(NamedTuple):
    """A change to a job queue, a lobby or another index, made together with a commit."""

    key: str
    member: str
    # A number sets the member's score. "claim" stores the member as the value of a key, and fails
    # the commit if that key exists.
    change: int | Literal["remove", "claim"]
    # If a channel is given, the score and the member are published on it.
    announce_on: str = ""


class StoredReceipt(NamedTuple):
    """The stored outcome of a request, by which a retry with the same key is recognised."""

    name: str
    value: bytes


class GameWrite(NamedTuple):
    """One commit: a game's new state, with its log entry, index changes and receipt."""

    game_id: str
    old: StoredGame
    new: StoredGame
    entry: bytes  # It is empty if the commit adds no version.
    changes: Sequence[IndexChange] = ()
    receipt: StoredReceipt | None = None
    unless_receipt: str = ""  # The commit fails if the game has the receipt of this name.
    news: bytes = b""  # Waiters are told the new version's number, and then this.
    payer: Payer | None = None


class GameStore:
    """Reads and writes games in Redis as bytes, whether they are packed or not."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # The packed games that were just read are cached, since their logs are often wanted next.
        self._packed_cache: OrderedDict[str, PackedGame] = OrderedDict()

    def read(self, game_id: str, receipt_name: str = "") -> tuple[StoredGame | None, bytes | None]:
        """Return a stored game and its receipt of the given name. Each is None if it is missing."""
        try:
            *fields, receipt_value = self._connection.call(
                "HMGET", keys.game(game_id), *_FIELDS, f"k:{receipt_name}"
            )
        except WrongType:
            raise Damaged("game") from None
        if fields[1] != PACKED_MARKER:
            return _to_stored_game(fields), receipt_value
        return self._unpack_hash(game_id, self._read_hashes([game_id])[0], receipt_name)

    def read_many(self, game_ids: Sequence[str]) -> list[StoredGame | None]:
        """Return the stored games with these ids, in order, with None for each missing one."""
        hashes = self._connection.read_hashes([*map(keys.game, game_ids)], _FIELDS)
        found = dict(zip(game_ids, map(_to_stored_game, hashes), strict=True))
        packed = [
            game_id
            for game_id, stored in found.items()
            if stored and stored.roster == PACKED_MARKER
        ]
        for game_id, fields in zip(packed, self._read_hashes(packed), strict=True):
            found[game_id], _ = self._unpack_hash(game_id, fields)
        return [found[game_id] for game_id in game_ids]

    def exists_many(self, game_ids: Sequence[str]) -> list[bool]:
        """Return, for each of these ids, whether Redis holds such a game."""
        commands = [("EXISTS", keys.game(game_id)) for game_id in game_ids]
        return [*map(bool, self._connection.batch(commands))] if commands else []

    def unpacked_ids(self, game_ids: Sequence[str]) -> list[str]:
        """Return the ids of those games that are not stored packed, including missing games."""
        rosters = self._connection.read_hashes([*map(keys.game, game_ids)], ["roster"])
        return [
            game_id
            for game_id, [roster] in zip(game_ids, rosters, strict=True)
            if roster != PACKED_MARKER
        ]

    def read_log(self, game_id: str, after: int, until: int) -> list[bytes]:
        """Return a game's raw log entries for the versions from `after + 1` to `until`.

        This raises StorageUnavailable if the stored log is shorter than that.
        """
        if after >= until:
            return []
        packed = self._packed_cache.get(game_id)
        if packed and len(entries := packed.log(after, until)) == until - after:
            return entries
        entries = self._connection.call("LRANGE", keys.log(game_id), after, until - 1)
        if len(entries) < until - after:  # The game may have been packed since it was read.
            stored, _ = self.read(game_id)
            if stored and stored.packed:
                entries = self._packed_cache[game_id].log(after, until)
        if len(entries) < until - after:
            raise StorageUnavailable("ShortLog", "has just lost or deleted part of this game")
        return entries

    def read_logs(self, wanted: Sequence[tuple[str, int, int]]) -> list[list[bytes]]:
        """Return what `read_log` would for each game id, `after` and `until`, in one pipeline."""
        ranges = [("LRANGE", keys.log(each), after, until - 1) for each, after, until in wanted]
        found = self._connection.batch(ranges) if ranges else []
        return [
            entries if len(entries) == until - after else self.read_log(game_id, after, until)
            for entries, (game_id, after, until) in zip(found, wanted, strict=True)
        ]

    def read_contents(self, game_id: str, seen: StoredGame) -> GameContents | None:
        """Return a game's state, log and receipts, or None if it has changed since `seen`."""
        fields, log = self._read_hash_and_log(game_id)
        try:
            return (
                GameContents.from_stored(fields, log)
                if fields.get(b"commit") == seen.commit
                else None
            )
        except ValueError:
            raise Damaged("game") from None

    def read_charged_bytes(self, game_id: str) -> int:
        """Return how many bytes a stored game has been charged for, even if it is damaged."""
        return GAME_BYTES + charged_bytes(*self._read_hash_and_log(game_id))

    def _read_hash_and_log(self, game_id: str) -> tuple[dict[bytes, bytes], list[bytes]]:
        """Return all that is stored of a game. The hash is read last, since it has the commit."""
        log, listed = self._connection.batch(
            [("LRANGE", keys.log(game_id), 0, -1), ("HGETALL", keys.game(game_id))]
        )
        return dict(zip(listed[::2], listed[1::2], strict=True)), log

    def replace_with_packed(
        self,
        game_id: str,
        *,
        old: StoredGame,
        contents: GameContents,
        changes: Sequence[IndexChange],
        announce: bool = False,
    ) -> bool:
        """Replace a game with its packed form. Return False if it has changed since `old`.

        With `announce`, waiters are told the version. The payer gets back what packing saves.
        """
        commit = new_commit_id()
        packed = contents.to_packed_fields(commit)
        fields = [part for pair in packed.items() for part in pair]
        added_bytes = charged_bytes(packed, []) - contents.charged_bytes
        script_keys, change_arguments = _script_keys_and_changes(game_id, changes)
        version = len(contents.log) if announce else ""
        head: list[Argument] = [old.commit, commit, "", version, keys.game_channel(game_id)]
        arguments = [*head, len(fields), *fields, *change_arguments]
        return bool(
            self._connection.run(_REPLACE, script_keys, *arguments, added_bytes=added_bytes)
        )

    def _read_hashes(self, game_ids: Sequence[str]) -> Sequence[Mapping[bytes, bytes]]:
        """Return all the fields of each of these games' hashes."""
        return self._connection.read_whole_hashes([*map(keys.game, game_ids)])

    def _unpack_hash(
        self, game_id: str, fields: Mapping[bytes, bytes], receipt_name: str = ""
    ) -> tuple[StoredGame | None, bytes | None]:
        """Unpack a game's hash, and return its state and the named receipt.

        The packed game is cached for `read_log`. A hash that is not packed is returned as it is.
        """
        receipt_value = fields.get(f"k:{receipt_name}".encode())
        # The game was deleted since the first read, or a failover has undone its packing.
        if fields.get(b"roster") != PACKED_MARKER:
            return _to_stored_game([fields.get(name.encode()) for name in _FIELDS]), receipt_value
        commit, packed = fields[b"commit"], packed_game_from(fields)
        try:
            roster, more, play, rounds = packed.state()
            receipt_value = receipt_value or (
                packed.find_receipt(receipt_name) if receipt_name else None
            )
        except ValueError:
            # The caller's decoding reports this as damaged.
            return StoredGame(commit=commit), None
        self._packed_cache.pop(game_id, None)
        self._packed_cache[game_id] = packed
        if len(self._packed_cache) > PACKED_CACHE_SIZE:
            self._packed_cache.popitem(last=False)
        stored = StoredGame(
            commit=commit, roster=roster, more=more, play=play, rounds=rounds, packed=True
        )
        return stored, receipt_value

    def created_game_id(self, bucket: str, receipt_name: str) -> str | None:
        """Return the id of the game that the request with this receipt name created, if any."""
        game_id = self._connection.call("GET", keys.created(bucket, receipt_name))
        return game_id.decode() if game_id else None

    def commit(self, writes: Sequence[GameWrite]) -> list[bool]:
        """Store each write atomically, all in one pipeline, and return whether each was made.

        A write is not made if its game has changed since `old`, if the game has the receipt named
        `unless_receipt`, or if a claimed key exists.
        """
        calls = [_commit_call(write) for write in writes if not write.old.packed]
        is_retry = False
        try:
            replies = iter(self._connection.run_many(_COMMIT, calls, retry=False))
        except ConnectionDropped:
            is_retry, replies = True, iter(self._connection.run_many(_COMMIT, calls, retry=False))
        results = []
        for write in writes:
            is_made = self._commit_packed(write) if write.old.packed else bool(next(replies))
            # The first try may have landed, with another commit after it. Only a receipt can tell.
            if is_retry and not is_made and not write.receipt:
                raise StorageUnavailable("OutcomeUnknown")
            results.append(is_made)
        return results

    def _commit_packed(self, write: GameWrite) -> bool:
        """Commit a change to a packed game, by unpacking it, changing it and packing it again.

        Return False if the game has changed since it was read.
        """
        contents, new = self.read_contents(write.game_id, write.old), write.new
        if contents is None:
            return False
        contents.state = [new.roster, new.more, new.play, new.rounds]
        contents.log = [*contents.log, write.entry] if write.entry else contents.log
        if write.receipt:
            contents.add_field(f"k:{write.receipt.name}".encode(), write.receipt.value)
        with billed_to(write.payer):
            return self.replace_with_packed(
                write.game_id,
                old=write.old,
                contents=contents,
                changes=write.changes,
                announce=bool(write.entry),
            )

    def update_indexes(
        self, game_id: str, seen: StoredGame, changes: Sequence[IndexChange], delete: bool = False
    ) -> bool:
        """Apply index changes with no new version, and with `delete` also delete the game.

        Return False, and do nothing, if the game has changed since `seen`.
        """
        script_keys, change_arguments = _script_keys_and_changes(game_id, changes)
        return bool(
            self._connection.run(
                _REINDEX, script_keys, seen.commit, "delete" * delete, *change_arguments
            )
        )

    def mark_seat_seen(self, game_id: str, seat: int, now: int) -> None:
        """Record that this seat's player looked at the game at `now`, if the game exists."""
        self._connection.run(_TOUCH, [keys.game(game_id)], f"seen:{seat}", now)

    def mark_entrant_looked(self, tournament_id: str, name: str) -> None:
        """Record in a tournament that this entrant has looked at one of their games."""
        self._connection.run(_TOUCH, [keys.tournament(tournament_id)], LOOKED_PREFIX + name, 1)

    def read_seen_times(self, game_ids: Sequence[str], seat_count: int) -> list[list[int]]:
        """Return, for each game, the time at which each seat last looked at it, or 0 for never."""
        fields = [f"seen:{seat}" for seat in range(seat_count)]
        found = self._connection.read_hashes([*map(keys.game, game_ids)], fields)
        return [[int(at or 0) for at in times] for times in found]


def _to_stored_game(fields: Sequence[bytes | None]) -> StoredGame | None:
    """Build a StoredGame from the values of `_FIELDS`, or return None if it has no commit id."""
    return StoredGame._make([*(field or b"" for field in fields), False]) if fields[0] else None


def _commit_call(write: GameWrite) -> ScriptCall:
    """Return the commit script's input for a write. Only the fields that differ are sent."""
    game_id, old, new, entry, changes, receipt, unless_receipt, news, payer = write
    fields: list[Argument] = []
    added_bytes = len(entry) if old.commit else len(entry) + GAME_BYTES
    for name, before, after in zip(_FIELDS, old[:-1], new[:-1], strict=True):
        if after != before:
            fields += (name, after)
            added_bytes += len(after) - len(before)
    if receipt:
        fields += (f"k:{receipt.name}", receipt.value)
        added_bytes += footprint(*receipt)
    script_keys, change_arguments = _script_keys_and_changes(game_id, changes)
    head = (old.commit, new.commit, f"k:{unless_receipt}", entry, keys.game_channel(game_id))
    arguments = (*head, len(fields), *fields, *change_arguments, news)
    return ScriptCall(script_keys, arguments, added_bytes, payer)


def _script_keys_and_changes(
    game_id: str, changes: Sequence[IndexChange]
) -> tuple[list[str], list[Argument]]:
    """Return the KEYS of a game's commit script, and the index changes as flat ARGV triples."""
    script_keys = [keys.game(game_id), keys.log(game_id)]
    change_arguments: list[Argument] = []
    for change in changes:
        script_keys.append(change.key)
        change_arguments += (change.change, change.member, change.announce_on)
    return script_keys, change_arguments
