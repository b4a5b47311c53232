"""The leaderboard, the marks of counted games, and the game that seekers are sent to."""

import re
from collections.abc import Iterator, Sequence

from quatro.store import keys
from quatro.store.link import Link
from quatro.store.plans import DAY_SECONDS, Plan
from quatro.store.players import Account, Standing

RANK = re.compile(r"[0-9]{10}-[a-z0-9_-]{3,30}")


def name_at(rank: str) -> str:
    return rank.partition("-")[2]


class LadderStore:
    def __init__(self, link: Link) -> None:
        self._link = link

    def ranks(self, after: str | None, step: int) -> Iterator[str]:
        """The best first, fetched `step` at a time."""
        key = keys.ladder("ranks")
        while True:
            start = f"({after}" if after else "-"
            found = self._link.call("ZRANGEBYLEX", key, start, "+", "LIMIT", 0, step)
            yield from (rank.decode() for rank in found)
            if len(found) < step:
                return
            after = found[-1].decode()

    def is_counted(self, game_id: str) -> bool:
        return bool(self._link.call("EXISTS", keys.ladder("counted", game_id)))

    def count(self, game_id: str, results: Sequence[tuple[Account, Standing]]) -> bool:
        """Rate all of a game's seats and record its id, unless one of them has changed."""
        plan, marker = Plan(), keys.ladder("counted", game_id)
        plan.check("GET", marker, gives="")
        plan.write("SET", marker, 1)
        for old, new in results:
            plan.check("HGET", keys.player(new.name), "standing", gives=old.stored_standing)
            plan.write("HSET", keys.player(new.name), "standing", new.dump())
            plan.write("ZREM", keys.ladder("ranks"), old.standing.rank)
            plan.write("ZADD", keys.ladder("ranks"), 0, new.rank)
        return plan.carry_out(self._link)

    def retire_count(self, game_id: str) -> None:
        """The game itself now says that it is counted. The marker outlasts any slow worker."""
        self._link.call("EXPIRE", keys.ladder("counted", game_id), DAY_SECONDS)

    def open_game(self, size: int) -> str:
        return str((self._link.call("GET", keys.ladder("open", str(size))) or b"").decode())

    def replace_open_game(self, size: int, old: str) -> None:
        """Point at an id that no game has yet, unless someone else just has."""
        plan, pointer = Plan(), keys.ladder("open", str(size))
        plan.check("GET", pointer, gives=old)
        plan.write("SET", pointer, keys.game_id())
        plan.carry_out(self._link)
