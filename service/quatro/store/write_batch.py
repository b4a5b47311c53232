"""Makes one compare-and-set over keys that share a hash tag, such as the ladder's keys."""

from collections.abc import Sequence
from typing import Any

import orjson

from quatro.store import keys
from quatro.store.billing import footprint
from quatro.store.connection import Connection, Script
from quatro.store.games import IndexChange, StoredReceipt

DAY_SECONDS = 86_400

_WRITE_BATCH = Script("write_batch")
_ADDS_NOTHING = ("PUBLISH", "ZREM", "ZREMRANGEBYSCORE", "HDEL", "UNLINK", "EXPIRE")


class WriteBatch:
    """A set of Redis writes that happen atomically, and only if all of its checks hold."""

    def __init__(self) -> None:
        self._keys: dict[str, int] = {}
        self._checks: list[list[Any]] = []
        self._writes: list[list[Any]] = []
        self._added_bytes = 0

    def check(self, command: str, key: str, *arguments: str, equals: str) -> None:
        """Require a read command to return `equals`. A missing value compares as ""."""
        self._checks.append([equals, command, self.key_index(key), *arguments])

    def write(self, command: str, key: str, *arguments: str | int, replaces: str = "") -> None:
        """Queue a write, which is a Redis command or one that `write_batch.lua` defines.

        Given the value that the write `replaces`, only the difference in size is charged.
        """
        self._writes.append([command, self.key_index(key), *map(str, arguments)])
        if replaces:
            self._added_bytes += len(str(arguments[-1])) - len(replaces)
        elif command not in _ADDS_NOTHING:
            self._added_bytes += footprint(key, *arguments)

    def key_index(self, key: str) -> int:
        """Return a key's position in the script's KEYS, counted from 1, adding the key if new."""
        return self._keys.setdefault(key, len(self._keys) + 1)

    def add_index_changes(self, changes: Sequence[IndexChange]) -> None:
        """Queue the writes and announcements that apply these index changes."""
        for key, member, change, channel in changes:
            if change == "remove":
                self.write("ZREM", key, member)
            else:
                self.write("ZADD", key, change, member)
                if channel:
                    self.write("PUBLISH", key, channel, f"{change} {member}")

    def add_receipt(self, receipt: StoredReceipt | None) -> None:
        """Queue a write that keeps a receipt among the ladder's keys for a day, if one is given."""
        if receipt:
            key = keys.ladder("receipt", receipt.name)
            self.write("SET", key, receipt.value.decode(), "EX", DAY_SECONDS)

    def execute(self, connection: Connection) -> bool:
        """Run the batch. Return False, with nothing written, if any check failed."""
        steps = orjson.dumps((self._checks, self._writes))
        return bool(
            connection.run(_WRITE_BATCH, list(self._keys), steps, added_bytes=self._added_bytes)
        )
