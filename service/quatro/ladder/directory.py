"""Players as anyone may look them up: one, by rating, or by name."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from quatro.bots.levels import RATED_LEVELS
from quatro.players.registry import ONLINE_MILLISECONDS, PlayerRegistry
from quatro.store.clock import Clock
from quatro.store.ladder import LadderStore, is_ranked, name_from_sort_key
from quatro.store.paging import ListPage, take_page
from quatro.store.players import Account
from quatro.store.standing import RATING_SCALE, LadderStanding, Tier
from quatro.views.schemas import Player


class Profile(NamedTuple):
    standing: LadderStanding
    rank: int | None
    online: bool


def player_view(profile: Profile) -> Player:
    standing = profile.standing
    return {
        "name": standing.name,
        "bot": standing.is_bot,
        "rating": standing.rating,
        "uncertainty": round(RATING_SCALE * standing.sigma, 1),
        "games": standing.games,
        "wins": standing.wins,
        "draws": standing.draws,
        "losses": standing.losses,
        "bot_games": standing.bot_games,
        "bot_rating": standing.bot_rating,
        "held": standing.is_held,
        "provisional": standing.is_provisional,
        "rank": profile.rank,
        "online": profile.online,
    }


class PlayerDirectory:
    def __init__(self, store: LadderStore, players: PlayerRegistry, clock: Clock) -> None:
        self._store = store
        self._players = players
        self._clock = clock

    def get(self, name: str) -> Profile:
        account = self._players.get(name)
        if not account.standing.is_provisional:
            self._list_the_bots()
        return self._profiles([account])[0]

    def list_by_rating(
        self, *, provisional: bool | None, limit: int, cursor: str | None
    ) -> ListPage[Profile]:
        """A cursor is a place, so whoever stays where they are is shown once."""
        self._list_the_bots()
        start = max(cursor or "", str(Tier.PROVISIONAL)) if provisional else cursor
        places = self._store.iter_listing("board", start, limit + 1)
        wanted = takewhile(is_ranked, places) if provisional is False else places
        return self._page(wanted, name_from_sort_key, lambda _: True, limit)

    def list_by_name(
        self, *, online: bool | None, limit: int, cursor: str | None
    ) -> ListPage[Profile]:
        self._list_the_bots()
        if online:
            there = self._store.online_names(since=self._online_since())
            names = iter(there[bisect_right(there, cursor or "") :])
        else:
            names = self._store.iter_listing("names", cursor, limit + 1)
        return self._page(names, str, lambda each: online in (None, self._is_online(each)), limit)

    def _page(
        self,
        places: Iterator[str],
        name_in: Callable[[str], str],
        is_wanted: Callable[[Account], bool],
        limit: int,
    ) -> ListPage[Profile]:
        def load(batch: list[str]) -> list[Account | None]:
            return [
                each if isinstance(each, Account) and not each.closed and is_wanted(each) else None
                for each in self._players.accounts([*map(name_in, batch)])
            ]

        page = take_page(places, load, limit)
        return ListPage(items=self._profiles(page.items), next_cursor=page.next_cursor)

    def _profiles(self, accounts: Sequence[Account]) -> list[Profile]:
        return [
            Profile(standing=account.standing, rank=rank, online=self._is_online(account))
            for account, rank in zip(accounts, self._store.ranks_of(accounts), strict=True)
        ]

    def _list_the_bots(self) -> None:
        """Each is registered when it is first asked for."""
        self._players.accounts(RATED_LEVELS)

    def _online_since(self) -> int:
        return self._clock.now() - ONLINE_MILLISECONDS

    def _is_online(self, account: Account) -> bool:
        return account.seen >= self._online_since()
