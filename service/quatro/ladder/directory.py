"""This module looks up players' public profiles: singly, in order of rating, or by name."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from quatro.bots.levels import RATED_LEVELS
from quatro.players.registry import ONLINE_WINDOW_MS, PlayerRegistry
from quatro.store.clock import Clock
from quatro.store.ladder import LadderStore, is_ranked, name_from_sort_key
from quatro.store.paging import ListPage, take_page
from quatro.store.players import Account
from quatro.store.standing import RATING_SCALE, LadderStanding, Tier
from quatro.views.schemas import Player


class Profile(NamedTuple):
    """What anyone may see of a player: their standing, their rank and whether they are online."""

    standing: LadderStanding
    rank: int | None
    online: bool
    display_name: str | None


def player_view(profile: Profile) -> Player:
    """Return a profile as the API's Player object."""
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
        "display_name": profile.display_name,
    }


class PlayerDirectory:
    """Looks up and lists the public profiles of players."""

    def __init__(self, store: LadderStore, players: PlayerRegistry, clock: Clock) -> None:
        self._store = store
        self._players = players
        self._clock = clock

    def get(self, name: str) -> Profile:
        """Return a player's profile, or raise a Refusal if there is no such player."""
        account = self._players.get(name)
        if not account.standing.is_provisional:
            self._register_bots()
        return self._profiles([account])[0]

    def list_by_rating(
        self, *, provisional: bool | None, limit: int, cursor: str | None
    ) -> ListPage[Profile]:
        """Return a page of the leaderboard, best first.

        `provisional` keeps only the unranked players if True, or only the ranked ones if False. The
        cursor is a sort key, so a player whose rating does not change is shown exactly once.
        """
        self._register_bots()
        start = max(cursor or "", str(Tier.PROVISIONAL)) if provisional else cursor
        sort_keys = self._store.iter_listing("board", start, limit + 1)
        wanted = takewhile(is_ranked, sort_keys) if provisional is False else sort_keys
        return self._load_page(wanted, name_from_sort_key, lambda _: True, limit)

    def list_by_name(
        self, *, online: bool | None, limit: int, cursor: str | None
    ) -> ListPage[Profile]:
        """Return a page of players in order of name, filtered by `online` unless that is None."""
        self._register_bots()
        if online:
            online_names = self._store.online_names(since=self._online_since())
            names = iter(online_names[bisect_right(online_names, cursor or "") :])
        else:
            names = self._store.iter_listing("names", cursor, limit + 1)
        return self._load_page(
            names, str, lambda account: online in (None, self._is_online(account)), limit
        )

    def _load_page(
        self,
        sort_keys: Iterator[str],
        name_from_key: Callable[[str], str],
        is_wanted: Callable[[Account], bool],
        limit: int,
    ) -> ListPage[Profile]:
        """Return a page of profiles for these sort keys, without closed or unwanted accounts."""

        def load(batch: list[str]) -> list[Account | None]:
            return [
                each if isinstance(each, Account) and not each.closed and is_wanted(each) else None
                for each in self._players.get_many([*map(name_from_key, batch)])
            ]

        page = take_page(sort_keys, load, limit)
        return ListPage(items=self._profiles(page.items), next_cursor=page.next_cursor)

    def _profiles(self, accounts: Sequence[Account]) -> list[Profile]:
        """Return the profile of each account, reading all their ranks in one batch."""
        return [
            Profile(
                standing=account.standing,
                rank=rank,
                online=self._is_online(account),
                display_name=account.display_name,
            )
            for account, rank in zip(accounts, self._store.ranks_of(accounts), strict=True)
        ]

    def _register_bots(self) -> None:
        """Make sure that the built-in bots are in the lists of players.

        Each bot is registered the first time that its account is asked for.
        """
        self._players.get_many(RATED_LEVELS)

    def _online_since(self) -> int:
        """Return the time since which a player must have been seen to count as online."""
        return self._clock.now() - ONLINE_WINDOW_MS

    def _is_online(self, account: Account) -> bool:
        return account.seen >= self._online_since()
