"""A game's upkeep: abandoning it when no one comes, packing it at its end, and deleting it."""

from quatro.games import agenda, debts
from quatro.games.agenda import CHORE
from quatro.games.jobs import settle
from quatro.games.packer import Packer
from quatro.games.repository import Draft, GameRepository
from quatro.players.registry import Registry
from quatro.store.heartbeat import Heartbeat

REMINDER_MILLISECONDS = 60_000


class Chores:
    def __init__(
        self, games: GameRepository, players: Registry, heartbeat: Heartbeat, packer: Packer
    ) -> None:
        self._games = games
        self._players = players
        self._heartbeat = heartbeat
        self._packer = packer

    def do(self, draft: Draft) -> bool:
        games, table = self._games, draft.table
        now, header = games.clock.now(), table.header
        if games.has_expired(table):
            self._players.forget_game(header.player_names, table.id)
            return games.store.reindex(table.id, draft.stored, agenda.removals(table), delete=True)
        if table.match and (owed := debts.due(table)):
            # Release 1.0 may have made the commit, and it files no debt.
            filings = [agenda.job_change(table, debt.kind, table.updated_at) for debt in owed]
            reminder = agenda.job_change(table, CHORE, now + REMINDER_MILLISECONDS)
            return games.store.reindex(table.id, draft.stored, [*filings, reminder])
        due = games.next_chore_at(table)
        if self._packer.may_pack(draft):
            return self._packer.pack(draft, next_chore=due)
        if table.status == "waiting" and (header.reserved or header.options.public):
            due = min(due, self._abandoned_at(draft))
            if due <= now:
                table.abandon(now)
                return settle(games, draft, CHORE)
        return settle(games, draft, CHORE, due)

    def _abandoned_at(self, draft: Draft) -> int:
        header, games = draft.table.header, self._games
        if header.reserved:
            seen = [header.created_at]
        else:
            looked = games.store.last_seen(draft.table.id, len(header.seats))
            seen = [
                max(looked[number], seat.since) for number, seat in header.taken if not seat.bot
            ]
        up_since = self._heartbeat.up_since()
        seen.append(games.clock.now() if up_since is None else up_since)
        return max(seen) + int(games.settings.abandon_seconds * 1000)
