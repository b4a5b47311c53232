"""Keeps copies of the games that batch requests list, so that an unchanged game costs no read.

A copy follows its game's pub/sub channel. A move's message brings the copy up to date, and any
other message, or a doubt that one was missed, has the game read again.
"""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TypeAlias

from quatro.errors import Refusal
from quatro.games.repository import GameRepository, Snapshot, stored_after_news
from quatro.model import Game
from quatro.store import keys
from quatro.store.echo import Echo
from quatro.store.games import StoredGame
from quatro.store.listener import Listener

FoundGames: TypeAlias = dict[str, Game | Refusal]
"""Games by their ids. One that is missing or unreadable has its Refusal."""

MAX_UNUSED_SECONDS = 20  # A copy that no request has listed for this long is dropped.
MAX_COPIES = 20_000  # Past this many, those that no request is waiting on are dropped sooner.


class _Copy:
    """One game as this process last knew it, and the requests that wait for it to change."""

    __slots__ = ("lock", "messages", "read_at", "snapshot", "stored", "used_at", "wakes")

    def __init__(self, lock: threading.Lock) -> None:
        self.lock = lock
        self.stored: StoredGame | None = None  # It is None if the game must be read.
        self.snapshot: Snapshot | None = None  # This is decoded only when someone looks.
        self.messages = 0
        self.read_at = self.used_at = 0.0
        self.wakes: set[Callable[[], None]] = set()

    def on_message(self, message: bytes | None) -> None:
        """Apply a message from the game's channel, and wake the waiting requests."""
        news = (message or b"").partition(b" ")[2]
        with self.lock:
            self.messages += 1
            self.stored = self.stored and stored_after_news(self.stored, news)
        for wake in tuple(self.wakes):
            wake()


class GameMirror:
    """One web worker's copies of games."""

    def __init__(self, games: GameRepository, listener: Listener, echo: Echo) -> None:
        self._games = games
        self._listener = listener
        self._echo = echo
        self._copies: dict[str, _Copy] = {}
        self._lock = threading.Lock()
        self._is_sweep_planned = False

    def look(self, game_ids: Collection[str]) -> FoundGames:
        """Return these games, each at least as new as it was when this was called."""
        if not self._copies.keys().isdisjoint(game_ids) and not self._echo.catch_up():
            return self._read(game_ids)
        return self.glance(game_ids)

    def glance(self, game_ids: Iterable[str]) -> FoundGames:
        """Return these games as far as their messages have arrived, reading only those in doubt."""
        now, found, unknown = monotonic(), FoundGames(), []
        # A message can be lost with no sign of it, so even a quiet game is read now and then.
        trusted_since = now - self._games.settings.heartbeat_seconds
        for game_id in game_ids:
            copy = self._copies.get(game_id)
            if copy is None or (stored := copy.stored) is None or copy.read_at < trusted_since:
                unknown.append(game_id)
                continue
            if (snapshot := copy.snapshot) is None or snapshot.stored.commit != stored.commit:
                snapshot = copy.snapshot = self._games.decode(game_id, stored)
            found[game_id], copy.used_at = snapshot.game, now
        return found | self._read(unknown) if unknown else found

    def follow(self, game_ids: Iterable[str]) -> None:
        """Start to keep copies of these games, which must exist, unless that is already done."""
        if not (new_ids := [each for each in game_ids if each not in self._copies]):
            return
        self._echo.subscribe()
        for game_id in new_ids:
            with self._lock:
                copy = self._copies.setdefault(game_id, _Copy(self._lock))
                copy.used_at = monotonic()
            self._listener.add(keys.game_channel(game_id), copy.on_message)
        if len(self._copies) > MAX_COPIES:
            self._drop_unused(for_seconds=1)
        self._plan_sweep()

    @contextmanager
    def waking(self, game_ids: Collection[str], wake: Callable[[], None]) -> Iterator[None]:
        """Call `wake` whenever one of these games may have changed, until the block ends."""
        self.follow(game_ids)
        copies = [copy for game_id in game_ids if (copy := self._copies.get(game_id))]
        for copy in copies:
            copy.wakes.add(wake)
        try:
            yield
        finally:
            for copy in copies:
                copy.wakes.discard(wake)

    def _read(self, game_ids: Collection[str]) -> FoundGames:
        """Read games from Redis in one pipeline, and bring any copies of them up to date."""
        copies = {
            each: (copy, copy.messages) for each in game_ids if (copy := self._copies.get(each))
        }
        snapshots, now = self._games.read_snapshots(game_ids), monotonic()
        for game_id, (copy, messages_before) in copies.items():
            snapshot = snapshots[game_id]
            with self._lock:
                # A message that came during the read may be newer than what was read.
                if isinstance(snapshot, Snapshot) and copy.messages == messages_before:
                    copy.stored, copy.snapshot, copy.read_at = snapshot.stored, snapshot, now
                else:
                    copy.stored = None
                copy.used_at = now
        return {
            game_id: each.game if isinstance(each, Snapshot) else each
            for game_id, each in snapshots.items()
        }

    def _plan_sweep(self) -> None:
        """Have the unused copies dropped in a while, unless that is planned or there are none."""

        def sweep() -> None:
            self._drop_unused(for_seconds=MAX_UNUSED_SECONDS)
            self._is_sweep_planned = False
            self._plan_sweep()

        if self._copies and not self._is_sweep_planned:
            self._is_sweep_planned = True
            timer = threading.Timer(MAX_UNUSED_SECONDS / 4, sweep)
            timer.daemon = True
            timer.start()

    def _drop_unused(self, for_seconds: float) -> None:
        """Drop the copies that no request waits on, and none has listed for this long."""
        used_by = monotonic() - for_seconds
        with self._lock:
            for game_id, copy in list(self._copies.items()):
                if copy.used_at < used_by and not copy.wakes:
                    del self._copies[game_id]
                    self._listener.remove(keys.game_channel(game_id), copy.on_message)
