"""The lists of players, the marks of games that were entered, and the game for seekers."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

import orjson

from quatro.store import keys
from quatro.store.connection import Connection
from quatro.store.plans import DAY_SECONDS, Plan
from quatro.store.players import Account, Standing

RANK = re.compile(r"[0-9]{10}-[a-z0-9_-]{2,30}")

Listing: TypeAlias = Literal["ranks", "ranked", "names"]
"""Everyone by rating, those who are not provisional by rating, and everyone by name."""


class Marks(NamedTuple):
    """How much of a game the ladder has. The game's own header may not say so yet."""

    counted: bool
    stage: int


def name_at(rank: str) -> str:
    return rank.partition("-")[2]


class LadderStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def walk(self, listing: Listing, after: str | None, step: int) -> Iterator[str]:
        while True:
            start = f"({after}" if after else "-"
            found = self._connection.call(
                "ZRANGEBYLEX", keys.ladder(listing), start, "+", "LIMIT", 0, step
            )
            yield from (member.decode() for member in found)
            if len(found) < step:
                return
            after = found[-1].decode()

    def online(self, since: int) -> list[str]:
        names = self._connection.call("ZRANGEBYSCORE", keys.ladder("online"), since, "+inf")
        return sorted(name.decode() for name in names)

    def ranks_of(self, accounts: Sequence[Account]) -> list[int | None]:
        commands = [("ZRANK", keys.ladder("ranked"), account.listed) for account in accounts]
        places = self._connection.batch(commands) if commands else []
        return [None if place is None else place + 1 for place in places]

    def relist(self, account: Account) -> None:
        """Enters a player in every list. Whoever changes them meanwhile does that too."""
        if account.listed != account.standing.listing:
            plan = Plan()
            set_standing(plan, account, account.standing)
            plan.carry_out(self._connection)

    def marks(self, game_id: str) -> Marks:
        names = [keys.ladder(mark, game_id) for mark in ("counted", "told")]
        counted, stage = self._connection.batch([("GET", name) for name in names])
        return Marks(counted=bool(counted), stage=int(stage or 0))

    def enter(self, plan: Plan, game_id: str, *, old: Marks, new: Marks) -> bool:
        """Carries the plan out and moves the marks on, unless someone else just has."""
        counted, told = (keys.ladder(mark, game_id) for mark in ("counted", "told"))
        plan.check("GET", counted, gives="1" * old.counted)
        plan.check("GET", told, gives=str(old.stage or ""))
        if new.counted:
            plan.write("SET", counted, 1)
        plan.write("SET", told, new.stage)
        return plan.carry_out(self._connection)

    def retire_marks(self, game_id: str) -> None:
        """The game itself now says as much. They outlast any slow worker."""
        names = [keys.ladder(mark, game_id) for mark in ("counted", "told")]
        self._connection.batch([("EXPIRE", name, DAY_SECONDS) for name in names])

    def open_game(self, size: int) -> str:
        return str((self._connection.call("GET", keys.ladder("open", str(size))) or b"").decode())

    def replace_open_game(self, size: int, old: str) -> None:
        """Point at an id that no game has yet, unless someone else just has."""
        plan, pointer = Plan(), keys.ladder("open", str(size))
        plan.check("GET", pointer, gives=old)
        plan.write("SET", pointer, keys.game_id())
        plan.carry_out(self._connection)


def check_unchanged(plan: Plan, account: Account) -> None:
    player = keys.player(account.standing.name)
    plan.check("HGET", player, "standing", gives=account.stored_standing)
    plan.check("HGET", player, "closed", gives="1" * account.closed)


def set_standing(plan: Plan, old: Account, new: Standing) -> None:
    player = keys.player(new.name)
    check_unchanged(plan, old)
    plan.check("HGET", player, "listed", gives=old.listed)
    plan.write("ZREM", keys.ladder("ranks"), old.standing.rank)
    plan.write("ZREM", keys.ladder("ranked"), old.listed)
    plan.write("HSET", player, "standing", new.dump(), replaces=old.stored_standing)
    new.list_in(plan)


def set_no_shows(plan: Plan, account: Account, times: Sequence[int]) -> None:
    player = keys.player(account.standing.name)
    plan.check("HGET", player, "no_shows", gives=account.stored_no_shows)
    plan.write("HSET", player, "no_shows", orjson.dumps(times).decode())


def set_matched(plan: Plan, name: str, game_id: str) -> None:
    plan.write("HSET", keys.player(name), "matched", game_id)
