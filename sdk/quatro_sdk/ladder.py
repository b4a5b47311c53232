"""Leave a bot running on the ladder."""

import logging
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue

from quatro_sdk._strategy import AnyChooser, Strategy, strategy_of
from quatro_sdk._tokens import sign_in
from quatro_sdk.bot import Seat
from quatro_sdk.client import Quatro
from quatro_sdk.errors import Conflict, InvalidRequest, NotFound, QuatroError
from quatro_sdk.models import Game, Player

log = logging.getLogger("quatro_sdk")


def climb(
    choose: AnyChooser | Strategy,
    name: str,
    url: str | None = None,
    *,
    token: str | None = None,
    players: int = 2,
    bot_after: float | None = 10,
    parallel: int = 1,
    games: int | None = None,
    stop: threading.Event | None = None,
) -> Player:
    """Register `name` or reuse its saved token, resume its games, then seek and play until stopped.

    After Ctrl-C, `stop` or so many `games`, it finishes what it has begun and returns the record.
    `parallel` is the number of rated games at once, and the most calls of `choose` at once. If it
    raises, the other games are finished, and then the exception reaches the caller.
    """
    stop = stop or threading.Event()
    with Quatro(url, retries=8) as client:
        me = client.with_token(token or sign_in(client, name))
        if (record := me.me.get()).name.lower() != name.lower():
            raise QuatroError("unauthorized", f"The token is {record.name}'s, not {name}'s")
        log.info("Playing as %s, rated %.0f. Ctrl-C stops.", record.name, record.rating)
        run = _Run(
            strategy=strategy_of(choose),
            parallel=parallel,
            me=me.with_token(None, retries=math.inf),
            stop=stop,
            record=record,
        )
        with _stopping_on_signals(stop):
            try:
                run.resume()
                while not stop.is_set() and (games is None or sum(run.begun.values()) < games):
                    run.collect(wait=run.rated_now >= parallel)
                    if run.rated_now < parallel and not stop.is_set():
                        run.seek(players, bot_after)
            except Exception as error:
                run.errors.append(error)
            if unrated := [game_id for game_id in run.playing if not run.begun[game_id]]:
                log.info("Waiting for unrated games to end: %s.", ", ".join(unrated))
            while run.playing:
                run.collect(wait=True)
        if run.errors:
            raise run.errors[0]
        while run.awaits_rating():
            run.collect(wait=True)
        return run.record


def _unfinished(me: Quatro) -> Iterator[Game]:
    page = me.me.games(limit=100)
    yield from page.items
    while page.next_cursor:
        page = me.me.games(limit=100, cursor=page.next_cursor)
        yield from page.items


class _Run:
    def __init__(
        self,
        *,
        strategy: Strategy,
        parallel: int,
        me: Quatro,
        stop: threading.Event,
        record: Player,
    ) -> None:
        self.strategy, self.me, self.stop, self.record = strategy, me, stop, record
        self._turns = threading.Semaphore(parallel)
        self._rated_games, self._rating_due = record.games, 0.0
        self.playing: set[str] = set()
        self.begun: dict[str, bool] = {}  # whether each is rated
        self._has_sought = False
        self.errors: list[BaseException] = []
        self._ended: SimpleQueue[tuple[str, Game | BaseException]] = SimpleQueue()

    @property
    def rated_now(self) -> int:
        """An unrated game may have no clock, so it never keeps the bot from seeking."""
        return sum(self.begun[game_id] for game_id in self.playing)

    def resume(self, but: str = "") -> None:
        for game in _unfinished(self.me):
            # Seeking gives a waiting seat back.
            if game.status == "playing" and game.id not in (but, *self.begun):
                log.info("Resuming game %s.", game.id)
                self.begin(game)

    def seek(self, players: int, bot_after: float | None) -> None:
        game = self.me.matchmaking.seek(players=players, bot_after=bot_after).game
        if not self._has_sought:
            self._has_sought = True
            self.resume(but=game.id)  # the last run's seek may have been matched a moment ago
        while game.status == "waiting" and game.you is not None:
            if self.stop.is_set():
                try:
                    self.me.matchmaking.cancel()
                    return
                except Conflict:  # it has just started
                    pass
            try:
                update = self.me.games.events(game.id, after=game.version, wait="change", timeout=1)
            except (NotFound, InvalidRequest):  # a failover has lost the seat, so seek again
                return
            game = update.game
            self.collect(wait=False)
        if game.status == "playing" and game.you is not None:
            self.begin(game)

    def begin(self, game: Game) -> None:
        def play() -> None:
            try:
                self._ended.put((game.id, Seat(self.strategy, self.me, game, self._turns).play()))
            except BaseException as error:
                self._ended.put((game.id, error))

        if game.id not in self.begun:
            self.begun[game.id] = game.rated
            self.playing.add(game.id)
            threading.Thread(target=play, daemon=True).start()

    def awaits_rating(self) -> bool:
        """The service counts a game a moment after its end."""
        return self.record.games < self._rated_games and time.monotonic() < self._rating_due

    def collect(self, wait: bool) -> None:
        if self.awaits_rating() and (record := self.me.me.get()).games > self.record.games:
            self.record, plural = record, "s" * (record.games > 1)
            log.info("Rated %.0f after %d rated game%s.", record.rating, record.games, plural)
        try:
            game_id, ended = self._ended.get(block=wait, timeout=0.2)
        except Empty:
            return
        self.playing.remove(game_id)
        if isinstance(ended, BaseException):
            again = "A new run resumes it, if its clock has not run out"
            log.error("Game %s stopped with an error. %s.", game_id, again)
            self.errors.append(ended)
            self.stop.set()
            return
        winners = ended.result.winners if ended.result else [-1]
        outcome = "Won" if ended.you in winners else "Lost" if winners else "Drew"
        rivals = ", ".join(ascii(seat.name) for seat in ended.seats if seat.seat != ended.you)
        out = any(seat.out for seat in ended.seats if seat.seat == ended.you)
        how = ", by running out of time or leaving" if out else ""
        log.info("%s game %s against %s%s.", outcome, ended.id, rivals, how)
        if ended.rated:
            self._rated_games, self._rating_due = self._rated_games + 1, time.monotonic() + 5


@contextmanager
def _stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    def ask_to_stop(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()
        log.warning("Stopping after any game in progress. Press Ctrl-C again to stop at once.")

    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    before = [signal.signal(number, ask_to_stop) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
