"""The lists of players, the marks of entered games, the game for seekers, and no-shows."""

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
"""Everyone as on the leaderboard, by name, and by rating as releases 1.0 and 1.1 listed them."""


class OutboxMarkers(NamedTuple):
    """How much of a game the ladder has. The game's own header may not say so yet."""

    counted: bool
    stage: int


def name_from_sort_key(rank: str) -> str:
    return rank.partition("-")[2]


def is_ranked(place: str) -> bool:
    return place.startswith(str(Tier.RANKED))


class LadderStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def iter_listing(self, listing: Listing, after: str | None, step: int) -> Iterator[str]:
        while True:
            start = f"({after}" if after else "-"
            found = self._connection.call(
                "ZRANGEBYLEX", keys.ladder(listing), start, "+", "LIMIT", 0, step
            )
            yield from (member.decode() for member in found)
            if len(found) < step:
                return
            after = found[-1].decode()

    def online_names(self, since: int) -> list[str]:
        names = self._connection.call("ZRANGEBYSCORE", keys.ladder("online"), since, "+inf")
        return sorted(name.decode() for name in names)

    def ranks_of(self, accounts: Sequence[Account]) -> list[int | None]:
        places = [account.standing.sort_key for account in accounts]
        commands = [("ZRANK", keys.ladder("board"), place) for place in places]
        found = self._connection.batch(commands) if commands else []
        return [
            index + 1 if index is not None and is_ranked(place) else None
            for place, index in zip(places, found, strict=True)
        ]

    def replace_standing(self, old: Account, new: LadderStanding) -> bool:
        """False if the player has changed meanwhile."""
        plan = WriteBatch()
        set_standing(plan, old, new)
        return plan.execute(self._connection)

    def drop_old_lists(self) -> None:
        self._connection.call("UNLINK", keys.ladder("ranks"), keys.ladder("ranked"))

    def recent_no_shows(self, name: str, client: str, now: int) -> tuple[list[int], list[int]]:
        """The times of the last day's, oldest first: those of that name, and of that address."""
        since = now - 1000 * DAY_SECONDS
        commands = [("ZRANGEBYSCORE", key, since, "+inf") for key in _no_show_keys(name, client)]
        own, at_address = self._connection.batch(commands)
        return [*map(int, own)], [*map(int, at_address)]

    def read_markers(self, game_id: str) -> OutboxMarkers:
        names = [keys.ladder(mark, game_id) for mark in ("counted", "told")]
        counted, stage = self._connection.batch([("GET", name) for name in names])
        return OutboxMarkers(counted=bool(counted), stage=int(stage or 0))

    def commit_with_markers(
        self, plan: WriteBatch, game_id: str, *, old: OutboxMarkers, new: OutboxMarkers
    ) -> bool:
        """Carries the plan out and moves the marks on, unless someone else just has."""
        counted, told = (keys.ladder(mark, game_id) for mark in ("counted", "told"))
        plan.check("GET", counted, gives="1" * old.counted)
        plan.check("GET", told, gives=str(old.stage or ""))
        if new.counted:
            plan.write("SET", counted, 1)
        plan.write("SET", told, new.stage)
        return plan.execute(self._connection)

    def expire_markers(self, game_id: str) -> None:
        """The game itself now says as much. They outlast any slow worker."""
        names = [keys.ladder(mark, game_id) for mark in ("counted", "told")]
        self._connection.batch([("EXPIRE", name, DAY_SECONDS) for name in names])

    def open_game_id(self, size: int) -> str:
        return str((self._connection.call("GET", keys.ladder("open", str(size))) or b"").decode())

    def replace_open_game(self, size: int, old: str) -> None:
        """Point at an id that no game has yet, unless someone else just has."""
        plan, pointer = WriteBatch(), keys.ladder("open", str(size))
        plan.check("GET", pointer, gives=old)
        plan.write("SET", pointer, keys.make_game_id())
        plan.execute(self._connection)


def check_unchanged(plan: WriteBatch, account: Account) -> None:
    player = keys.player(account.standing.name)
    plan.check("HGET", player, "standing", gives=account.stored_standing)
    plan.check("HGET", player, "closed", gives="1" * account.closed)


def set_standing(plan: WriteBatch, old: Account, new: LadderStanding) -> None:
    player = keys.player(new.name)
    check_unchanged(plan, old)
    plan.check("HGET", player, "listed", gives=old.listed)
    plan.write("ZREM", keys.ladder("board"), old.listed)
    plan.write("HSET", player, "standing", new.dump(), replaces=old.stored_standing)
    add_to_lists(plan, new)


def set_no_shows(plan: WriteBatch, account: Account, times: Sequence[int]) -> None:
    player = keys.player(account.standing.name)
    plan.check("HGET", player, "no_shows", gives=account.stored_no_shows)
    plan.write("HSET", player, "no_shows", orjson.dumps(times).decode())


def add_no_show(plan: WriteBatch, name: str, client: str, at: int) -> None:
    for key in _no_show_keys(name, client):
        plan.write("ZREMRANGEBYSCORE", key, 0, at - 1000 * DAY_SECONDS)
        plan.write("ZADD", key, at, at)
        plan.write("EXPIRE", key, DAY_SECONDS)


def _no_show_keys(name: str, client: str) -> tuple[str, str]:
    return keys.ladder("no_shows", name.lower()), keys.ladder("no_shows_at", client)


def set_matched(plan: WriteBatch, name: str, game_id: str) -> None:
    plan.write("HSET", keys.player(name), "matched", game_id)
