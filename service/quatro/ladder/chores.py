"""The ladder's share of a game's chores: tending its seekers."""

from quatro.games.agenda import CHORE
from quatro.games.chores import Chores
from quatro.games.jobs import settle
from quatro.games.repository import Draft
from quatro.ladder.matchmaking import Matchmaker, fill_with_bots


class LadderChores:
    def __init__(self, matchmaker: Matchmaker, others: Chores) -> None:
        self._matchmaker = matchmaker
        self._games = matchmaker.games
        self._others = others

    def do(self, draft: Draft) -> bool:
        table = draft.table
        if table.header.rated and table.status == "waiting":
            return self._tend_seekers(draft)
        if table.header.rated:
            self._matchmaker.close(table)  # its id must not come round again once it has expired
        return self._others.do(draft)

    def _tend_seekers(self, draft: Draft) -> bool:
        table, now = draft.table, self._games.clock.now()
        if self._matchmaker.drop_one_who_left(table, now):
            return settle(self._games, draft, CHORE)
        asked = [seat.bots_at for _, seat in table.header.taken if seat.bots_at is not None]
        if asked and min(asked) <= now:
            fill_with_bots(table, now)
            return settle(self._games, draft, CHORE)
        due = min([*asked, *self._matchmaker.lapses(table).values()])
        return settle(self._games, draft, CHORE, due)
