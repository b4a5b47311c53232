"""The loop under every change: read the game, change that copy, and compare-and-set."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from quatro.errors import Code, Damaged, Refusal, Unreadable
from quatro.games import jobs, soundness
from quatro.games.jobs import NO_NEEDS, Needs, needs_of
from quatro.model import Header, Table, codec
from quatro.model.events import Entry
from quatro.players.attempts import ONCE, Attempt, Receipt
from quatro.settings import Settings
from quatro.store import keys
from quatro.store.clock import Clock
from quatro.store.connection import Connection
from quatro.store.durability import durably
from quatro.store.failures import Unavailable
from quatro.store.games import (
    NOTHING,
    GameStore,
    IndexChange,
    StoredGame,
    StoredReceipt,
    new_commit_id,
)
from quatro.store.queues import Kind

Change: TypeAlias = Callable[[Table, int], int]
"""Gets a table to change in place, and the time. Returns the caller's seat. It may run again."""

MOST_TRIES = 50
REMEMBERED = 2048

log = logging.getLogger(__name__)


@dataclass(slots=True, repr=False)
class Snapshot:
    """A game as Redis held it at one moment. Many requests share it, so it is never changed."""

    table: Table
    stored: StoredGame
    needs: Needs


@dataclass(slots=True, repr=False)
class Draft:
    """A table to change, and what it was when it was read."""

    table: Table
    before: Snapshot

    @staticmethod
    def of(before: Snapshot) -> "Draft":
        return Draft(before.table.copy(), before)

    @property
    def stored(self) -> StoredGame:
        return self.before.stored

    @property
    def changed(self) -> bool:
        old = self.before.table
        return self.table.version != old.version or self.table.header is not old.header


class Outcome(NamedTuple):
    table: Table
    receipt: Receipt
    repeated: bool = False  # an earlier copy of the request had made the change


def no_such_game() -> Refusal:
    detail = "There is no game with this id: check it, or it has expired"
    return Refusal(Code.NOT_FOUND, detail, params={"reason": "game"})


class GameRepository:
    def __init__(self, connection: Connection, clock: Clock, settings: Settings) -> None:
        self.store = GameStore(connection)
        self.clock = clock
        self.settings = settings
        # Only a guess at what Redis holds, to save a read: the commit checks it.
        self._last_seen: OrderedDict[str, Snapshot] = OrderedDict()

    def get(self, game_id: str) -> Table:
        """Only to read: it may be shared."""
        return self.read(game_id)[0].table

    def read(self, game_id: str, attempt: Attempt = ONCE) -> tuple[Snapshot, Receipt | None]:
        """The game, and the receipt of an earlier copy of this request."""
        if keys.GAME_ID.fullmatch(game_id):
            stored, receipt = self.store.read(game_id, attempt.name)
            if stored and not self.has_expired((snapshot := self._decode(game_id, stored)).table):
                return snapshot, attempt.load(receipt, self.clock.now()) if receipt else None
        raise no_such_game()

    def find(self, game_ids: Sequence[str]) -> list[Table | Unreadable | None]:
        """For work on many games, which one of them must not spoil."""
        found: list[Table | Unreadable | None] = []
        for game_id, stored in zip(game_ids, self.store.read_many(game_ids), strict=True):
            try:
                table = _load(game_id, stored, thoroughly=True) if stored else None
            except Unreadable as unreadable:
                found.append(unreadable)
            else:
                found.append(table if table and not self.has_expired(table) else None)
        return found

    def known_seats(self, game_id: str) -> Header | None:
        """With no read, if this process saw the game in play: then no seat changes hands."""
        snapshot = self._last_seen.get(game_id)
        return snapshot.table.header if snapshot else None

    def log(self, table: Table, after: int = 0, most: int | None = None) -> list[Entry]:
        until = table.version if most is None else min(table.version, after + most)
        return codec.load_log(self.store.log(table.id, after, until), after, table.header)

    def confirm_end(self, table: Table) -> None:
        """Before a finished game's secrets are shown: a failover must not put it back in play."""
        if self.store.not_packed([table.id]):  # the job that packs it has confirmed as much
            with durably():
                if not self.get(table.id).result:
                    raise Unavailable("Failover", "has just lost the end of this game")

    def last_attended(self, waiting: Sequence[Table]) -> list[int]:
        """When anyone last sat down in each of these public games, or looked from their seat."""
        seats = max((len(table.header.seats) for table in waiting), default=0)
        looks = self.store.last_seen([table.id for table in waiting], seats)
        return [
            max((max(at[n], seat.since) for n, seat in t.header.taken if not seat.bot), default=0)
            for t, at in zip(waiting, looks, strict=True)
        ]

    def has_expired(self, table: Table) -> bool:
        expiry = jobs.expires_at(table, self.settings)
        return expiry is not None and expiry <= self.clock.now()

    def draft(self, game_id: str) -> Draft | None:
        """For jobs, which must see expired games too."""
        stored, _ = self.store.read(game_id)
        return Draft.of(self._decode(game_id, stored)) if stored else None

    def create(
        self, table: Table, receipt: StoredReceipt | None = None, claims: Sequence[IndexChange] = ()
    ) -> bool:
        """False if the id, or one of the claims, is taken."""
        nothing = Snapshot(Table(id=table.id, header=table.header), NOTHING, NO_NEEDS)
        return self.commit(Draft(table, nothing), receipt=receipt, also=claims)

    def change(self, game_id: str, apply: Change, attempt: Attempt = ONCE) -> Outcome:
        if outcome := self._change_unread(game_id, apply, attempt):
            return outcome
        for _ in range(MOST_TRIES):
            snapshot, receipt = self.read(game_id, attempt)
            if receipt:
                return Outcome(snapshot.table, receipt, repeated=True)
            draft, now = Draft.of(snapshot), self.clock.now()
            receipt = Receipt(at=now, seat=apply(draft.table, now))
            if not draft.changed or self.commit(draft, receipt=attempt.dump(receipt)):
                return Outcome(draft.table, receipt)
        raise Unavailable("Contention", "is busy with this game")

    def commit(
        self,
        draft: Draft,
        *,
        receipt: StoredReceipt | None = None,
        also: Sequence[IndexChange] = (),
        unless_receipt: str = "",
    ) -> bool:
        """After it succeeds, the draft's table is shared too."""
        table, before, old = draft.table, draft.before, draft.stored
        unchanged = old.roster and table.header is before.table.header
        roster, more = (old.roster, old.more) if unchanged else codec.dump_header(table.header)
        new = StoredGame(
            commit=new_commit_id(),
            roster=roster,
            more=more,
            play=codec.dump_play(table),
            rounds=table.rounds.json,
        )
        needs = needs_of(table, self.settings)
        landed = self.store.commit(
            table.id,
            old=old,
            new=new,
            entry=codec.dump_entry(table) if table.version != before.table.version else b"",
            changes=[*jobs.changes(table, before.needs, needs), *also],
            receipt=receipt,
            unless_receipt=unless_receipt,
            news=self._news(old, new),
        )
        if landed:
            self._remember(Snapshot(table, new, needs))
        return landed

    def settle(self, draft: Draft, kind: Kind, due: int | None = None) -> bool:
        """Commit what a job changed, and replace its lease. False if the game has moved on."""
        table = draft.table
        due = due or needs_of(table, self.settings).due.get(kind)
        next_time = [jobs.job_change(table, kind, due)]
        if draft.changed:
            return self.commit(draft, also=next_time)
        return self.store.reindex(table.id, draft.stored, next_time)

    def after_news(self, game_id: str, news: bytes) -> Table | None:
        """The game as a wake-up tells it, if this process has the version before, or that one."""
        known = self._last_seen.get(game_id)
        if known is None or len(told := news.split(b" ", 2)) != 3:
            return None
        before, after, play = told
        if known.stored.commit == before:
            known = self._decode(game_id, known.stored._replace(commit=after, play=play))
        return known.table if known.stored.commit == after else None

    def _news(self, old: StoredGame, new: StoredGame) -> bytes:
        """What a waiter needs to see a move with no read."""
        only_play = (old.roster, old.more, old.rounds) == (new.roster, new.more, new.rounds)
        if only_play:
            return b" %s %s %s" % (old.commit, new.commit, new.play)
        return b""

    def _change_unread(self, game_id: str, apply: Change, attempt: Attempt) -> Outcome | None:
        snapshot = self._last_seen.get(game_id)
        if snapshot is None:
            return None
        draft, now = Draft.of(snapshot), self.clock.now()
        if self.has_expired(draft.table):
            return None
        try:
            receipt = Receipt(at=now, seat=apply(draft.table, now))
        except Refusal:
            return None  # only Redis's own state may refuse a request
        if draft.changed and self.commit(
            draft, receipt=attempt.dump(receipt), unless_receipt=attempt.name
        ):
            return Outcome(draft.table, receipt)
        return None

    def _decode(self, game_id: str, stored: StoredGame) -> Snapshot:
        snapshot = self._last_seen.get(game_id)
        if snapshot is None or snapshot.stored != stored:
            table = _load(game_id, stored)
            snapshot = Snapshot(table, stored, needs_of(table, self.settings))
            self._remember(snapshot)
        return snapshot

    def _remember(self, snapshot: Snapshot) -> None:
        self._last_seen.pop(snapshot.table.id, None)
        if snapshot.table.turn is not None:
            self._last_seen[snapshot.table.id] = snapshot
            if len(self._last_seen) > REMEMBERED:
                self._last_seen.popitem(last=False)


def _load(game_id: str, stored: StoredGame, thoroughly: bool = False) -> Table:
    try:
        table = codec.load(
            game_id, roster=stored.roster, more=stored.more, play=stored.play, rounds=stored.rounds
        )
        if thoroughly:
            soundness.check(table)
    except Damaged:
        # Enough of the id to find its key, and too little to be an invitation.
        log.warning("A stored game is damaged", extra={"facts": {"id_starts_with": game_id[:10]}})
        raise
    return table
