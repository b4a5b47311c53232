"""Every change to a game goes through here: read it, change a copy, and compare-and-set."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from quatro.bots.levels import Level
from quatro.errors import Code, Damaged, Refusal, Unreadable
from quatro.games import jobs, reservations, round_reasons, soundness
from quatro.games.jobs import NO_NEEDS, GameNeeds, derive_needs
from quatro.model import Game, GameHeader, codec
from quatro.model.events import LogEntry
from quatro.players.attempts import UNKEYED_ATTEMPT, Attempt, Receipt
from quatro.settings import Settings
from quatro.store import keys
from quatro.store.billing import billed_to
from quatro.store.clock import Clock
from quatro.store.connection import Connection
from quatro.store.downtime import Downtime
from quatro.store.durability import durably
from quatro.store.failures import StorageFull, StorageUnavailable
from quatro.store.games import (
    NO_STORED_GAME,
    GameStore,
    GameWrite,
    IndexChange,
    StoredGame,
    StoredReceipt,
    new_commit_id,
)
from quatro.store.packed_games import GameContents
from quatro.store.queues import JobKind
from quatro.store.quota import Quota

GameChange: TypeAlias = Callable[[Game, int], int]
"""A function that gets a game and the time, changes the game in place, and returns a seat.

The seat is the caller's, and goes in the request's receipt. The function may run more than once.
"""

MAX_ATTEMPTS = 50
CACHE_SIZE = 2048

log = logging.getLogger(__name__)


@dataclass(slots=True, repr=False)
class Snapshot:
    """A game as Redis held it at one moment.

    Many requests share a snapshot, so it is never changed.
    """

    game: Game
    stored: StoredGame
    needs: GameNeeds


@dataclass(slots=True, repr=False)
class GameDraft:
    """A private copy of a game to change, with the snapshot that it was copied from."""

    game: Game
    before: Snapshot

    @staticmethod
    def from_snapshot(before: Snapshot) -> "GameDraft":
        """Return a draft that holds its own copy of the snapshot's game."""
        return GameDraft(before.game.copy(), before)

    @property
    def stored(self) -> StoredGame:
        """Return the game's stored fields as they were read, for a commit to compare with."""
        return self.before.stored

    @property
    def changed(self) -> bool:
        """Return True if the game has a new version or a new header since it was read."""
        old = self.before.game
        return self.game.version != old.version or self.game.header is not old.header


class ChangeResult(NamedTuple):
    """The game after a request has changed it, and that request's receipt."""

    game: Game
    receipt: Receipt
    repeated: bool = False  # It is True if an earlier copy of the request made the change.


def no_such_game() -> Refusal:
    """Return the `not_found` Refusal for a game id that is unknown or has expired."""
    detail = "There is no game with this id: check it, or it has expired"
    return Refusal(Code.NOT_FOUND, detail, params={"reason": "game"})


class GameRepository:
    """Loads and commits games, and caches those in play that this process saw last."""

    def __init__(
        self,
        connection: Connection,
        clock: Clock,
        settings: Settings,
        downtime: Downtime,
        quota: Quota,
    ) -> None:
        self.store = GameStore(connection)
        self.clock = clock
        self.settings = settings
        self.downtime = downtime
        self.quota = quota
        # The cache is only a guess at what Redis holds, to save a read. The commit checks it.
        self._cache: OrderedDict[str, Snapshot] = OrderedDict()

    def get(self, game_id: str) -> Game:
        """Read a game from Redis, or raise a Refusal if it is missing or has expired.

        Do not change the game, because other requests may share it.
        """
        return self.read(game_id)[0].game

    def read(
        self, game_id: str, attempt: Attempt = UNKEYED_ATTEMPT
    ) -> tuple[Snapshot, Receipt | None]:
        """Return a snapshot of the game, and the receipt of any earlier copy of this request.

        Raises a Refusal if the game is missing or has expired.
        """
        if keys.GAME_ID.fullmatch(game_id):
            stored, receipt = self.store.read(game_id, attempt.receipt_name)
            if stored and not self.has_expired((snapshot := self.decode(game_id, stored)).game):
                return snapshot, attempt.load_receipt(
                    receipt, self.clock.now()
                ) if receipt else None
        raise no_such_game()

    def get_many(self, game_ids: Sequence[str]) -> list[Game | Unreadable | None]:
        """Load several games, in the order of their ids.

        A game that is missing or has expired is None. One that cannot be read is returned as its
        error, so that it does not spoil the work on the others.
        """
        found: list[Game | Unreadable | None] = []
        for game_id, stored in zip(game_ids, self.store.read_many(game_ids), strict=True):
            try:
                game = stored and _load_game(self.store, game_id, stored, check_soundness=True)
            except Unreadable as unreadable:
                found.append(unreadable)
            else:
                found.append(game if game and not self.has_expired(game) else None)
        return found

    def read_snapshots(
        self, game_ids: Collection[str], *, check_soundness: bool = True
    ) -> dict[str, Snapshot | Refusal]:
        """Read games in one pipeline, and return each one's snapshot or Refusal by its id."""
        found: dict[str, Snapshot | Refusal] = {}
        well_formed = [*filter(keys.GAME_ID.fullmatch, game_ids)]
        for game_id, stored in zip(well_formed, self.store.read_many(well_formed), strict=True):
            try:
                snapshot = stored and self.decode(game_id, stored, check_soundness)
            except Unreadable as unreadable:
                found[game_id] = unreadable
            else:
                if snapshot and not self.has_expired(snapshot.game):
                    found[game_id] = snapshot
        return {game_id: found.get(game_id) or no_such_game() for game_id in game_ids}

    def cached_snapshots(self, game_ids: Iterable[str]) -> dict[str, Snapshot]:
        """Return the cache's guess at each of these games that it holds, keyed by id."""
        return {each: snapshot for each in game_ids if (snapshot := self._cache.get(each))}

    def cached_header(self, game_id: str) -> GameHeader | None:
        """Return the game's header without a read, or None unless this process saw it in play.

        The header's seats can be trusted, because no seat changes hands once play has begun.
        """
        snapshot = self._cache.get(game_id)
        return snapshot.game.header if snapshot else None

    def read_log(self, game: Game, after: int = 0, limit: int | None = None) -> list[LogEntry]:
        """Return the game's log entries for the versions above `after`, at most `limit` of them."""
        until = game.version if limit is None else min(game.version, after + limit)
        return codec.load_log(self.store.read_log(game.id, after, until), after, game.header)

    def read_logs(self, wanted: Sequence[tuple[Game, int]]) -> list[list[LogEntry] | Unreadable]:
        """Return each game's log entries above a version, or the error if they are unreadable."""
        logs: list[list[LogEntry] | Unreadable] = []
        stored = self.store.read_logs([(game.id, after, game.version) for game, after in wanted])
        for (game, after), entries in zip(wanted, stored, strict=True):
            try:
                logs.append(codec.load_log(entries, after, game.header))
            except Unreadable as unreadable:
                logs.append(unreadable)
        return logs

    def confirm_finished(self, game: Game) -> None:
        """Raise StorageUnavailable unless the game's end is safe from a failover.

        Call this before showing a finished game's secrets, since a failover could put the game back
        in play.
        """
        # The job that packs a game has already confirmed its end.
        if self.store.unpacked_ids([game.id]):
            with durably():
                if not self.get(game.id).result:
                    raise StorageUnavailable("Failover", "has just lost the end of this game")

    def last_attended_times(self, waiting: Sequence[Game]) -> list[int]:
        """Return, for each waiting public game, when anyone last sat down or looked from a seat."""
        seats = max((len(game.header.seats) for game in waiting), default=0)
        seen_times = self.store.read_seen_times([game.id for game in waiting], seats)
        return [
            max(
                (
                    max(seen_at[number], seat.since)
                    for number, seat in game.header.occupied_seats
                    if not seat.bot
                ),
                default=0,
            )
            for game, seen_at in zip(waiting, seen_times, strict=True)
        ]

    def expiry_time(self, game: Game) -> int | None:
        """Return when the game expires, with outages left out, or None if it must be kept.

        A time in the future is only the earliest possible, so ask again when it comes.
        """
        expiry = jobs.expires_at(game, self.settings)
        if expiry is None or game.header.deleted:
            return expiry
        return self.downtime.postpone(expiry, since=game.updated_at)

    def has_expired(self, game: Game) -> bool:
        expiry = self.expiry_time(game)
        return expiry is not None and expiry <= self.clock.now()

    def load_draft(self, game_id: str) -> GameDraft | None:
        """Read a game and return a copy to change and commit, or None if it is not stored.

        This is for jobs, which must see expired games too.
        """
        stored, _ = self.store.read(game_id)
        return GameDraft.from_snapshot(self.decode(game_id, stored)) if stored else None

    def create(
        self, game: Game, receipt: StoredReceipt | None = None, claims: Sequence[IndexChange] = ()
    ) -> bool:
        """Store a new game, or return False if its id or one of the `claims` is already taken.

        A claim is a key that the same commit sets, and that must not exist yet. Raises StorageFull
        if no room can be set aside for the game's moves.
        """
        header = game.header
        empty = Snapshot(Game(id=game.id, header=header), NO_STORED_GAME, NO_NEEDS)
        self.quota.reserve(header.client, reservations.reserved_bytes(header.options))
        try:
            is_created = self.commit(GameDraft(game, empty), receipt=receipt, also=claims)
        except StorageFull:
            self._release_room(game)
            raise
        if not is_created:
            self._release_room(game)
        return is_created

    def pack(
        self, draft: GameDraft, contents: GameContents, changes: Sequence[IndexChange]
    ) -> bool:
        """Store a finished game in packed form, or return False if it has changed since its read.

        Its creator gets back what that saves, and the room that was set aside for its moves.
        """
        game = draft.game
        with billed_to(self.quota.substitute_payer(game.header.client)):
            is_packed = self.store.replace_with_packed(
                game.id, old=draft.stored, contents=contents, changes=changes
            )
        if is_packed and not draft.stored.packed:
            self._release_room(game)
        return is_packed

    def delete(self, draft: GameDraft) -> bool:
        """Delete a game and refund its creator. Return False if it has changed since its read."""
        game, size = draft.game, self.store.read_charged_bytes(draft.game.id)
        removals = jobs.index_removals(game)
        if not self.store.update_indexes(game.id, draft.stored, removals, delete=True):
            return False
        self.quota.refund(game.header.client, size, charged_at=game.updated_at)
        if not draft.stored.packed:
            self._release_room(game)
        return True

    def change(
        self, game_id: str, apply: GameChange, attempt: Attempt = UNKEYED_ATTEMPT
    ) -> ChangeResult:
        """Apply a function to a copy of the game and commit it, trying again after a conflict.

        `apply` may therefore run more than once, and any Refusal that it raises is passed on. If an
        earlier copy of this request has made the change, `apply` has no effect, and the result
        holds that copy's receipt.
        """
        if outcome := self._change_cached(game_id, apply, attempt):
            return outcome
        for _ in range(MAX_ATTEMPTS):
            snapshot, receipt = self.read(game_id, attempt)
            if receipt:
                return ChangeResult(snapshot.game, receipt, repeated=True)
            draft, now = GameDraft.from_snapshot(snapshot), self.clock.now()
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
        """Write a draft with its jobs, or return False if the game has changed since it was read.

        The same commit stores `receipt` and makes the index changes in `also`. It fails if the game
        already has the receipt that `unless_receipt` names. After a success the draft's game is
        shared through the cache, so do not change it further.

        The game's creator pays for the commit, whoever asked for it, and later gets the refunds.
        """
        write, after = self._prepare(draft, also, receipt, unless_receipt)
        if is_committed := self.store.commit([write])[0]:
            self._update_cache(after)
        return is_committed

    def commit_many(
        self, drafts: Sequence[GameDraft], own_bots: Collection[Level] = ()
    ) -> list[bool]:
        """Commit drafts of different games in one pipeline, and return whether each was written.

        No worker is woken for a bot of the levels in `own_bots`, so the caller must move for it.
        """
        prepared = [self._prepare(draft, own_bots=own_bots) for draft in drafts]
        results = self.store.commit([write for write, _ in prepared])
        for (_, after), is_committed in zip(prepared, results, strict=True):
            if is_committed:
                self._update_cache(after)
        return results

    def commit_job(self, draft: GameDraft, kind: JobKind, due: int | None = None) -> bool:
        """Commit what a job changed in the draft, and reschedule that job in place of its lease.

        The job next falls due at `due`, or else when the game's state needs it, which may be never.
        Returns False if the game has changed since it was read.
        """
        game = draft.game
        due = due or derive_needs(game, self.settings).due.get(kind)
        reschedule = [jobs.job_change(game, kind, due)]
        if draft.changed:
            return self.commit(draft, also=reschedule)
        return self.store.update_indexes(game.id, draft.stored, reschedule)

    def game_from_news(self, game_id: str, news: bytes) -> Game | None:
        """Rebuild a game from the cache and the pub/sub message about a move, without a read.

        Returns None unless the cache holds the state just before that move, or just after it.
        """
        cached = self._cache.get(game_id)
        stored = cached and stored_after_news(cached.stored, news)
        return self.decode(game_id, stored).game if stored else None

    def decode(self, game_id: str, stored: StoredGame, check_soundness: bool = False) -> Snapshot:
        """Return a snapshot of these stored fields, reusing the cached one if it matches."""
        snapshot = self._cache.get(game_id)
        if snapshot is None or snapshot.stored != stored:
            game = _load_game(self.store, game_id, stored, check_soundness)
            snapshot = Snapshot(game, stored, derive_needs(game, self.settings))
            self._update_cache(snapshot)
        return snapshot

    def _prepare(
        self,
        draft: GameDraft,
        also: Sequence[IndexChange] = (),
        receipt: StoredReceipt | None = None,
        unless_receipt: str = "",
        own_bots: Collection[Level] = (),
    ) -> tuple[GameWrite, Snapshot]:
        """Return the write that commits a draft, and the snapshot that it would leave."""
        game, before, old = draft.game, draft.before, draft.stored
        header_unchanged = old.roster and game.header is before.game.header
        roster, more = (
            (old.roster, old.more) if header_unchanged else codec.dump_header(game.header)
        )
        new = StoredGame(new_commit_id(), roster, more, codec.dump_play(game), game.rounds.json)
        needs = derive_needs(game, self.settings)
        write = GameWrite(
            game_id=game.id,
            old=old,
            new=new,
            entry=codec.dump_entry(game) if game.version != before.game.version else b"",
            changes=[*jobs.index_changes(game, before.needs, needs, own_bots), *also],
            receipt=receipt,
            unless_receipt=unless_receipt,
            news=_news_for_waiters(old, new),
            payer=self.quota.substitute_payer(game.header.client),
        )
        return write, Snapshot(game, new, needs)

    def _release_room(self, game: Game) -> None:
        """Give back the room that was set aside for the game's moves when it was created."""
        header = game.header
        size = reservations.reserved_bytes(header.options)
        self.quota.release(header.client, size, reserved_at=header.created_at)

    def _change_cached(
        self, game_id: str, apply: GameChange, attempt: Attempt
    ) -> ChangeResult | None:
        """Try a change on the cached copy of the game, to save a read.

        Returns None if the change was not committed for any reason. The caller must then read the
        game.
        """
        snapshot = self._cache.get(game_id)
        if snapshot is None:
            return None
        draft, now = GameDraft.from_snapshot(snapshot), self.clock.now()
        try:
            receipt = Receipt(at=now, seat=apply(draft.game, now))
        except Refusal:
            return None  # The cache may be stale, so only a fresh read may refuse a request.
        if draft.changed and self.commit(
            draft, receipt=attempt.dump_receipt(receipt), unless_receipt=attempt.receipt_name
        ):
            return ChangeResult(draft.game, receipt)
        return None

    def _update_cache(self, snapshot: Snapshot) -> None:
        """Cache the snapshot if its game is in play, and otherwise drop the game from the cache."""
        self._cache.pop(snapshot.game.id, None)
        if snapshot.game.turn is not None:
            self._cache[snapshot.game.id] = snapshot
            if len(self._cache) > CACHE_SIZE:
                self._cache.popitem(last=False)


def _news_for_waiters(old: StoredGame, new: StoredGame) -> bytes:
    """Return the message that lets a waiter see this commit without a read.

    The message is empty if anything but the `play` field has changed.
    """
    only_play_changed = (old.roster, old.more, old.rounds) == (new.roster, new.more, new.rounds)
    return b" %s %s %s" % (old.commit, new.commit, new.play) if only_play_changed else b""


def stored_after_news(stored: StoredGame, news: bytes) -> StoredGame | None:
    """Return a game's stored fields after the commit that a pub/sub message describes.

    Returns None unless `stored` is the state just before that commit, or just after it.
    """
    if len(parts := news.split(b" ", 2)) != 3:
        return None
    old_commit, new_commit, play = parts
    if stored.commit == old_commit:
        return StoredGame(new_commit, stored.roster, stored.more, play, stored.rounds)
    return stored if stored.commit == new_commit else None


def _load_game(
    store: GameStore, game_id: str, stored: StoredGame, check_soundness: bool = False
) -> Game:
    """Decode a game from its stored fields. If it is damaged, log a warning and raise Damaged."""
    try:
        game = codec.load_game(
            game_id, roster=stored.roster, more=stored.more, play=stored.play, rounds=stored.rounds
        )
        round_reasons.add_if_missing(game, store)
        if check_soundness:
            soundness.check(game)
    except Damaged:
        # This is enough of the id to find its key, and too little to serve as an invitation.
        log.warning("A stored game is damaged", extra={"facts": {"id_starts_with": game_id[:10]}})
        raise
    return game
