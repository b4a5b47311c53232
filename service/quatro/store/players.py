"""Registered players: their accounts, and the index of their games."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from quatro.refusal import Damaged, TooNew, Unreadable
from quatro.store import keys, lobby
from quatro.store.games import StoredReceipt
from quatro.store.link import Link
from quatro.store.plans import Plan
from quatro.store.scripts import Script

FORMAT = 1  # also that of a player with no `format` field

_FORGET, _TOUCH = Script("forget"), Script("touch")
_FIELDS = ("format", "standing", "proof", "seek", "seen")
_SEEK = re.compile(rf"(\??)({keys.GAME_ID.pattern}) ([2-4])\b")


@dataclass(frozen=True, kw_only=True)
class Standing:
    name: str
    mu: float = 25.0
    sigma: float = 25.0 / 3
    wins: int = 0
    draws: int = 0
    losses: int = 0
    unknown: Mapping[str, object] = field(default_factory=dict)  # a later release's, written back

    @property
    def rank(self) -> str:
        """Sorts the best first."""
        return f"{5_000_000_000 - round(self.mu * 1_000_000):010}-{self.name.lower()}"

    def dump(self) -> str:
        known = {name: value for name, value in vars(self).items() if name != "unknown"}
        return orjson.dumps({**known, **self.unknown}).decode()

    @staticmethod
    def load(text: str) -> Standing:
        stored = orjson.loads(text)
        standing = Standing(
            name=stored.pop("name"),
            mu=float(stored.pop("mu")),
            sigma=float(stored.pop("sigma")),
            wins=int(stored.pop("wins")),
            draws=int(stored.pop("draws")),
            losses=int(stored.pop("losses")),
            unknown=stored,
        )
        if not isinstance(standing.name, str) or not math.isfinite(standing.mu + standing.sigma):
            raise ValueError("This is no standing")
        return standing


@dataclass(frozen=True, kw_only=True)
class Seek:
    """The rated game that a player last went for."""

    game_id: str
    size: int
    pending: bool = False  # they may not have the seat yet

    def dump(self) -> str:
        return f"{'?' if self.pending else ''}{self.game_id} {self.size}"

    @staticmethod
    def load(text: str) -> Seek | None:
        found = _SEEK.match(text)
        return Seek(game_id=found[2], size=int(found[3]), pending=bool(found[1])) if found else None


class Account(NamedTuple):
    standing: Standing
    proof: str  # the hash of the token; empty for the service's bots
    seen: int
    # These two are as Redis has them, for a compare-and-set.
    stored_standing: str
    stored_seek: str

    @property
    def seek(self) -> Seek | None:
        return Seek.load(self.stored_seek)


class PlayerStore:
    def __init__(self, link: Link) -> None:
        self._link = link

    def accounts(self, names: Sequence[str]) -> list[Account | Unreadable | None]:
        return [*map(_load, self._link.read_hashes([*map(keys.player, names)], _FIELDS))]

    def account(self, name: str) -> Account | None:
        (found,) = self.accounts([name])
        if isinstance(found, Unreadable):
            raise found
        return found

    def receipt(self, name: str) -> bytes:
        return (name and self._link.call("GET", keys.ladder("receipt", name))) or b""

    def register(self, standing: Standing, proof: str, receipt: StoredReceipt | None) -> bool:
        plan, player = Plan(), keys.player(standing.name)
        plan.check("HGET", player, "standing", gives="")
        plan.check("HGET", player, "format", gives="")
        if receipt:
            plan.check("GET", keys.ladder("receipt", receipt.name), gives="")
        plan.write("HSET", player, "format", FORMAT, "standing", standing.dump(), "proof", proof)
        plan.write("ZADD", keys.ladder("ranks"), 0, standing.rank)
        plan.keep(receipt)
        return plan.carry_out(self._link)

    def rotate(self, name: str, old: str, new: str, receipt: StoredReceipt | None) -> bool:
        plan, player = Plan(), keys.player(name)
        plan.check("HGET", player, "proof", gives=old)
        plan.write("HSET", player, "proof", new)
        plan.keep(receipt)
        plan.write("PUBLISH", player, keys.player_channel(name))
        return plan.carry_out(self._link)

    def set_seek(
        self, name: str, *, old: str, new: Seek | None, receipt: StoredReceipt | None = None
    ) -> bool:
        plan, player = Plan(), keys.player(name)
        plan.check("HGET", player, "seek", gives=old)
        plan.write("HSET", player, "seek", new.dump() if new else "")
        plan.keep(receipt)
        return plan.carry_out(self._link)

    def touch(self, name: str, now: int) -> None:
        self._link.run(_TOUCH, [keys.player(name)], "seen", now)

    def index_game(self, name: str, game_id: str, created_at: int) -> None:
        self._link.call("ZADD", keys.ladder("games", name.lower()), created_at, game_id)

    def indexed_games(self, name: str, before: str | None, step: int) -> Iterator[str]:
        """Their places, as in the lobby, newest first. The index may shrink between steps."""
        key = keys.ladder("games", name.lower())
        while True:
            newest = int(before.partition("-")[0]) if before else "+inf"
            found = self._link.call(
                "ZRANGE", key, newest, "-inf", "BYSCORE", "REV", "LIMIT", 0, step, "WITHSCORES"
            )
            pairs = zip(found[::2], found[1::2], strict=True)
            places = [lobby.place(int(float(at)), game_id.decode()) for game_id, at in pairs]
            # Games of the same millisecond come again.
            yield from [place for place in places if before is None or place < before]
            if len(places) < step:
                return
            before, step = min(places[-1], before or places[-1]), step + 100

    def forget_games(self, name: str, game_ids: Sequence[str], created_by: int) -> None:
        if game_ids:
            self._link.run(_FORGET, [keys.ladder("games", name.lower())], created_by, *game_ids)


def _load(fields: Sequence[bytes | None]) -> Account | Unreadable | None:
    try:
        version, standing, proof, seek, seen = ((value or b"").decode() for value in fields)
        if int(version or FORMAT) > FORMAT:
            return TooNew("player")
        if not version and not standing:
            return None
        return Account(
            standing=Standing.load(standing),
            proof=proof,
            seen=int(seen or 0),
            stored_standing=standing,
            stored_seek=seek,
        )
    except (ValueError, TypeError, LookupError, AttributeError):
        return Damaged("player")
