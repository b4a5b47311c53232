"""Registered players: their accounts."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from quatro.errors import Damaged, TooNew, Unreadable
from quatro.model.webhook import Webhook
from quatro.store import game_sets, keys
from quatro.store.connection import Connection, Script
from quatro.store.game_sets import Cap, GameSet
from quatro.store.games import StoredReceipt
from quatro.store.standing import LadderStanding
from quatro.store.write_batch import WriteBatch

FORMAT = 1  # also that of a player with no `format` field

_PRESENT = Script("present")
_FIELDS = (
    "format",
    "standing",
    "proof",
    "seek",
    "seen",
    "closed",
    "listed",
    "no_shows",
    "matched",
    "webhook",
)
_SEEK = re.compile(rf"(\??)({keys.GAME_ID.pattern}) ([2-4])\b( bot)?")


@dataclass(frozen=True, kw_only=True)
class Seek:
    """The rated game that a player last went for."""

    game_id: str
    size: int
    pending: bool = False  # they may not have the seat yet
    against_bot: bool = False  # the game is theirs alone, and a bot joins it at once

    def dump(self) -> str:
        return f"{'?' * self.pending}{self.game_id} {self.size}{' bot' * self.against_bot}"

    @staticmethod
    def load(text: str) -> Seek | None:
        if not (found := _SEEK.match(text)):
            return None
        pending, game_id, size, bot = found.groups()
        return Seek(game_id=game_id, size=int(size), pending=bool(pending), against_bot=bool(bot))


class Account(NamedTuple):
    standing: LadderStanding
    proof: str  # the hash of the token; empty for the service's bots
    seen: int
    closed: bool
    listed: str  # the standing's `place`, once the migration has reached this player
    no_shows: list[int]  # the times of those that were forgiven lately
    matched: str  # the game of their last seek, once it has begun
    # These are as Redis has them, for a compare-and-set.
    stored_standing: str
    stored_webhook: str
    stored_seek: str
    stored_no_shows: str

    @property
    def seek(self) -> Seek | None:
        return Seek.load(self.stored_seek)

    @property
    def webhook(self) -> Webhook | None:
        stored = self.stored_webhook and orjson.loads(self.stored_webhook)
        return Webhook.from_stored(stored, "player") if stored else None

    @property
    def webhook_for_a_seat(self) -> Webhook | None:
        webhook = self.webhook
        return webhook and webhook.copy_for_seat()

    @property
    def may_be_seeking(self) -> bool:
        return bool(self.stored_seek) and not (self.matched and self.matched in self.stored_seek)


class PlayerStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def accounts(self, names: Sequence[str]) -> list[Account | Unreadable | None]:
        return [*map(_load, self._connection.read_hashes([*map(keys.player, names)], _FIELDS))]

    def account(self, name: str) -> Account | None:
        (found,) = self.accounts([name])
        if isinstance(found, Unreadable):
            raise found
        return found

    def receipt(self, name: str) -> bytes:
        return (name and self._connection.call("GET", keys.ladder("receipt", name))) or b""

    def register(self, standing: LadderStanding, proof: str, receipt: StoredReceipt | None) -> bool:
        plan = WriteBatch()
        _add_player(plan, standing, proof)
        if receipt:
            plan.check("GET", keys.ladder("receipt", receipt.name), gives="")
        plan.keep(receipt)
        return plan.execute(self._connection)

    def register_all(self, proofs: Mapping[str, str]) -> bool:
        """By name. If any is taken, none is registered."""
        plan = WriteBatch()
        for name, proof in proofs.items():
            _add_player(plan, LadderStanding(name=name), proof)
        return plan.execute(self._connection)

    def rotate_token(self, name: str, old: str, new: str, receipt: StoredReceipt | None) -> bool:
        plan, player = WriteBatch(), keys.player(name)
        plan.check("HGET", player, "proof", gives=old)
        # Only the last one's receipt is kept, since this is allowed on a full Redis.
        if last := self._connection.call("HGET", player, "rotated"):
            plan.write("UNLINK", keys.ladder("receipt", last.decode()))
        plan.write("HDEL", player, "webhook")
        plan.write("HSET", player, "proof", new, "rotated", receipt.name if receipt else "")
        plan.keep(receipt)
        plan.write("PUBLISH", player, keys.player_channel(name))
        return plan.execute(self._connection)

    def replace_webhook(self, account: Account, new: Webhook | None) -> bool:
        plan, player = WriteBatch(), keys.player(account.standing.name)
        plan.check("HGET", player, "proof", gives=account.proof)
        plan.check("HGET", player, "webhook", gives=account.stored_webhook)
        if new:
            stored = orjson.dumps(new.to_stored()).decode()
            plan.write("HSET", player, "webhook", stored, replaces=account.stored_webhook)
        else:
            plan.write("HDEL", player, "webhook")
        return plan.execute(self._connection)

    def set_seek(
        self, name: str, *, old: str, new: Seek | None, receipt: StoredReceipt | None = None
    ) -> bool:
        plan, player = WriteBatch(), keys.player(name)
        plan.check("HGET", player, "seek", gives=old)
        plan.write("HSET", player, "seek", new.dump() if new else "")
        plan.keep(receipt)
        return plan.execute(self._connection)

    def mark_online(self, account: Account, now: int, *, offline_before: int) -> None:
        name = account.standing.name.lower()
        names = [keys.player(name), keys.ladder("online")]
        self._connection.run(_PRESENT, names, account.proof, name, now, offline_before)

    def close(self, account: Account) -> bool:
        """Its standing stays, which keeps the name taken."""
        name, plan = account.standing.name.lower(), WriteBatch()
        player = keys.player(name)
        plan.check("HGET", player, "standing", gives=account.stored_standing)
        plan.check("HGET", player, "listed", gives=account.listed)
        plan.write("HDEL", player, "webhook")
        plan.write("HSET", player, "closed", 1, "proof", "", "seek", "")
        plan.write("ZREM", keys.ladder("board"), account.listed)
        for listing in ("names", "online"):
            plan.write("ZREM", keys.ladder(listing), name)
        for public in (True, False):
            plan.write("UNLINK", keys.records(name, public=public))
        for key in (keys.notices(name), keys.ladder("versus", name)):
            plan.write("UNLINK", key)
        plan.write("PUBLISH", player, keys.player_channel(name))
        return plan.execute(self._connection)

    def game_set(self, kind: game_sets.Kind, *names: str) -> GameSet:
        return GameSet(self._connection, kind, *names)

    def add_within_caps(self, caps: Sequence[Cap], game_id: str, now: int) -> Cap | None:
        return game_sets.add_within_caps(self._connection, caps, game_id, now)


def _add_player(plan: WriteBatch, standing: LadderStanding, proof: str) -> None:
    player = keys.player(standing.name)
    plan.check("HGET", player, "standing", gives="")
    plan.check("HGET", player, "format", gives="")
    plan.write("HSET", player, "format", FORMAT, "standing", standing.dump(), "proof", proof)
    add_to_lists(plan, standing)


def add_to_lists(plan: WriteBatch, standing: LadderStanding) -> None:
    plan.write("ZADD", keys.ladder("board"), 0, standing.sort_key)
    plan.write("ZADD", keys.ladder("names"), 0, standing.name.lower())
    plan.write("HSET", keys.player(standing.name), "listed", standing.sort_key)


def _load(fields: Sequence[bytes | None]) -> Account | Unreadable | None:
    try:
        stored = {
            name: (value or b"").decode() for name, value in zip(_FIELDS, fields, strict=True)
        }
        if int(stored["format"] or FORMAT) > FORMAT:
            return TooNew("player")
        if not stored["format"] and not stored["standing"]:
            return None
        return Account(
            standing=LadderStanding.load(stored["standing"]),
            proof=stored["proof"],
            seen=int(stored["seen"] or 0),
            closed=bool(stored["closed"]),
            listed=stored["listed"],
            no_shows=[*map(int, orjson.loads(stored["no_shows"] or "[]"))],
            matched=stored["matched"],
            stored_standing=stored["standing"],
            stored_webhook=stored["webhook"],
            stored_seek=stored["seek"],
            stored_no_shows=stored["no_shows"],
        )
    except TooNew as too_new:
        return too_new
    except (ValueError, TypeError, LookupError, AttributeError):
        return Damaged("player")
