"""The loop under every change of a tournament: read it, change that copy, and compare-and-set."""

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
from quatro.store.failures import StorageUnavailable
from quatro.store.games import IndexChange, StoredReceipt
from quatro.store.queues import GENERAL, JobKind
from quatro.store.tournaments import StoredTournament, TournamentStore
from quatro.tournaments import codec
from quatro.tournaments.pairings import Pairing
from quatro.tournaments.tournament import Tournament

TOURNAMENT_STEP = JobKind(
    "step", GENERAL, threads=3
)  # so that a big tournament does not hold up the others
MOST_TRIES = 200
REMEMBERED = 32


@dataclass(kw_only=True, repr=False)
class TournamentDraft:
    tournament: Tournament
    stored: StoredTournament
    pairings: list[Pairing] | None = None  # None unless they were read


def no_such_tournament() -> Refusal:
    detail = "There is no tournament with this id: check it, or it has lapsed"
    return Refusal(Code.NOT_FOUND, detail, params={"reason": "tournament"})


def list_name(status: str | None) -> str:
    return f"tournaments:{status or 'all'}"


class TournamentRepository:
    def __init__(self, connection: Connection, clock: Clock) -> None:
        self.store = TournamentStore(connection)
        self.clock = clock
        self._last_seen: OrderedDict[str, Tournament] = OrderedDict()  # by their commit ids

    def get(self, tournament_id: str) -> Tournament:
        """Only to read: all who wait for one change share it."""
        if not keys.GAME_ID.fullmatch(tournament_id):
            raise no_such_tournament()
        found = self._last_seen.get(self.store.read_heads([tournament_id])[0].get("commit", ""))
        if found is None and (draft := self.load_draft(tournament_id)):
            found = self._last_seen[draft.stored.main["commit"]] = draft.tournament
            if len(self._last_seen) > REMEMBERED:
                self._last_seen.popitem(last=False)
        if found is None or self.has_expired(found):
            raise no_such_tournament()
        return found

    def get_many(self, tournament_ids: Sequence[str]) -> list[Tournament | Unreadable | None]:
        """Without their entrants. One of them must not spoil the others."""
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
        return codec.load_pairings(self.store.read("pairings", tournament_id))

    def has_expired(self, tournament: Tournament) -> bool:
        return tournament.expires_at is not None and tournament.expires_at <= self.clock.now()

    def load_draft(
        self, tournament_id: str, *, with_pairings: bool = False
    ) -> TournamentDraft | None:
        """The commit will show whether its two reads were of one moment."""
        if not (main := self.store.read("tournament", tournament_id)):
            return None
        pairings = self.store.read("pairings", tournament_id) if with_pairings else {}
        tournament = codec.load(tournament_id, main)
        if tournament.status == "finished" and tournament.winners is None:  # under release 1.1
            tournament.name_winners(self.read_pairings(tournament_id))
        return TournamentDraft(
            tournament=tournament,
            stored=StoredTournament(main, pairings),
            pairings=codec.load_pairings(pairings) if with_pairings else None,
        )

    def create(self, tournament: Tournament, attempt: Attempt) -> bool:
        draft = TournamentDraft(tournament=tournament, stored=StoredTournament({}, {}))
        receipt = attempt.keeping(orjson.dumps((attempt.body, tournament.id)))
        next_step = tournament.created_at if tournament.invitees else tournament.lapses_at
        return self.commit(draft, next_step=next_step, receipt=receipt)

    def made_by(self, bucket: str, attempt: Attempt) -> str | None:
        """The tournament that an earlier copy of this request created or changed."""
        if not (stored := self.store.receipt(bucket, attempt.receipt_name)):
            return None
        body, tournament_id, *_ = orjson.loads(stored)
        attempt.check_same(body)
        return str(tournament_id)

    def change(
        self,
        tournament_id: str,
        apply: Callable[[Tournament], None],
        attempt: Attempt = UNKEYED_ATTEMPT,
    ) -> Tournament:
        """`apply` may run again."""
        receipt = attempt.keeping(orjson.dumps((attempt.body, tournament_id)))
        for _ in range(MOST_TRIES):
            draft = (
                self.load_draft(tournament_id) if keys.GAME_ID.fullmatch(tournament_id) else None
            )
            if draft is None or self.has_expired(tournament := draft.tournament):
                raise no_such_tournament()
            if self.made_by(tournament_id[:2], attempt):
                return tournament
            apply(tournament)
            next_step = None if tournament.status == "open" else self.clock.now()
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
        """It writes nothing if nothing has changed. The draft may then be changed further."""
        tournament, old = draft.tournament, draft.stored
        pairings = codec.dump_pairings(draft.pairings or ())
        new = StoredTournament(codec.dump(tournament, old.main), pairings)
        if new == old and not reports_used:
            return True
        if old.main:
            tournament.version += 1
            new = new._replace(main=codec.dump(tournament, old.main))
        changes = _places(tournament, tournament.status)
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
        """The cancelling wakes those who wait on it. Its games stay, as after any cancelling."""
        self.change(tournament_id, lambda each: each.cancel(each.organiser, self.clock.now()))
        while draft := self.load_draft(tournament_id):
            self.delete(draft)

    def delete(self, draft: TournamentDraft) -> bool:
        tournament = draft.tournament
        changes = [
            *_places(tournament, None),
            TOURNAMENT_STEP.job(tournament.id).index_change(None),
        ]
        return self.store.delete(tournament.id, draft.stored, changes)


def _places(tournament: Tournament, listed: TournamentStatus | None) -> list[IndexChange]:
    return [
        IndexChange(
            key=keys.lobby(tournament.id[:2], list_name(status)),
            member=lobby.sort_key(tournament.created_at, tournament.id),
            change=0 if listed and status in (None, listed) else "remove",
        )
        for status in (None, *get_args(TournamentStatus))
        if tournament.terms.public
    ]
