"""A game's upkeep: tending it while it waits, packing it at its end, and deleting it."""

import logging

from quatro.games import jobs
from quatro.games.jobs import UPKEEP
from quatro.games.repository import GameDraft
from quatro.players.attempts import RECEIPT_TTL_MS
from quatro.service import Service
from quatro.store.clock import DAY_MS
from quatro.store.packed_games import PackingFailed
from quatro.store.packing import receipt_time

log = logging.getLogger(__name__)


class Upkeep:
    def __init__(self, service: Service) -> None:
        self._games = service.games
        self._players = service.players
        self._matchmaker = service.matchmaker
        self._heartbeat = service.heartbeat

    def do(self, draft: GameDraft) -> bool:
        """False if the game has moved on."""
        games, game = self._games, draft.game
        now, header = games.clock.now(), game.header
        if header.rated and game.status == "waiting":
            return self._tend_seekers(draft, now)
        if header.rated:
            self._matchmaker.close(game)  # its id must not come round again once it has expired
        if games.has_expired(game):
            self._players.forget_game(header.player_names, game.id)
            return games.store.update_indexes(
                game.id, draft.stored, jobs.removals(game), delete=True
            )
        if game.result and (entries := jobs.due_entries(game)):
            # A game that has lost those jobs would otherwise never be counted, and never expire.
            filings = [jobs.job_change(game, entry.kind, game.updated_at) for entry in entries]
            reminder = jobs.job_change(game, UPKEEP, now + jobs.REMINDER_MILLISECONDS)
            return games.store.update_indexes(game.id, draft.stored, [*filings, reminder])
        due = jobs.expires_at(game, games.settings) or now + jobs.IDLE_DAYS * DAY_MS
        if game.result:
            return self._pack(draft, now, next_due=due)
        if game.status == "waiting" and (header.reserved or header.options.public):
            due = min(due, self._abandoned_at(draft))
            if due <= now:
                game.abandon(now)
                return games.settle(draft, UPKEEP)
        return games.settle(draft, UPKEEP, due)

    def _tend_seekers(self, draft: GameDraft, now: int) -> bool:
        game = draft.game
        if self._matchmaker.drop_one_who_left(game, now):
            return self._games.settle(draft, UPKEEP)
        asked = [seat.bots_at for _, seat in game.header.occupied_seats if seat.bots_at is not None]
        if asked and min(asked) <= now:
            self._matchmaker.fill_with_bots(game, now)
            return self._games.settle(draft, UPKEEP)
        due = min([*asked, *self._matchmaker.lapses(game).values()])
        return self._games.settle(draft, UPKEEP, due)

    def _abandoned_at(self, draft: GameDraft) -> int:
        header, games = draft.game.header, self._games
        grace = int(games.settings.abandon_seconds * 1000)
        if header.reserved:
            due = header.created_at + jobs.offer_milliseconds(draft.game, games.settings)
        else:
            due = games.last_attended([draft.game])[0] + grace
        up_since = self._heartbeat.up_since()
        return max(due, (games.clock.now() if up_since is None else up_since) + grace)

    def _pack(self, draft: GameDraft, now: int, next_due: int) -> bool:
        """Also drops the receipts that have lapsed."""
        store, game = self._games.store, draft.game
        whole = store.read_contents(game.id, draft.stored)
        if whole is None:
            return False
        if not draft.stored.packed:
            self._players.forget_game(game.header.player_names, game.id)
        oldest = now - RECEIPT_TTL_MS
        whole.receipts = {k: v for k, v in whole.receipts.items() if receipt_time(v) >= oldest}
        if whole.receipts:
            newest = max(map(receipt_time, whole.receipts.values()))
            next_due = min(next_due, newest + RECEIPT_TTL_MS + 1000)
        changes = [jobs.job_change(game, UPKEEP, next_due)]
        try:
            return store.replace_with_packed(
                game.id, old=draft.stored, contents=whole, changes=changes
            )
        except PackingFailed:
            log.error("A game does not pack", extra={"facts": {"id_starts_with": game.id[:10]}})
            return store.update_indexes(game.id, draft.stored, changes)
