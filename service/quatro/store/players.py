"""Stores the accounts of registered players."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from quatro.errors import Damaged, TooNew, Unreadable
from quatro.model.webhook import Webhook
from quatro.store import game_sets, keys, notices
from quatro.store.connection import Connection, Script
from quatro.store.game_sets import Cap, GameSet
from quatro.store.games import StoredReceipt
from quatro.store.standing import LadderStanding
from quatro.store.write_batch import WriteBatch

FORMAT = 1  # A player with no `format` field has this format too.

_MARK_ONLINE = Script("mark_online")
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
    "display_name",
    "app_user",
    "app_salt",
)
_SEEK = re.compile(rf"(\??)({keys.GAME_ID.pattern}) ([2-4])\b( bot)?")


@dataclass(frozen=True, kw_only=True)
class Seek:
    """A player's latest request for a rated game, with the game that it was assigned to."""

    game_id: str
    size: int
    pending: bool = False  # While this is True, the player may not have the seat yet.
    # Such a game is for this player alone, and a bot joins it at once.
    against_bot: bool = False

    def dump(self) -> str:
        """Return the seek as the text that the account stores."""
        return f"{'?' * self.pending}{self.game_id} {self.size}{' bot' * self.against_bot}"

    @staticmethod
    def load(text: str) -> Seek | None:
        """Parse a stored seek, or return None if the text holds none."""
        if not (found := _SEEK.match(text)):
            return None
        pending, game_id, size, bot = found.groups()
        return Seek(game_id=game_id, size=int(size), pending=bool(pending), against_bot=bool(bot))


class AppLink(NamedTuple):
    """What ties an account to a user of an app. Both fields are empty for any other player."""

    user: str  # This is the hash of the app's id for them.
    salt: str  # Their token is derived from this and the app's key.


class Account(NamedTuple):
    """A registered player's stored data, as it was when it was read."""

    standing: LadderStanding
    proof: str  # This is the hash of the token. It is empty for the service's bots.
    seen: int  # This is about when the player last made a request.
    closed: bool
    # This is the player's member of the leaderboard. It equals the standing's `sort_key` once the
    # migration has reached this player.
    listed: str
    no_shows: list[int]  # These are the times of recently forgiven no-shows.
    matched: str  # This is the id of the last seek's game, once that game has begun.
    display_name: str | None
    app: AppLink
    # These are as Redis has them, for a compare-and-set.
    stored_standing: str
    stored_webhook: str
    stored_seek: str
    stored_no_shows: str

    @property
    def seek(self) -> Seek | None:
        """The player's latest seek, or None if they have none."""
        return Seek.load(self.stored_seek)

    @property
    def webhook(self) -> Webhook | None:
        """The webhook that is set on the account, or None."""
        return Webhook.from_account(self.stored_webhook)

    @property
    def active_webhook(self) -> Webhook | None:
        """The webhook that is set on the account, or None if there is none or it is given up."""
        webhook = self.webhook
        return webhook if webhook and not webhook.given_up else None

    @property
    def may_be_seeking(self) -> bool:
        """True if the player has a seek whose game is not known to have begun."""
        return bool(self.stored_seek) and not (self.matched and self.matched in self.stored_seek)


class PlayerStore:
    """Reads and writes players' accounts in Redis."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def accounts(self, names: Sequence[str]) -> list[Account | Unreadable | None]:
        """Load several accounts. A missing one is None, and an unreadable one is its error."""
        return [
            *map(_load_account, self._connection.read_hashes([*map(keys.player, names)], _FIELDS))
        ]

    def account(self, name: str) -> Account | None:
        """Return a player's account, or None if there is none. Raise if it is unreadable."""
        (found,) = self.accounts([name])
        if isinstance(found, Unreadable):
            raise found
        return found

    def app_account(self, user: str) -> Account | None:
        """Return the open account of the app's user with this hash, or None if they have none."""
        last_name = None
        # A second look tells an account that has just been closed from a link that is broken.
        while name := self._connection.call("GET", keys.app_user(user)):
            if name == last_name:
                raise Damaged("player")
            account, last_name = self.account(name.decode(errors="replace")), name
            if account and not account.closed:
                return account
        return None

    def display_names(self, names: Iterable[str | None]) -> dict[str, str]:
        """Return the display names of those of these players who have one, keyed by name."""
        wanted = [*filter(None, set(names))]
        found = self._connection.read_hashes([*map(keys.player, wanted)], ["display_name"])
        return {
            name: shown.decode(errors="replace")
            for name, (shown,) in zip(wanted, found, strict=True)
            if shown
        }

    def receipt(self, name: str) -> bytes:
        """Return the stored receipt of a registration, new token or seek, or b"" if none."""
        return (name and self._connection.call("GET", keys.ladder("receipt", name))) or b""

    def register(
        self,
        standing: LadderStanding,
        proof: str,
        receipt: StoredReceipt | None,
        display_name: str | None = None,
    ) -> bool:
        """Create an account with this token hash. Return False if the name or receipt exists."""
        batch = WriteBatch()
        _add_player(batch, standing, proof, display_name)
        _add_new_receipt(batch, receipt)
        return batch.execute(self._connection)

    def register_for_app(
        self,
        name: str,
        proof: str,
        link: AppLink,
        display_name: str | None,
        receipt: StoredReceipt | None,
    ) -> bool:
        """Create an app's user's account. Return False if they have one, or `name` is taken."""
        batch = WriteBatch()
        batch.check("GET", keys.app_user(link.user), equals="")
        _add_player(batch, LadderStanding(name=name), proof, display_name)
        batch.write("HSET", keys.player(name), "app_user", link.user, "app_salt", link.salt)
        batch.write("SET", keys.app_user(link.user), name)
        batch.add_receipt(receipt)
        return batch.execute(self._connection)

    def register_all(self, proofs: Mapping[str, str], display_names: Mapping[str, str]) -> bool:
        """Create an account for each name and token hash, or none if any name is taken.

        Return True if the accounts were created.
        """
        batch = WriteBatch()
        for name, proof in proofs.items():
            _add_player(batch, LadderStanding(name=name), proof, display_names.get(name))
        return batch.execute(self._connection)

    def rotate_token(
        self, name: str, old: str, new: str, receipt: StoredReceipt | None, app_salt: str = ""
    ) -> bool:
        """Replace a player's token hash, drop their webhook, and wake their waiting requests.

        `app_salt` is given if the new token was derived from one. Return False if the stored hash
        is no longer `old`, or if the receipt exists.
        """
        batch, player = WriteBatch(), keys.player(name)
        batch.check("HGET", player, "proof", equals=old)
        # Only the latest rotation's receipt is kept, since rotating is allowed on a full Redis.
        if last := self._connection.call("HGET", player, "rotated"):
            batch.write("UNLINK", keys.ladder("receipt", last.decode()))
        batch.write("HDEL", player, "webhook")
        batch.write("HSET", player, "proof", new, "rotated", receipt.name if receipt else "")
        if app_salt:
            batch.write("HSET", player, "app_salt", app_salt)
        _add_new_receipt(batch, receipt)
        batch.write("PUBLISH", player, keys.player_channel(name))
        return batch.execute(self._connection)

    def set_display_name(self, account: Account, new: str | None) -> bool:
        """Set an account's display name, or erase it. Return False if its token has changed."""
        batch, player = WriteBatch(), keys.player(account.standing.name)
        batch.check("HGET", player, "proof", equals=account.proof)
        if new:
            batch.write("HSET", player, "display_name", new, replaces=account.display_name or "")
        else:
            batch.write("HDEL", player, "display_name")
        return batch.execute(self._connection)

    def replace_webhook(self, account: Account, new: Webhook | None) -> bool:
        """Set an account's webhook, or remove it with None.

        Return False if the token or the webhook has changed since the account was read.
        """
        batch, player = WriteBatch(), keys.player(account.standing.name)
        batch.check("HGET", player, "proof", equals=account.proof)
        batch.check("HGET", player, "webhook", equals=account.stored_webhook)
        if new:
            stored = orjson.dumps(new.to_stored()).decode()
            batch.write("HSET", player, "webhook", stored, replaces=account.stored_webhook)
        else:
            batch.write("HDEL", player, "webhook")
        return batch.execute(self._connection)

    def set_seek(
        self, name: str, *, old: str, new: Seek | None, receipt: StoredReceipt | None = None
    ) -> bool:
        """Replace a player's seek, or clear it. Return False if the stored one is not `old`."""
        batch, player = WriteBatch(), keys.player(name)
        batch.check("HGET", player, "seek", equals=old)
        batch.write("HSET", player, "seek", new.dump() if new else "")
        batch.add_receipt(receipt)
        return batch.execute(self._connection)

    def mark_online(self, account: Account, now: int, *, offline_before: int) -> None:
        """Record that a player was seen at `now`, unless their token has changed.

        Players who were last seen by `offline_before` are dropped from the online list.
        """
        name = account.standing.name.lower()
        names = [keys.player(name), keys.ladder("online")]
        self._connection.run(_MARK_ONLINE, names, account.proof, name, now, offline_before)

    def close(self, account: Account) -> bool:
        """Close an account: erase all that it holds but its standing, and unlist it.

        The standing keeps the name taken. An app's user is free to become a new player. Return
        False if the account has changed since it was read.
        """
        name, batch = account.standing.name.lower(), WriteBatch()
        player = keys.player(name)
        batch.check("HGET", player, "standing", equals=account.stored_standing)
        batch.check("HGET", player, "listed", equals=account.listed)
        if account.app.user:
            # Otherwise a second closing could unlink the player that they have become since.
            batch.check("HGET", player, "app_user", equals=account.app.user)
            batch.write("UNLINK", keys.app_user(account.app.user))
        batch.write("HDEL", player, "webhook", "display_name", "app_user", "app_salt")
        batch.write("HSET", player, "closed", 1, "proof", "", "seek", "")
        batch.write("ZREM", keys.ladder("board"), account.listed)
        for listing in ("names", "online"):
            batch.write("ZREM", keys.ladder(listing), name)
        for public in (True, False):
            batch.write("UNLINK", keys.records(name, public=public))
        for key in (keys.notices(name), keys.ladder("versus", name)):
            batch.write("UNLINK", key)
        batch.write("PUBLISH", player, keys.player_channel(name))
        return batch.execute(self._connection)

    def notices_of(self, name: str) -> list[notices.Notice]:
        """Return all the Notices that are kept for a player, oldest first."""
        return list(notices.read(self._connection, name, after=0)[1].values())

    def game_set(self, kind: game_sets.GameSetKind, *names: str) -> GameSet:
        """Return the set of game or tournament ids of this kind that belongs to these names."""
        return GameSet(self._connection, kind, *names)

    def add_within_caps(self, caps: Sequence[Cap], game_id: str, now: int) -> Cap | None:
        """Add a game to every capped set and return None, or else return the first full cap."""
        return game_sets.add_within_caps(self._connection, caps, game_id, now)


def _add_new_receipt(batch: WriteBatch, receipt: StoredReceipt | None) -> None:
    """Queue the write of a request's receipt, if it has one, with a check that it is new."""
    if receipt:
        batch.check("GET", keys.ladder("receipt", receipt.name), equals="")
    batch.add_receipt(receipt)


def _add_player(
    batch: WriteBatch, standing: LadderStanding, proof: str, display_name: str | None
) -> None:
    """Queue the writes that create an account, with checks that its name is free."""
    player = keys.player(standing.name)
    batch.check("HGET", player, "standing", equals="")
    batch.check("HGET", player, "format", equals="")
    batch.write("HSET", player, "format", FORMAT, "standing", standing.dump(), "proof", proof)
    if display_name:
        batch.write("HSET", player, "display_name", display_name)
    add_to_lists(batch, standing)


def add_to_lists(batch: WriteBatch, standing: LadderStanding) -> None:
    """Queue the writes that put a player on the leaderboard and in the list of names."""
    batch.write("ZADD", keys.ladder("board"), 0, standing.sort_key)
    batch.write("ZADD", keys.ladder("names"), 0, standing.name.lower())
    batch.write("HSET", keys.player(standing.name), "listed", standing.sort_key)


def _load_account(fields: Sequence[bytes | None]) -> Account | Unreadable | None:
    """Decode an account from the values of `_FIELDS`.

    Return None if there is no such player, and the error itself if the account is unreadable.
    """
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
            display_name=stored["display_name"] or None,
            app=AppLink(user=stored["app_user"], salt=stored["app_salt"]),
            stored_standing=stored["standing"],
            stored_webhook=stored["webhook"],
            stored_seek=stored["seek"],
            stored_no_shows=stored["no_shows"],
        )
    except TooNew as too_new:
        return too_new
    except (ValueError, TypeError, LookupError, AttributeError):
        return Damaged("player")
