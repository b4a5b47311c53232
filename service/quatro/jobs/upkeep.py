"""A game's upkeep: tending it while it waits, packing it at its end, and deleting it."""

import logging

from quatro.games import jobs
from quatro.games.jobs import UPKEEP
from quatro.games.repository import Draft
from quatro.players.attempts import RECEIPT_MILLISECONDS
from quatro.service import Service
from quatro.store.clock import DAY
from quatro.store.packed_games import PackingFailed
from quatro.store.packing import receipt_time

log = logging.getLogger(__name__)


class Upkeep:
    def __init__(self, service: Service) -> None:
        self._games = service.games
        self._players = service.players
        self._matchmaker = service.matchmaker
        self._heartbeat = service.heartbeat

    def do(self, draft: Draft) -> bool:
        """False if the game has moved on."""
        games, table = self._games, draft.table
        now, header = games.clock.now(), table.header
        if header.rated and table.status == "waiting":
            return self._tend_seekers(draft, now)
        if header.rated:
            self._matchmaker.close(table)  # its id must not come round again once it has expired
        if games.has_expired(table):
            self._players.forget_game(header.player_names, table.id)
            return games.store.reindex(table.id, draft.stored, jobs.removals(table), delete=True)
        if table.result and (entries := jobs.due_entries(table)):
            # A game that has lost those jobs would otherwise never be counted, and never expire.
            filings = [jobs.job_change(table, entry.kind, table.updated_at) for entry in entries]
            reminder = jobs.job_change(table, UPKEEP, now + jobs.REMINDER_MILLISECONDS)
            return games.store.reindex(table.id, draft.stored, [*filings, reminder])
        due = jobs.expires_at(table, games.settings) or now + jobs.IDLE_DAYS * DAY
        if table.result:
            return self._pack(draft, now, next_due=due)
        if table.status == "waiting" and (header.reserved or header.options.public):
            due = min(due, self._abandoned_at(draft))
            if due <= now:
                table.abandon(now)
                return games.settle(draft, UPKEEP)
        return games.settle(draft, UPKEEP, due)

    def _tend_seekers(self, draft: Draft, now: int) -> bool:
        table = draft.table
        if self._matchmaker.drop_one_who_left(table, now):
            return self._games.settle(draft, UPKEEP)
        asked = [seat.bots_at for _, seat in table.header.taken if seat.bots_at is not None]
        if asked and min(asked) <= now:
            self._matchmaker.fill_with_bots(table, now)
            return self._games.settle(draft, UPKEEP)
        due = min([*asked, *self._matchmaker.lapses(table).values()])
        return self._games.settle(draft, UPKEEP, due)

    def _abandoned_at(self, draft: Draft) -> int:
        header, games = draft.table.header, self._games
        grace = int(games.settings.abandon_seconds * 1000)
        if header.reserved:
            due = header.created_at + jobs.offer_milliseconds(draft.table, games.settings)
        else:
            due = games.last_attended([draft.table])[0] + grace
        up_since = self._heartbeat.up_since()
        return max(due, (games.clock.now() if up_since is None else up_since) + grace)

    def _pack(self, draft: Draft, now: int, next_due: int) -> bool:
        """Also drops the receipts that have lapsed."""
        store, table = self._games.store, draft.table
        whole = store.whole(table.id, draft.stored)
        if whole is None:
            return False
        if not draft.stored.packed:
            self._players.forget_game(table.header.player_names, table.id)
        oldest = now - RECEIPT_MILLISECONDS
        whole.receipts = {k: v for k, v in whole.receipts.items() if receipt_time(v) >= oldest}
        if whole.receipts:
            newest = max(map(receipt_time, whole.receipts.values()))
            next_due = min(next_due, newest + RECEIPT_MILLISECONDS + 1000)
        changes = [jobs.job_change(table, UPKEEP, next_due)]
        try:
            return store.replace(table.id, old=draft.stored, whole=whole, changes=changes)
        except PackingFailed:
            log.error("A game does not pack", extra={"facts": {"id_starts_with": table.id[:10]}})
            return store.reindex(table.id, draft.stored, changes)
