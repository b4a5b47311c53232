"""The loop under every change: read the game, change that copy, and compare-and-set."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from quatro.errors import Code, Damaged, Refusal, Unreadable
from quatro.games import jobs, soundness
from quatro.games.jobs import NO_NEEDS, Needs, needs_of
from quatro.model import Game, GameHeader, codec
from quatro.model.events import LogEntry
from quatro.players.attempts import UNKEYED_ATTEMPT, Attempt, Receipt
from quatro.settings import Settings
from quatro.store import keys
from quatro.store.clock import Clock
from quatro.store.connection import Connection
from quatro.store.durability import durably
from quatro.store.failures import StorageUnavailable
from quatro.store.games import (
    NO_STORED_GAME,
    GameStore,
    IndexChange,
    StoredGame,
    StoredReceipt,
    new_commit_id,
)
from quatro.store.queues import JobKind

Change: TypeAlias = Callable[[Game, int], int]
"""Gets a game to change in place, and the time. Returns the caller's seat. It may run again."""

MOST_TRIES = 50
REMEMBERED = 2048

log = logging.getLogger(__name__)


@dataclass(slots=True, repr=False)
class Snapshot:
    """A game as Redis held it at one moment. Many requests share it, so it is never changed."""

    game: Game
    stored: StoredGame
    needs: Needs


@dataclass(slots=True, repr=False)
class GameDraft:
    """A game to change, and what it was when it was read."""

    game: Game
    before: Snapshot

    @staticmethod
    def of(before: Snapshot) -> "GameDraft":
        return GameDraft(before.game.copy(), before)

    @property
    def stored(self) -> StoredGame:
        return self.before.stored

    @property
    def changed(self) -> bool:
        old = self.before.game
        return self.game.version != old.version or self.game.header is not old.header


class ChangeResult(NamedTuple):
    game: Game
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

    def get(self, game_id: str) -> Game:
        """Only to read: it may be shared."""
        return self.read(game_id)[0].game

    def read(
        self, game_id: str, attempt: Attempt = UNKEYED_ATTEMPT
    ) -> tuple[Snapshot, Receipt | None]:
        """The game, and the receipt of an earlier copy of this request."""
        if keys.GAME_ID.fullmatch(game_id):
            stored, receipt = self.store.read(game_id, attempt.receipt_name)
            if stored and not self.has_expired((snapshot := self._decode(game_id, stored)).game):
                return snapshot, attempt.load_receipt(
                    receipt, self.clock.now()
                ) if receipt else None
        raise no_such_game()

    def get_many(self, game_ids: Sequence[str]) -> list[Game | Unreadable | None]:
        """For work on many games, which one of them must not spoil."""
        found: list[Game | Unreadable | None] = []
        for game_id, stored in zip(game_ids, self.store.read_many(game_ids), strict=True):
            try:
                game = _load(game_id, stored, thoroughly=True) if stored else None
            except Unreadable as unreadable:
                found.append(unreadable)
            else:
                found.append(game if game and not self.has_expired(game) else None)
        return found

    def known_seats(self, game_id: str) -> GameHeader | None:
        """With no read, if this process saw the game in play: then no seat changes hands."""
        snapshot = self._last_seen.get(game_id)
        return snapshot.game.header if snapshot else None

    def read_log(self, game: Game, after: int = 0, limit: int | None = None) -> list[LogEntry]:
        until = game.version if limit is None else min(game.version, after + limit)
        return codec.load_log(self.store.read_log(game.id, after, until), after, game.header)

    def confirm_finished(self, game: Game) -> None:
        """Before a finished game's secrets are shown: a failover must not put it back in play."""
        if self.store.unpacked_ids([game.id]):  # the job that packs it has confirmed as much
            with durably():
                if not self.get(game.id).result:
                    raise StorageUnavailable("Failover", "has just lost the end of this game")

    def last_attended(self, waiting: Sequence[Game]) -> list[int]:
        """When anyone last sat down in each of these public games, or looked from their seat."""
        seats = max((len(game.header.seats) for game in waiting), default=0)
        looks = self.store.read_seen_times([game.id for game in waiting], seats)
        return [
            max(
                (max(at[n], seat.since) for n, seat in t.header.occupied_seats if not seat.bot),
                default=0,
            )
            for t, at in zip(waiting, looks, strict=True)
        ]

    def has_expired(self, game: Game) -> bool:
        expiry = jobs.expires_at(game, self.settings)
        return expiry is not None and expiry <= self.clock.now()

    def load_draft(self, game_id: str) -> GameDraft | None:
        """For jobs, which must see expired games too."""
        stored, _ = self.store.read(game_id)
        return GameDraft.of(self._decode(game_id, stored)) if stored else None

    def create(
        self, game: Game, receipt: StoredReceipt | None = None, claims: Sequence[IndexChange] = ()
    ) -> bool:
        """False if the id, or one of the claims, is taken."""
        nothing = Snapshot(Game(id=game.id, header=game.header), NO_STORED_GAME, NO_NEEDS)
        return self.commit(GameDraft(game, nothing), receipt=receipt, also=claims)

    def change(
        self, game_id: str, apply: Change, attempt: Attempt = UNKEYED_ATTEMPT
    ) -> ChangeResult:
        if outcome := self._change_unread(game_id, apply, attempt):
            return outcome
        for _ in range(MOST_TRIES):
            snapshot, receipt = self.read(game_id, attempt)
            if receipt:
                return ChangeResult(snapshot.game, receipt, repeated=True)
            draft, now = GameDraft.of(snapshot), self.clock.now()
            receipt = Receipt(at=now, seat=apply(draft.game, now))
            if not draft.changed or self.commit(draft, receipt=attempt.dump_receipt(receipt)):
                return ChangeResult(draft.game, receipt)
        raise StorageUnavailable("Contention", "is busy with this game")

    def commit(
        self,
        draft: GameDraft,
        *,
        receipt: StoredReceipt | None = None,
        also: Sequence[IndexChange] = (),
        unless_receipt: str = "",
    ) -> bool:
        """After it succeeds, the draft's game is shared too."""
        game, before, old = draft.game, draft.before, draft.stored
        unchanged = old.roster and game.header is before.game.header
        roster, more = (old.roster, old.more) if unchanged else codec.dump_header(game.header)
        new = StoredGame(
            commit=new_commit_id(),
            roster=roster,
            more=more,
            play=codec.dump_play(game),
            rounds=game.rounds.json,
        )
        needs = needs_of(game, self.settings)
        landed = self.store.commit(
            game.id,
            old=old,
            new=new,
            entry=codec.dump_entry(game) if game.version != before.game.version else b"",
            changes=[*jobs.changes(game, before.needs, needs), *also],
            receipt=receipt,
            unless_receipt=unless_receipt,
            news=self._news(old, new),
        )
        if landed:
            self._remember(Snapshot(game, new, needs))
        return landed

    def settle(self, draft: GameDraft, kind: JobKind, due: int | None = None) -> bool:
        """Commit what a job changed, and replace its lease. False if the game has moved on."""
        game = draft.game
        due = due or needs_of(game, self.settings).due.get(kind)
        next_time = [jobs.job_change(game, kind, due)]
        if draft.changed:
            return self.commit(draft, also=next_time)
        return self.store.update_indexes(game.id, draft.stored, next_time)

    def game_from_news(self, game_id: str, news: bytes) -> Game | None:
        """The game as a wake-up tells it, if this process has the version before, or that one."""
        known = self._last_seen.get(game_id)
        if known is None or len(told := news.split(b" ", 2)) != 3:
            return None
        before, after, play = told
        if known.stored.commit == before:
            known = self._decode(game_id, known.stored._replace(commit=after, play=play))
        return known.game if known.stored.commit == after else None

    def _news(self, old: StoredGame, new: StoredGame) -> bytes:
        """What a waiter needs to see a move with no read."""
        only_play = (old.roster, old.more, old.rounds) == (new.roster, new.more, new.rounds)
        if only_play:
            return b" %s %s %s" % (old.commit, new.commit, new.play)
        return b""

    def _change_unread(self, game_id: str, apply: Change, attempt: Attempt) -> ChangeResult | None:
        snapshot = self._last_seen.get(game_id)
        if snapshot is None:
            return None
        draft, now = GameDraft.of(snapshot), self.clock.now()
        if self.has_expired(draft.game):
            return None
        try:
            receipt = Receipt(at=now, seat=apply(draft.game, now))
        except Refusal:
            return None  # only Redis's own state may refuse a request
        if draft.changed and self.commit(
            draft, receipt=attempt.dump_receipt(receipt), unless_receipt=attempt.receipt_name
        ):
            return ChangeResult(draft.game, receipt)
        return None

    def _decode(self, game_id: str, stored: StoredGame) -> Snapshot:
        snapshot = self._last_seen.get(game_id)
        if snapshot is None or snapshot.stored != stored:
            game = _load(game_id, stored)
            snapshot = Snapshot(game, stored, needs_of(game, self.settings))
            self._remember(snapshot)
        return snapshot

    def _remember(self, snapshot: Snapshot) -> None:
        self._last_seen.pop(snapshot.game.id, None)
        if snapshot.game.turn is not None:
            self._last_seen[snapshot.game.id] = snapshot
            if len(self._last_seen) > REMEMBERED:
                self._last_seen.popitem(last=False)


def _load(game_id: str, stored: StoredGame, thoroughly: bool = False) -> Game:
    try:
        game = codec.load_game(
            game_id, roster=stored.roster, more=stored.more, play=stored.play, rounds=stored.rounds
        )
        if thoroughly:
            soundness.check(game)
    except Damaged:
        # Enough of the id to find its key, and too little to be an invitation.
        log.warning("A stored game is damaged", extra={"facts": {"id_starts_with": game_id[:10]}})
        raise
    return game
