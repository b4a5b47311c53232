"""The loop under every change: read the game, apply a pure function, compare-and-set."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from quatro.games import schedule
from quatro.games.schedule import Agenda
from quatro.players.credentials import ONCE, Attempt, Receipt
from quatro.refusal import Refusal
from quatro.settings import Settings
from quatro.store import keys
from quatro.store.clock import Clock
from quatro.store.games import NOTHING, GameStore, IndexChange, Record
from quatro.store.link import Link, Unavailable
from quatro.table import Header, Table, codec
from quatro.table.view import Entry

MOST_TRIES = 50
REMEMBERED = 2048


@dataclass(slots=True, repr=False)
class Draft:
    """A table to change, and what it was when it was read."""

    table: Table
    stored: Record
    header: Header | None
    version: int
    agenda: Agenda

    @property
    def changed(self) -> bool:
        return self.table.version != self.version or self.table.header is not self.header


class Outcome(NamedTuple):
    table: Table
    receipt: Receipt
    repeated: bool  # an earlier copy of the request had made the change


def no_such_game() -> Refusal:
    return Refusal("not_found", "There is no game with this id: check it, or it has expired")


class GameRepository:
    def __init__(self, link: Link, settings: Settings) -> None:
        self.settings = settings
        self.store = GameStore(link)
        self.clock = Clock(link)
        # Only a guess at what Redis holds, to save a read: the commit checks it.
        self._last_seen: OrderedDict[str, Record] = OrderedDict()

    def get(self, game_id: str) -> Table:
        return self._read(game_id, "", self.clock.now())[0]

    def find(self, game_ids: Sequence[str]) -> list[Table | None]:
        now, found = self.clock.now(), []
        for game_id, stored in zip(game_ids, self.store.read_many(game_ids), strict=True):
            table = stored and codec.load(game_id, *stored[1:])
            found.append(table if table and not self.has_expired(table, now) else None)
        return found

    def log(self, table: Table, after: int = 0) -> list[Entry]:
        return codec.load_log(self.store.log(table.id, after, table.version), after)

    def has_expired(self, table: Table, now: int) -> bool:
        expiry = schedule.expires_at(table, self.settings)
        return expiry is not None and expiry <= now

    def draft(self, game_id: str) -> Draft | None:
        """For jobs, which must see expired games too."""
        stored = self.store.read(game_id)[0]
        return stored and self._draft(codec.load(game_id, *stored[1:]), stored)

    def create(
        self, table: Table, receipt: tuple[str, bytes] | None = None, *more: IndexChange
    ) -> bool:
        """False if the id, or a claim among `more`, is taken."""
        return self.commit(Draft(table, NOTHING, None, 0, Agenda()), receipt, more)

    def change(
        self, game_id: str, apply: Callable[[Table, int], int], attempt: Attempt = ONCE
    ) -> Outcome:
        """`apply` gets the table and the time, and returns the caller's seat. It may run again."""
        now = self.clock.now()
        if outcome := self._change_unread(game_id, apply, attempt, now):
            return outcome
        for _ in range(MOST_TRIES):
            table, stored, found = self._read(game_id, attempt.name, now)
            if receipt := attempt.load(found, now):
                return Outcome(table, receipt, True)
            draft = self._draft(table, stored)
            receipt = Receipt(now, apply(table, now))
            if not draft.changed or self.commit(draft, attempt.dump(receipt)):
                return Outcome(table, receipt, False)
            now = self.clock.now()
        raise Unavailable("Contention", "is busy with this game")

    def commit(
        self,
        draft: Draft,
        receipt: tuple[str, bytes] | None = None,
        more: Sequence[IndexChange] = (),
        unless_receipt: str = "",
    ) -> bool:
        table, old = draft.table, draft.stored
        header = old.header if table.header is draft.header else codec.dump_header(table.header)
        changes = schedule.changes(table, draft.agenda, schedule.agenda(table, self.settings))
        new = self.store.commit(
            table.id,
            old,
            (header, codec.dump_play(table), table.rounds),
            codec.dump_entry(table) if table.version != draft.version else b"",
            [*changes, *more],
            receipt,
            unless_receipt,
        )
        if new:
            self._remember(table, new)
        return new is not None

    def _change_unread(
        self, game_id: str, apply: Callable[[Table, int], int], attempt: Attempt, now: int
    ) -> Outcome | None:
        stored = self._last_seen.pop(game_id, None)
        if stored is None:
            return None
        draft = self._draft(codec.load(game_id, *stored[1:]), stored)
        if self.has_expired(draft.table, now):
            return None
        try:
            receipt = Receipt(now, apply(draft.table, now))
        except Refusal:
            return None  # only Redis's own state may refuse a request
        if draft.changed and self.commit(draft, attempt.dump(receipt), (), attempt.name):
            return Outcome(draft.table, receipt, False)
        return None

    def _read(self, game_id: str, receipt: str, now: int) -> tuple[Table, Record, bytes | None]:
        if keys.GAME_ID.fullmatch(game_id):
            stored, found = self.store.read(game_id, receipt)
            if stored:
                table = codec.load(game_id, stored.header, stored.play, stored.rounds)
                if not self.has_expired(table, now):
                    self._remember(table, stored)
                    return table, stored, found
        raise no_such_game()

    def _draft(self, table: Table, stored: Record) -> Draft:
        agenda = schedule.agenda(table, self.settings)
        return Draft(table, stored, table.header, table.version, agenda)

    def _remember(self, table: Table, stored: Record) -> None:
        if table.turn is not None:
            self._last_seen[table.id] = stored
            if len(self._last_seen) > REMEMBERED:
                self._last_seen.popitem(last=False)
