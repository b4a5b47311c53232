"""A game's upkeep job ends it if it lies idle, packs it at its end, and finally deletes it."""

import logging

from quatro.games import jobs
from quatro.games.jobs import SEATING, UPKEEP
from quatro.games.repository import GameDraft
from quatro.players.attempts import RECEIPT_TTL_MS
from quatro.service import Service
from quatro.store.clock import DAY_MS
from quatro.store.packed_games import PackingFailed
from quatro.store.packing import receipt_time

log = logging.getLogger(__name__)


class Upkeep:
    """Does the work of the upkeep job, which every stored game has."""

    def __init__(self, service: Service) -> None:
        self._games = service.games
        self._players = service.players
        self._matchmaker = service.matchmaker

    def run(self, draft: GameDraft) -> bool:
        """Do whatever upkeep the game needs now, and schedule the next.

        That may be to delete it, reschedule its other jobs, pack it or end it. Returns False if the
        game has changed since the draft was read.
        """
        games, game = self._games, draft.game
        now, header = games.clock.now(), game.header
        if header.rated and game.status != "waiting":
            # Seekers must not be sent to this id again once the game has expired.
            self._matchmaker.close_to_seekers(game)
        if game.status == "playing":
            return self._end_if_idle(draft, now)
        expiry = games.expiry_time(game)
        if expiry is not None and expiry <= now:
            self._players.remove_from_own_games(header.player_names, game.id)
            return games.delete(draft)
        due = expiry or now + jobs.IDLE_UPKEEP_DAYS * DAY_MS
        # A game that has lost its other jobs would otherwise never be counted, or never start.
        lost_kinds = [entry.kind for entry in jobs.due_outbox_entries(game)]
        if game.result and not lost_kinds:
            return self._pack(draft, now, next_due=due)
        if game.result:
            due = now + jobs.OUTBOX_RECHECK_MS
        elif jobs.needs_seating_job(game):
            lost_kinds.append(SEATING)
        changes = [jobs.job_change(game, kind, game.updated_at) for kind in lost_kinds]
        changes.append(jobs.job_change(game, UPKEEP, due))
        return games.store.update_indexes(game.id, draft.stored, changes)

    def _end_if_idle(self, draft: GameDraft, now: int) -> bool:
        """Abandon a game in play if no one has moved in it for `keep_days`, outages aside.

        Its players are then told, and it is kept like any finished game. Returns False on a
        conflict.
        """
        games, game = self._games, draft.game
        if not games.settings.keep_days:
            return games.commit_job(draft, UPKEEP, now + jobs.IDLE_UPKEEP_DAYS * DAY_MS)
        due = max(game.updated_at, game.deadline or 0) + int(games.settings.keep_days * DAY_MS)
        if (due := games.downtime.postpone(due, since=game.updated_at)) > now:
            return games.commit_job(draft, UPKEEP, due)
        game.abort(now)
        return games.commit_job(draft, UPKEEP)

    def _pack(self, draft: GameDraft, now: int, next_due: int) -> bool:
        """Store a finished game in packed form, without its expired receipts.

        The next upkeep is at `next_due`, or sooner if the remaining receipts expire first. Returns
        False if the game has changed since the draft was read.
        """
        store, game = self._games.store, draft.game
        contents = store.read_contents(game.id, draft.stored)
        if contents is None:
            return False
        if not draft.stored.packed:
            self._players.remove_from_own_games(game.header.player_names, game.id)
        oldest = now - RECEIPT_TTL_MS
        contents.receipts = {
            k: v for k, v in contents.receipts.items() if receipt_time(v) >= oldest
        }
        if contents.receipts:
            newest = max(map(receipt_time, contents.receipts.values()))
            next_due = min(next_due, newest + RECEIPT_TTL_MS + 1000)
        changes = [jobs.job_change(game, UPKEEP, next_due, now)]
        try:
            return self._games.pack(draft, contents, changes)
        except PackingFailed:
            log.error("A game does not pack", extra={"facts": {"id_starts_with": game.id[:10]}})
            return store.update_indexes(game.id, draft.stored, changes)
