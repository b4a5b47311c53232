"""Players as anyone may look them up: one, by rating, or by name."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from quatro.bots.levels import RATED_LEVELS
from quatro.jobs.job import Kind
from quatro.jobs.lanes import SWEEPS
from quatro.jobs.schedule import Lease, Schedule
from quatro.players.registry import ONLINE_MILLISECONDS, Registry
from quatro.store import keys
from quatro.store.ladder import LadderStore, name_at
from quatro.store.paging import STEP, Page, take_page
from quatro.store.players import Account, Standing

RELIST = Kind("relist", SWEEPS)


class Profile(NamedTuple):
    standing: Standing
    rank: int | None
    online: bool


class Directory:
    def __init__(self, store: LadderStore, players: Registry, schedule: Schedule) -> None:
        self._store = store
        self._players = players
        self._schedule = schedule

    def get(self, name: str) -> Profile:
        account = self._players.get(name)
        if not account.standing.is_provisional:
            self._list_the_bots()
        return self._profiles([account])[0]

    def by_rating(
        self, *, provisional: bool | None, limit: int, cursor: str | None
    ) -> Page[Profile]:
        """A cursor is a rating and a name, so whoever stays where they are is shown once."""

        def is_wanted(account: Account) -> bool:
            return provisional in (None, account.standing.is_provisional)

        self._list_the_bots()
        ranks = self._store.walk("ranked" if provisional is False else "ranks", cursor, limit + 1)
        return self._page(ranks, name_at, is_wanted, limit)

    def by_name(self, *, online: bool | None, limit: int, cursor: str | None) -> Page[Profile]:
        self._list_the_bots()
        if online:
            there = self._store.online(since=self._online_since())
            names = iter(there[bisect_right(there, cursor or "") :])
        else:
            names = self._store.walk("names", cursor, limit + 1)
        return self._page(names, str, lambda each: online in (None, self._is_online(each)), limit)

    def file_sweeps(self, *dues: int) -> None:
        """Release 1.0 keeps only the list of everyone by rating."""
        for bucket, due in zip(keys.BUCKETS, dues, strict=False):
            self._schedule.add(RELIST.job(bucket), due)

    def sweep(self, lease: Lease) -> None:
        def relist(ranks: list[str]) -> list[None]:
            for account in self._players.accounts([*map(name_at, ranks)]):
                if isinstance(account, Account) and not account.closed:
                    self._store.relist(account)
            return [None] * len(ranks)

        bucket, after = lease.job.subject[:2], lease.job.subject[2:]
        page: Page[None] = take_page(self._store.walk("ranks", after, STEP), relist, STEP)
        if page.next_cursor:
            self._schedule.add(RELIST.job(bucket + page.next_cursor), due=0)
        lease.finish()

    def _page(
        self,
        places: Iterator[str],
        name_in: Callable[[str], str],
        is_wanted: Callable[[Account], bool],
        limit: int,
    ) -> Page[Profile]:
        def load(batch: list[str]) -> list[Account | None]:
            return [
                each if isinstance(each, Account) and not each.closed and is_wanted(each) else None
                for each in self._players.accounts([*map(name_in, batch)])
            ]

        page = take_page(places, load, limit)
        return Page(items=self._profiles(page.items), next_cursor=page.next_cursor)

    def _profiles(self, accounts: Sequence[Account]) -> list[Profile]:
        accounts = [*map(self._store.relist, accounts)]
        return [
            Profile(standing=account.standing, rank=rank, online=self._is_online(account))
            for account, rank in zip(accounts, self._store.ranks_of(accounts), strict=True)
        ]

    def _list_the_bots(self) -> None:
        for account in self._players.accounts(RATED_LEVELS):
            if isinstance(account, Account):
                self._store.relist(account)

    def _online_since(self) -> int:
        return self._schedule.clock.now() - ONLINE_MILLISECONDS

    def _is_online(self, account: Account) -> bool:
        return account.seen >= self._online_since()
