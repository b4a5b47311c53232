"""Stores the ladder: its lists of players, outbox markers, open rated games and no-shows."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

import orjson

from quatro.store import keys
from quatro.store.connection import Connection
from quatro.store.players import Account, add_to_lists
from quatro.store.standing import LadderStanding, Tier
from quatro.store.write_batch import DAY_SECONDS, WriteBatch

LEADERBOARD_SORT_KEY = re.compile(r"[0-9]{10}-[a-z0-9_-]{2,30}")

Listing: TypeAlias = Literal["board", "names", "ranks"]
"""A sorted list of all players: in the leaderboard's order, by name, or by rating.

Only releases 1.0 and 1.1 wrote `ranks`, which a migration reads.
"""


class OutboxMarkers(NamedTuple):
    """How much of a game the ladder has received. The game's own header may not say so yet.

    `counted` says whether the game has been rated, and `stage` how far its players were notified.
    """

    counted: bool
    stage: int


def name_from_sort_key(member: str) -> str:
    """Return the lower-case player name at the end of a leaderboard sort key."""
    return member.partition("-")[2]


def is_ranked(member: str) -> bool:
    """Return True if a leaderboard sort key is in the top tier, whose players have a rank."""
    return member.startswith(str(Tier.RANKED))


class LadderStore:
    """Reads and writes the ladder's lists and markers in Redis."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def iter_listing(self, listing: Listing, after: str | None, batch_size: int) -> Iterator[str]:
        """Yield the members of a list of players in order, starting after the member `after`."""
        while True:
            start = f"({after}" if after else "-"
            found = self._connection.call(
                "ZRANGEBYLEX", keys.ladder(listing), start, "+", "LIMIT", 0, batch_size
            )
            yield from (member.decode() for member in found)
            if len(found) < batch_size:
                return
            after = found[-1].decode()

    def online_names(self, since: int) -> list[str]:
        """Return the sorted, lower-case names of the players who were seen since this time."""
        names = self._connection.call("ZRANGEBYSCORE", keys.ladder("online"), since, "+inf")
        return sorted(name.decode() for name in names)

    def ranks_of(self, accounts: Sequence[Account]) -> list[int | None]:
        """Return each account's leaderboard rank, counted from 1, or None if it is unranked."""
        members = [account.standing.sort_key for account in accounts]
        commands = [("ZRANK", keys.ladder("board"), member) for member in members]
        found = self._connection.batch(commands) if commands else []
        return [
            index + 1 if index is not None and is_ranked(member) else None
            for member, index in zip(members, found, strict=True)
        ]

    def replace_standing(self, old: Account, new: LadderStanding) -> bool:
        """Store a player's new standing. Return False if the account has changed since `old`."""
        batch = WriteBatch()
        set_standing(batch, old, new)
        return batch.execute(self._connection)

    def drop_old_lists(self) -> None:
        """Delete the lists of players that only releases 1.0 and 1.1 used."""
        self._connection.call("UNLINK", keys.ladder("ranks"), keys.ladder("ranked"))

    def recent_no_shows(self, name: str, client: str, now: int) -> tuple[list[int], list[int]]:
        """Return the times of the last day's no-shows by this player, and by this address.

        Each of the two lists has the oldest first.
        """
        since = now - 1000 * DAY_SECONDS
        commands = [("ZRANGEBYSCORE", key, since, "+inf") for key in _no_show_keys(name, client)]
        own, at_address = self._connection.batch(commands)
        return [*map(int, own)], [*map(int, at_address)]

    def read_markers(self, game_id: str) -> OutboxMarkers:
        """Return the markers that say whether a game has been rated and notified."""
        names = [keys.ladder(marker, game_id) for marker in ("counted", "told")]
        counted, stage = self._connection.batch([("GET", name) for name in names])
        return OutboxMarkers(counted=bool(counted), stage=int(stage or 0))

    def commit_with_markers(
        self, batch: WriteBatch, game_id: str, *, old: OutboxMarkers, new: OutboxMarkers
    ) -> bool:
        """Execute a batch together with changing a game's markers from `old` to `new`.

        Return False, and write nothing, if the markers have changed or another check fails.
        """
        counted, told = (keys.ladder(marker, game_id) for marker in ("counted", "told"))
        batch.check("GET", counted, equals="1" * old.counted)
        batch.check("GET", told, equals=str(old.stage or ""))
        if new.counted:
            batch.write("SET", counted, 1)
        batch.write("SET", told, new.stage)
        return batch.execute(self._connection)

    def expire_markers(self, game_id: str) -> None:
        """Let a game's markers expire in a day, once the game itself records its delivery.

        The markers stay that long so that they outlast any slow worker.
        """
        names = [keys.ladder(marker, game_id) for marker in ("counted", "told")]
        self._connection.batch([("EXPIRE", name, DAY_SECONDS) for name in names])

    def open_game_id(self, size: int) -> str:
        """Return the id of the rated game that seekers of this many seats should join, or ""."""
        return str((self._connection.call("GET", keys.ladder("open", str(size))) or b"").decode())

    def replace_open_game(self, size: int, old: str) -> None:
        """Point seekers of this many seats at a fresh game id, if they are still sent to `old`."""
        batch, pointer = WriteBatch(), keys.ladder("open", str(size))
        batch.check("GET", pointer, equals=old)
        batch.write("SET", pointer, keys.make_game_id())
        batch.execute(self._connection)


def check_unchanged(batch: WriteBatch, account: Account) -> None:
    """Make a batch fail if the account's standing or closed flag has changed since it was read."""
    player = keys.player(account.standing.name)
    batch.check("HGET", player, "standing", equals=account.stored_standing)
    batch.check("HGET", player, "closed", equals="1" * account.closed)


def set_standing(batch: WriteBatch, old: Account, new: LadderStanding) -> None:
    """Queue the writes that replace a player's standing and move them on the leaderboard."""
    player = keys.player(new.name)
    check_unchanged(batch, old)
    batch.check("HGET", player, "listed", equals=old.listed)
    batch.write("ZREM", keys.ladder("board"), old.listed)
    batch.write("HSET", player, "standing", new.dump(), replaces=old.stored_standing)
    add_to_lists(batch, new)


def set_no_shows(batch: WriteBatch, account: Account, times: Sequence[int]) -> None:
    """Queue a compare-and-set of the times of a player's forgiven no-shows."""
    player = keys.player(account.standing.name)
    batch.check("HGET", player, "no_shows", equals=account.stored_no_shows)
    batch.write("HSET", player, "no_shows", orjson.dumps(times).decode())


def add_no_show(batch: WriteBatch, name: str, client: str, at: int) -> None:
    """Queue the writes that record a no-show, for a day, against a player and their address."""
    for key in _no_show_keys(name, client):
        batch.write("ZREMRANGEBYSCORE", key, 0, at - 1000 * DAY_SECONDS)
        batch.write("ZADD", key, at, at)
        batch.write("EXPIRE", key, DAY_SECONDS)


def _no_show_keys(name: str, client: str) -> tuple[str, str]:
    """Return the keys of a player's no-shows, and of an address's."""
    return keys.ladder("no_shows", name.lower()), keys.ladder("no_shows_at", client)


def set_matched(batch: WriteBatch, name: str, game_id: str) -> None:
    """Queue a write which records that the game that a player sought has begun."""
    batch.write("HSET", keys.player(name), "matched", game_id)
