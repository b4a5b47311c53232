"""A compare-and-set over keys that share one hash tag, such as the ladder's or a tournament's."""

from collections.abc import Sequence
from typing import Any

import orjson

from quatro.store import keys
from quatro.store.billing import footprint
from quatro.store.connection import Connection, Script
from quatro.store.games import IndexChange, StoredReceipt

DAY_SECONDS = 86_400

_PLAN = Script("plan")
_ADDS_NOTHING = ("PUBLISH", "ZREM", "ZREMRANGEBYSCORE", "HDEL", "UNLINK", "EXPIRE")


class WriteBatch:
    """Writes that all happen if every check holds. A missing value compares as empty."""

    def __init__(self) -> None:
        self._keys: dict[str, int] = {}
        self._checks: list[list[Any]] = []
        self._writes: list[list[Any]] = []
        self._adds = 0

    def check(self, command: str, key: str, *arguments: str, gives: str) -> None:
        self._checks.append([gives, command, self.index_of(key), *arguments])

    def write(self, command: str, key: str, *arguments: str | int, replaces: str = "") -> None:
        """Besides Redis's commands, there are those that `plan.lua` defines.

        Given the value that it `replaces`, only the difference is charged.
        """
        self._writes.append([command, self.index_of(key), *map(str, arguments)])
        if replaces:
            self._adds += len(str(arguments[-1])) - len(replaces)
        elif command not in _ADDS_NOTHING:
            self._adds += footprint(key, *arguments)

    def index_of(self, key: str) -> int:
        return self._keys.setdefault(key, len(self._keys) + 1)

    def reindex(self, changes: Sequence[IndexChange]) -> None:
        for key, member, change, channel in changes:
            if change == "remove":
                self.write("ZREM", key, member)
            else:
                self.write("ZADD", key, change, member)
                if channel:
                    self.write("PUBLISH", key, channel, f"{change} {member}")

    def keep(self, receipt: StoredReceipt | None) -> None:
        if receipt:
            key = keys.ladder("receipt", receipt.name)
            self.write("SET", key, receipt.value.decode(), "EX", DAY_SECONDS)

    def execute(self, connection: Connection) -> bool:
        steps = orjson.dumps((self._checks, self._writes))
        return bool(connection.run(_PLAN, list(self._keys), steps, adds=self._adds))
