"""A game's upkeep job tends it while it waits, packs it at its end, and finally deletes it."""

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
    """Does the work of the upkeep job, which every stored game has."""

    def __init__(self, service: Service) -> None:
        self._games = service.games
        self._players = service.players
        self._matchmaker = service.matchmaker
        self._heartbeat = service.heartbeat

    def run(self, draft: GameDraft) -> bool:
        """Do whatever upkeep the game needs now, and schedule the next.

        That may be to tend its seekers, delete it, reschedule its outbox jobs, pack it or abandon
        it. Returns False if the game has changed since the draft was read.
        """
        games, game = self._games, draft.game
        now, header = games.clock.now(), game.header
        if header.rated and game.status == "waiting":
            return self._tend_seekers(draft, now)
        if header.rated:
            # Seekers must not be sent to this id again once the game has expired.
            self._matchmaker.close_to_seekers(game)
        if games.has_expired(game):
            self._players.remove_from_own_games(header.player_names, game.id)
            return games.store.update_indexes(
                game.id, draft.stored, jobs.index_removals(game), delete=True
            )
        if game.result and (entries := jobs.due_outbox_entries(game)):
            # A game that has lost its outbox jobs would otherwise never be counted, and never
            # expire.
            outbox_jobs = [jobs.job_change(game, entry.kind, game.updated_at) for entry in entries]
            recheck = jobs.job_change(game, UPKEEP, now + jobs.OUTBOX_RECHECK_MS)
            return games.store.update_indexes(game.id, draft.stored, [*outbox_jobs, recheck])
        due = jobs.expires_at(game, games.settings) or now + jobs.IDLE_UPKEEP_DAYS * DAY_MS
        if game.result:
            return self._pack(draft, now, next_due=due)
        if game.status == "waiting" and (header.reserved or header.options.public):
            due = min(due, self._abandon_time(draft))
            if due <= now:
                game.abandon(now)
                return games.commit_job(draft, UPKEEP)
        return games.commit_job(draft, UPKEEP, due)

    def _tend_seekers(self, draft: GameDraft, now: int) -> bool:
        """Drop an absent seeker from a waiting rated game, or seat bots if it is time for them.

        If neither is due, the job is scheduled for when one could be. Returns False on a conflict.
        """
        game = draft.game
        if self._matchmaker.drop_absent_seeker(game, now):
            return self._games.commit_job(draft, UPKEEP)
        bot_times = [
            seat.bots_at for _, seat in game.header.occupied_seats if seat.bots_at is not None
        ]
        if bot_times and min(bot_times) <= now:
            self._matchmaker.fill_with_bots(game, now)
            return self._games.commit_job(draft, UPKEEP)
        due = min([*bot_times, *self._matchmaker.seeker_deadlines(game).values()])
        return self._games.commit_job(draft, UPKEEP, due)

    def _abandon_time(self, draft: GameDraft) -> int:
        """Return the time at which a waiting game is to be abandoned.

        A reserved game waits until its offer lapses, and a public one until no one has attended it
        for `abandon_seconds`. Either also gets that long after an outage.
        """
        header, games = draft.game.header, self._games
        grace_ms = int(games.settings.abandon_seconds * 1000)
        if header.reserved:
            due = header.created_at + jobs.offer_lifetime_ms(draft.game, games.settings)
        else:
            due = games.last_attended_times([draft.game])[0] + grace_ms
        up_since = self._heartbeat.up_since()
        return max(due, (games.clock.now() if up_since is None else up_since) + grace_ms)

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
        changes = [jobs.job_change(game, UPKEEP, next_due)]
        try:
            return store.replace_with_packed(
                game.id, old=draft.stored, contents=contents, changes=changes
            )
        except PackingFailed:
            log.error("A game does not pack", extra={"facts": {"id_starts_with": game.id[:10]}})
            return store.update_indexes(game.id, draft.stored, changes)
