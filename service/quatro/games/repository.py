"""The loop under every change: read the game, change that copy, and compare-and-set."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from quatro import logs
from quatro.games import agenda
from quatro.games.agenda import NOTHING_TO_DO, Agenda, agenda_of
from quatro.players.attempts import ONCE, Attempt, Receipt
from quatro.refusal import Code, Damaged, Refusal, Unreadable
from quatro.settings import Settings
from quatro.store import keys
from quatro.store.clock import Clock
from quatro.store.games import NOTHING, GameStore, IndexChange, StoredGame, StoredReceipt
from quatro.store.link import Link, Unavailable
from quatro.table import Header, Table, codec, soundness
from quatro.table.events import Entry

Change: TypeAlias = Callable[[Table, int], int]
"""Gets a table to change in place, and the time. Returns the caller's seat. It may run again."""

MOST_TRIES = 50
REMEMBERED = 2048


@dataclass(slots=True, kw_only=True, repr=False)
class Draft:
    """A table to change, and what it was when it was read."""

    table: Table
    stored: StoredGame = NOTHING
    header: Header | None = None
    version: int = 0
    agenda: Agenda = NOTHING_TO_DO

    @property
    def changed(self) -> bool:
        return self.table.version != self.version or self.table.header is not self.header


class Outcome(NamedTuple):
    table: Table
    receipt: Receipt
    repeated: bool = False  # an earlier copy of the request had made the change


class Found(NamedTuple):
    table: Table
    stored: StoredGame
    receipt: bytes | None


def no_such_game() -> Refusal:
    return Refusal(Code.NOT_FOUND, "There is no game with this id: check it, or it has expired")


class GameRepository:
    def __init__(self, link: Link, clock: Clock, settings: Settings) -> None:
        self.store = GameStore(link)
        self.clock = clock
        self.settings = settings
        # Only a guess at what Redis holds, to save a read: the commit checks it.
        self._last_seen: OrderedDict[str, StoredGame] = OrderedDict()

    def get(self, game_id: str) -> Table:
        return self.read(game_id).table

    def read(self, game_id: str, attempt: Attempt = ONCE) -> Found:
        if keys.GAME_ID.fullmatch(game_id):
            stored, receipt = self.store.read(game_id, attempt.name)
            if stored:
                table = _load(game_id, stored)
                if not self.has_expired(table):
                    self._remember(table, stored)
                    return Found(table=table, stored=stored, receipt=receipt)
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
        stored = self._last_seen.get(game_id)
        return codec.load_header(stored.roster, stored.more) if stored else None

    def log(self, table: Table, after: int = 0) -> list[Entry]:
        return codec.load_log(self.store.log(table.id, after, table.version), after)

    def has_expired(self, table: Table) -> bool:
        expiry = agenda.expires_at(table, self.settings)
        return expiry is not None and expiry <= self.clock.now()

    def draft(self, game_id: str) -> Draft | None:
        """For jobs, which must see expired games too."""
        stored, _ = self.store.read(game_id)
        return self._draft(_load(game_id, stored), stored) if stored else None

    def create(
        self, table: Table, receipt: StoredReceipt | None = None, claims: Sequence[IndexChange] = ()
    ) -> bool:
        """False if the id, or one of the claims, is taken."""
        return self.commit(Draft(table=table), receipt=receipt, also=claims)

    def change(self, game_id: str, apply: Change, attempt: Attempt = ONCE) -> Outcome:
        if outcome := self._change_unread(game_id, apply, attempt):
            return outcome
        for _ in range(MOST_TRIES):
            now = self.clock.now()
            found = self.read(game_id, attempt)
            if receipt := attempt.load(found.receipt, now):
                return Outcome(found.table, receipt, repeated=True)
            draft = self._draft(found.table, found.stored)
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
        table, old = draft.table, draft.stored
        unchanged = table.header is draft.header
        roster, more = (old.roster, old.more) if unchanged else codec.dump_header(table.header)
        play, rounds = codec.dump_play(table), table.rounds.json
        new = self.store.commit(
            table.id,
            old=old,
            new=StoredGame(roster=roster, more=more, play=play, rounds=rounds),
            entry=codec.dump_entry(table) if table.version != draft.version else b"",
            changes=[*agenda.changes(table, draft.agenda, agenda_of(table, self.settings)), *also],
            receipt=receipt,
            unless_receipt=unless_receipt,
        )
        if new:
            self._remember(table, new)
        return new is not None

    def _change_unread(self, game_id: str, apply: Change, attempt: Attempt) -> Outcome | None:
        stored = self._last_seen.pop(game_id, None)
        if stored is None:
            return None
        draft, now = self._draft(_load(game_id, stored), stored), self.clock.now()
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

    def _draft(self, table: Table, stored: StoredGame) -> Draft:
        return Draft(
            table=table,
            stored=stored,
            header=table.header,
            version=table.version,
            agenda=agenda_of(table, self.settings),
        )

    def _remember(self, table: Table, stored: StoredGame) -> None:
        if table.turn is not None:
            self._last_seen[table.id] = stored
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
        logs.write("warning", "A stored game is damaged", id_starts_with=game_id[:10])
        raise
    return table
