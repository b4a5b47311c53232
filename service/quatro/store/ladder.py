"""Players, ratings and the queues. They share one hash tag, so any change is one script."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from quatro.store import keys
from quatro.store.link import Link
from quatro.store.scripts import Script

RANK = re.compile(r"[0-9]{10}-[a-z0-9_-]{3,30}")
DAY_SECONDS = 86_400

_CHANGE, _FORGET, _TOUCH = Script("ladder"), Script("forget"), Script("touch")


@dataclass(frozen=True)
class Standing:
    name: str
    mu: float
    sigma: float
    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def rank(self) -> str:
        """Sorts the best first."""
        return f"{5_000_000_000 - round(self.mu * 1_000_000):010}-{self.name.lower()}"


class Account(NamedTuple):
    standing: Standing
    stored: str  # the standing as Redis has it, to compare
    proof: str  # the hash of the token; empty for the service's bots
    seek: str
    seen: int


class _Change:
    def __init__(self) -> None:
        self.keys: list[str] = []
        self.checks: list[list[Any]] = []
        self.writes: list[list[Any]] = []

    def check(self, expected: str, command: str, key: str, *arguments: str) -> None:
        self.keys.append(key)
        self.checks.append([expected, command, len(self.keys), *arguments])

    def write(self, command: str, key: str, *arguments: str | int) -> None:
        self.keys.append(key)
        self.writes.append([command, len(self.keys), *map(str, arguments)])

    def keep(self, receipt: tuple[str, str] | None) -> None:
        if receipt:
            self.write("SET", keys.ladder("receipt", receipt[0]), receipt[1], "EX", DAY_SECONDS)


class LadderStore:
    def __init__(self, link: Link) -> None:
        self._link = link

    def accounts(self, names: Sequence[str]) -> list[Account | None]:
        fields = ("standing", "proof", "seek", "seen")
        replies = self._link.batch([("HMGET", keys.player(name), *fields) for name in names])
        texts = ([(value or b"").decode() for value in reply] for reply in replies)
        return [
            Account(Standing(**orjson.loads(stored)), stored, proof, seek, int(seen or 0))
            if stored
            else None
            for stored, proof, seek, seen in texts
        ]

    def account(self, name: str) -> Account | None:
        return self.accounts([name])[0]

    def receipt(self, name: str) -> str:
        return self._get(keys.ladder("receipt", name)) if name else ""

    def register(self, standing: Standing, proof: str, receipt: tuple[str, str] | None) -> bool:
        change, player = _Change(), keys.player(standing.name)
        change.check("", "HGET", player, "standing")
        if receipt:
            change.check("", "GET", keys.ladder("receipt", receipt[0]))
        change.write("HSET", player, "standing", orjson.dumps(standing).decode(), "proof", proof)
        change.write("ZADD", keys.ladder("ranks"), 0, standing.rank)
        change.keep(receipt)
        return self._commit(change)

    def rotate(self, name: str, old: str, new: str, receipt: tuple[str, str] | None) -> bool:
        change, player = _Change(), keys.player(name)
        change.check(old, "HGET", player, "proof")
        change.write("HSET", player, "proof", new)
        change.keep(receipt)
        change.write("PUBLISH", player, keys.player_channel(name))
        return self._commit(change)

    def ranks(self, after: str | None, count: int) -> list[str]:
        start = f"({after}" if after else "-"
        found = self._link.call("ZRANGEBYLEX", keys.ladder("ranks"), start, "+", "LIMIT", 0, count)
        return [rank.decode() for rank in found]

    def is_counted(self, game_id: str) -> bool:
        return bool(self._get(keys.ladder("counted", game_id)))

    def count(self, game_id: str, results: Sequence[tuple[Account, Standing]]) -> bool:
        """Rate all of a game's seats and record its id, unless one of them has changed."""
        change, marker = _Change(), keys.ladder("counted", game_id)
        change.check("", "GET", marker)
        change.write("SET", marker, 1)
        for old, new in results:
            change.check(old.stored, "HGET", keys.player(new.name), "standing")
            change.write("HSET", keys.player(new.name), "standing", orjson.dumps(new).decode())
            change.write("ZREM", keys.ladder("ranks"), old.standing.rank)
            change.write("ZADD", keys.ladder("ranks"), 0, new.rank)
        return self._commit(change)

    def retire_count(self, game_id: str) -> None:
        """The game itself now says that it is counted. The marker outlasts any slow worker."""
        self._link.call("EXPIRE", keys.ladder("counted", game_id), DAY_SECONDS)

    def open_game(self, players: int) -> str:
        return self._get(keys.ladder("open", str(players)))

    def replace_open_game(self, players: int, old: str, new: str) -> None:
        change, pointer = _Change(), keys.ladder("open", str(players))
        change.check(old, "GET", pointer)
        change.write("SET", pointer, new)
        self._commit(change)

    def set_seek(
        self, name: str, old: str, new: str, receipt: tuple[str, str] | None = None
    ) -> bool:
        change, player = _Change(), keys.player(name)
        change.check(old, "HGET", player, "seek")
        change.write("HSET", player, "seek", new)
        change.keep(receipt)
        return self._commit(change)

    def touch(self, name: str, now: int) -> None:
        self._link.run(_TOUCH, [keys.player(name)], "seen", now)

    def index_game(self, name: str, game_id: str, now: int) -> None:
        self._link.call("ZADD", keys.ladder("games", name.lower()), now, game_id)

    def indexed_games(self, name: str) -> list[str]:
        found = self._link.call("ZRANGE", keys.ladder("games", name.lower()), 0, -1)
        return [game_id.decode() for game_id in found]

    def forget_games(self, name: str, game_ids: Sequence[str], added_by: int) -> None:
        if game_ids:
            self._link.run(_FORGET, [keys.ladder("games", name.lower())], added_by, *game_ids)

    def _get(self, key: str) -> str:
        return str((self._link.call("GET", key) or b"").decode())

    def _commit(self, change: _Change) -> bool:
        plan = orjson.dumps((change.checks, change.writes))
        return bool(self._link.run(_CHANGE, change.keys, plan))
