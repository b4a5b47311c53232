"""Packing finished games: each as it ends, and by a sweep those that ended before the upgrade."""

import logging
from contextlib import suppress

from quatro.errors import Unreadable
from quatro.games import agenda, backlog, debts
from quatro.games.agenda import CHORE
from quatro.games.repository import Draft, GameRepository
from quatro.jobs.job import Kind
from quatro.jobs.lanes import SWEEPS
from quatro.jobs.schedule import Lease, Schedule
from quatro.players.attempts import RECEIPT_MILLISECONDS
from quatro.players.registry import Registry
from quatro.store import keys
from quatro.store.packed_games import PackingFailed
from quatro.store.packing import receipt_time

SWEEP = Kind("sweep", SWEEPS)

log = logging.getLogger(__name__)


class Packer:
    def __init__(self, games: GameRepository, players: Registry, schedule: Schedule) -> None:
        self._games = games
        self._players = players
        self._schedule = schedule

    def may_pack(self, draft: Draft) -> bool:
        return bool(draft.table.result) and not debts.unpaid(draft.table)

    def pack(self, draft: Draft, next_chore: int) -> bool:
        """Also drops the receipts that have lapsed. False if the game has moved on."""
        games, table = self._games, draft.table
        whole = games.store.whole(table.id, draft.stored)
        if whole is None:
            return False
        if not draft.stored.packed:
            self._players.forget_game(table.header.player_names, table.id)
        oldest = games.clock.now() - RECEIPT_MILLISECONDS
        whole.receipts = {k: v for k, v in whole.receipts.items() if receipt_time(v) >= oldest}
        if whole.receipts:
            newest = max(map(receipt_time, whole.receipts.values()))
            next_chore = min(next_chore, newest + RECEIPT_MILLISECONDS + 1000)
        changes = [agenda.job_change(table, CHORE, next_chore)]
        try:
            return games.store.replace(table.id, old=draft.stored, whole=whole, changes=changes)
        except PackingFailed:
            log.error("A game does not pack", extra={"facts": {"id_starts_with": table.id[:10]}})
            return games.store.reindex(table.id, draft.stored, changes)

    def file_sweeps(self) -> None:
        """At each start of a worker, so that no game is missed whenever it was stored."""
        due = 0
        for bucket in keys.BUCKETS:
            self._schedule.add(SWEEP.job(f"{bucket}0"), due)

    def sweep(self, lease: Lease) -> None:
        game_ids, rest = agenda.next_games(self._schedule, lease.job.subject)
        for game_id in self._games.store.not_packed(game_ids):
            with suppress(Unreadable):
                self._pack_if_finished(game_id)
            if not lease.renew():
                return
        if rest:
            self._schedule.add(SWEEP.job(rest), due=0)
        lease.finish()

    def _pack_if_finished(self, game_id: str) -> None:
        while draft := self._games.draft(game_id):
            backlog.file_debts(self._schedule, draft.table)  # once they are paid, it is packed
            if not self.may_pack(draft) or self.pack(draft, self._games.next_chore_at(draft.table)):
                return
