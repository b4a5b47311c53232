"""Every change to a tournament goes through here: read it, change a copy, and compare-and-set."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_args

import orjson

from quatro.errors import Code, Refusal, Unreadable
from quatro.model.enums import TournamentStatus
from quatro.players.attempts import UNKEYED_ATTEMPT, Attempt
from quatro.store import keys, lobby
from quatro.store.clock import Clock
from quatro.store.connection import Connection
from quatro.store.downtime import Downtime
from quatro.store.failures import StorageUnavailable
from quatro.store.games import IndexChange, StoredReceipt
from quatro.store.queues import GENERAL, JobKind
from quatro.store.tournaments import StoredTournament, TournamentStore
from quatro.tournaments import codec
from quatro.tournaments.pairings import Pairing
from quatro.tournaments.tournament import Tournament

# It has several threads, so that a big tournament does not hold up the others.
TOURNAMENT_STEP = JobKind("step", GENERAL, threads=3)
MAX_ATTEMPTS = 200
CACHE_SIZE = 32


@dataclass(kw_only=True, repr=False)
class TournamentDraft:
    """A private copy of a tournament to change, with the stored fields that it was read from."""

    tournament: Tournament
    stored: StoredTournament
    pairings: list[Pairing] | None = None  # It is None unless the pairings were read.


def no_such_tournament() -> Refusal:
    """Return the `not_found` Refusal for a tournament id that is unknown or has expired."""
    detail = "There is no tournament with this id: check it, or it has lapsed"
    return Refusal(Code.NOT_FOUND, detail, params={"reason": "tournament"})


def lobby_list_name(status: str | None) -> str:
    """Return the name of the list of public tournaments with this status, or all for None."""
    return f"tournaments:{status or 'all'}"


class TournamentRepository:
    """Loads and commits tournaments, and caches those that this process read last."""

    def __init__(self, connection: Connection, clock: Clock, downtime: Downtime) -> None:
        self.store = TournamentStore(connection)
        self.clock = clock
        self._downtime = downtime
        self._cache: OrderedDict[str, Tournament] = OrderedDict()  # The keys are commit ids.

    def get(self, tournament_id: str) -> Tournament:
        """Return a tournament with its entrants, or raise a Refusal if it is gone or expired.

        Do not change the tournament, because all the requests that wait for one change share it.
        """
        if not keys.GAME_ID.fullmatch(tournament_id):
            raise no_such_tournament()
        found = self._cache.get(self.store.read_heads([tournament_id])[0].get("commit", ""))
        if found is None and (draft := self.load_draft(tournament_id)):
            found = self._cache[draft.stored.main["commit"]] = draft.tournament
            if len(self._cache) > CACHE_SIZE:
                self._cache.popitem(last=False)
        if found is None or self.has_expired(found):
            raise no_such_tournament()
        return found

    def get_many(self, tournament_ids: Sequence[str]) -> list[Tournament | Unreadable | None]:
        """Load several tournaments without their entrants, in the order of their ids.

        One that is missing or has expired is None. One that cannot be read is returned as its
        error, so that it does not spoil the others.
        """
        found: list[Tournament | Unreadable | None] = []
        for tournament_id, head in zip(
            tournament_ids, self.store.read_heads(tournament_ids), strict=True
        ):
            try:
                tournament = codec.load(tournament_id, head) if head else None
                found.append(
                    tournament if tournament and not self.has_expired(tournament) else None
                )
            except Unreadable as unreadable:
                found.append(unreadable)
        return found

    def read_pairings(self, tournament_id: str) -> list[Pairing]:
        """Return all of a tournament's pairings, in order of round and board."""
        return codec.load_pairings(self.store.read("pairings", tournament_id))

    def expiry_time(self, tournament: Tournament) -> int | None:
        """Return when the tournament expires, with outages left out, or None while it is played.

        A time in the future is only the earliest possible, so ask again when it comes.
        """
        if (expiry := tournament.expires_at) is None:
            return None
        is_lapse = expiry == tournament.lapses_at
        since = tournament.created_at if is_lapse else tournament.ended_at or 0
        return self._downtime.postpone(expiry, since)

    def has_expired(self, tournament: Tournament) -> bool:
        expiry = self.expiry_time(tournament)
        return expiry is not None and expiry <= self.clock.now()

    def load_draft(
        self, tournament_id: str, *, with_pairings: bool = False
    ) -> TournamentDraft | None:
        """Read a tournament and return a copy to change and commit, or None if it is not stored.

        The pairings need a second read. If the tournament changes between the two reads, the commit
        will fail.
        """
        if not (main := self.store.read("tournament", tournament_id)):
            return None
        pairings = self.store.read("pairings", tournament_id) if with_pairings else {}
        tournament = codec.load(tournament_id, main)
        # Release 1.1 did not store the winners.
        if tournament.status == "finished" and tournament.winners is None:
            tournament.decide_winners(self.read_pairings(tournament_id))
        return TournamentDraft(
            tournament=tournament,
            stored=StoredTournament(main, pairings),
            pairings=codec.load_pairings(pairings) if with_pairings else None,
        )

    def create(self, tournament: Tournament, attempt: Attempt) -> bool:
        """Store a new tournament and schedule its first step.

        Returns False if its id is taken, or if another copy of this request has created one first.
        """
        draft = TournamentDraft(tournament=tournament, stored=StoredTournament({}, {}))
        receipt = attempt.receipt_holding(orjson.dumps((attempt.body_digest, tournament.id)))
        next_step = tournament.created_at if tournament.invitees else tournament.lapses_at
        return self.commit(draft, next_step=next_step, receipt=receipt)

    def id_from_receipt(self, bucket: str, attempt: Attempt) -> str | None:
        """Return the id of the tournament that an earlier copy of this request created or changed.

        Returns None if there was no such copy, and raises a Refusal if that copy had a different
        body.
        """
        if not (stored := self.store.receipt(bucket, attempt.receipt_name)):
            return None
        body_digest, tournament_id, *_ = orjson.loads(stored)
        attempt.check_same_body(body_digest)
        return str(tournament_id)

    def change(
        self,
        tournament_id: str,
        apply: Callable[[Tournament], None],
        attempt: Attempt = UNKEYED_ATTEMPT,
    ) -> Tournament:
        """Apply a function to a copy of the tournament, commit it, and return the tournament.

        After a conflict `apply` runs again on a fresh copy. It does not run if an earlier copy of
        this request has made the change.
        """
        receipt = attempt.receipt_holding(orjson.dumps((attempt.body_digest, tournament_id)))
        for _ in range(MAX_ATTEMPTS):
            draft = (
                self.load_draft(tournament_id) if keys.GAME_ID.fullmatch(tournament_id) else None
            )
            if draft is None or self.has_expired(tournament := draft.tournament):
                raise no_such_tournament()
            if self.id_from_receipt(tournament_id[:2], attempt):
                return tournament
            apply(tournament)
            needs_step = tournament.status != "open" or tournament.untold_removals
            next_step = self.clock.now() if needs_step else None
            if self.commit(draft, next_step=next_step, receipt=receipt):
                return tournament
        raise StorageUnavailable("Contention", "is busy with this tournament")

    def commit(
        self,
        draft: TournamentDraft,
        *,
        next_step: int | None = None,
        reports_used: Sequence[str] = (),
        receipt: StoredReceipt | None = None,
    ) -> bool:
        """Write a draft, or return False if the tournament has changed since it was read.

        The same commit schedules a step at `next_step`, deletes the reports of the games in
        `reports_used`, and stores `receipt`. Nothing is written if nothing has changed. Afterwards,
        the draft may be changed and committed again.
        """
        tournament, old = draft.tournament, draft.stored
        pairings = codec.dump_pairings(draft.pairings or ())
        new = StoredTournament(codec.dump(tournament, old.main), pairings)
        if new == old and not reports_used:
            return True
        if old.main:
            tournament.version += 1
            new = new._replace(main=codec.dump(tournament, old.main))
        changes = _lobby_changes(tournament, tournament.status)
        if next_step is not None:
            changes.append(TOURNAMENT_STEP.job(tournament.id).index_change(next_step))
        stored = self.store.commit(
            tournament.id,
            old=old,
            new=new,
            changes=changes,
            reports_used=reports_used,
            receipt=receipt,
        )
        draft.stored = stored or old
        return stored is not None

    def cancel_and_delete(self, tournament_id: str) -> None:
        """Cancel a tournament, which wakes the requests that wait on it, and then delete it.

        Its games stay, as they do after any cancellation.
        """
        self.change(tournament_id, lambda each: each.cancel(each.organiser, self.clock.now()))
        while draft := self.load_draft(tournament_id):
            self.delete(draft)

    def delete(self, draft: TournamentDraft) -> bool:
        """Delete a tournament with its job and listings, or return False if it has changed."""
        tournament = draft.tournament
        changes = [
            *_lobby_changes(tournament, None),
            TOURNAMENT_STEP.job(tournament.id).index_change(None),
        ]
        return self.store.delete(tournament.id, draft.stored, changes)


def _lobby_changes(tournament: Tournament, listed_as: TournamentStatus | None) -> list[IndexChange]:
    """Return the index changes that list a public tournament under "all" and `listed_as`.

    It is removed from the other lists, or from every list if `listed_as` is None. A private
    tournament needs no changes.
    """
    return [
        IndexChange(
            key=keys.lobby(tournament.id[:2], lobby_list_name(status)),
            member=lobby.sort_key(tournament.created_at, tournament.id),
            change=0 if listed_as and status in (None, listed_as) else "remove",
        )
        for status in (None, *get_args(TournamentStatus))
        if tournament.terms.public
    ]
