"""Leaves a bot running: the loop that finds it games, and the winding down."""

import logging
import math
import signal
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from quatro_sdk.bot.challenges import AcceptPolicy, Invitations
from quatro_sdk.bot.games import ActiveGames, Rating
from quatro_sdk.bot.matchmaking import Seeker
from quatro_sdk.bot.notices import NoticeFollower, NoticesMissed
from quatro_sdk.bot.strategy import AnyChooser, Strategy, strategy_of
from quatro_sdk.bot.tokens import as_player
from quatro_sdk.bot.tournament import Entry
from quatro_sdk.client import Quatro, paginate
from quatro_sdk.errors import Unauthorized
from quatro_sdk.models import Notice, Player

TICK_SECONDS = 0.2  # how soon `stop` is noticed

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
    accept: str | Collection[str] | None = None,
    seek: bool = True,
    code: str | None = None,
    tournament: str | None = None,
) -> Player:
    """Register `name` or reuse its saved token, resume its games, then seek and play until stopped.

    After Ctrl-C, `stop` or so many rated `games`, it finishes what it has begun and returns the
    record. `parallel` is the number of rated games at once, and the most calls of `choose` at once.
    If it raises, the other games are finished, and then the exception reaches the caller.

    With `accept`, which is "all" or some names, it takes their challenges and plays every game that
    starts for its player. With `seek=False` it does only that. `code` is for a ladder that asks for
    one to register, and is $QUATRO_REGISTRATION_CODE by default.

    With the id of a `tournament`, it enters that, seeks nothing, plays every game that starts for
    its player, and returns when the tournament ends. An exception or an illegal move is then
    logged, and costs only that game.
    """
    plan = ClimbOptions(
        seeks=seek and tournament is None,
        players=players,
        bot_after=bot_after,
        parallel=parallel,
        games=games,
        policy=None if accept is None else AcceptPolicy(accept),
        tournament=tournament,
    )
    if not plan.seeks and not plan.follows_notices:
        raise ValueError("With seek=False there is nothing to play; give `accept` too")
    if games and not plan.seeks:
        log.warning("Only rated games count towards the %d, and this run seeks none.", games)
    stop = stop or threading.Event()
    with Quatro(url, retries=8) as client:
        me, player = as_player(client, name, token=token, code=code)
        run = Run(me.with_token(None, retries=math.inf), player, strategy_of(choose), plan, stop)
        try:
            with _stopping_on_signals(stop):
                log.info("Playing as %s, rated %.0f. Ctrl-C stops.", player.name, player.rating)
                return run.play()
        except Unauthorized as refusal:
            refusal.add_note(
                f"{player.name}'s token was replaced during the run, or the account was closed. "
                "Start again with the new token in QUATRO_TOKEN, or as `token=`."
            )
            raise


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


@dataclass(frozen=True, kw_only=True)
class ClimbOptions:
    seeks: bool
    players: int
    bot_after: float | None
    parallel: int
    games: int | None
    policy: AcceptPolicy | None
    tournament: str | None

    @property
    def follows_notices(self) -> bool:
        """And so plays every game that starts for its player."""
        return self.policy is not None or self.tournament is not None


class Run:
    def __init__(
        self,
        me: Quatro,
        player: Player,
        strategy: Strategy,
        plan: ClimbOptions,
        stop: threading.Event,
    ) -> None:
        self._me, self._plan, self._stop = me, plan, stop
        self._wake = threading.Event()
        self._errors: list[BaseException] = []
        self._has_sought = False
        self._name = player.name
        self._entry: Entry | None = None
        self._rating = Rating(me, player)
        self._active = ActiveGames(
            me,
            strategy,
            self._rating,
            plan.parallel,
            self._wake,
            in_tournament=plan.tournament is not None,
        )
        self._seeker = Seeker(me, self._active, plan.players, plan.bot_after)
        self._invitations = (
            Invitations(me, self._active, plan.policy, plan.parallel) if plan.policy else None
        )
        # Opened before any list is read, so that nothing falls between the two.
        self._inbox = NoticeFollower(me, self._wake) if plan.follows_notices else None

    def play(self) -> Player:
        try:
            self._keeping_errors(self._find_games)
        finally:
            if self._inbox:
                self._inbox.close()
        self._wind_down()
        if self._errors:
            raise self._errors[0]
        while self._rating.is_awaited:
            self._rest()
            self._rating.check()
        return self._rating.player

    def _find_games(self) -> None:
        if self._plan.tournament is not None:
            self._entry = Entry(self._me, self._name, self._plan.tournament)
        self._read_lists()
        while not self._is_over():
            self._read_notices()
            if self._invitations:
                self._invitations.answer()
            if self._seeker.is_waiting:
                self._seeker.wait()
            elif self._wants_a_seek():
                self._seek()
            else:
                self._rest()
            self._collect()
            self._rating.check()

    def _wind_down(self) -> None:
        if self._entry and not self._entry.is_over:
            log.warning("The tournament goes on. Start again soon, because two no-shows withdraw.")
        self._keeping_errors(self._seeker.withdraw)
        if self._invitations:
            self._keeping_errors(self._invitations.withdraw)
        if unrated := [game.id for game in self._active.games.values() if not game.rated]:
            log.info("Waiting for unrated games to end: %s.", ", ".join(unrated))
        while self._active.games:
            self._rest()
            self._collect()
            self._keeping_errors(self._rating.check)

    def _is_over(self) -> bool:
        if self._stop.is_set() or (self._entry and self._entry.is_over):
            return True
        # An inbox is heeded for as long as the last rated game lasts.
        return self._has_begun_enough() and not (self._inbox and self._active.rated_now)

    def _has_begun_enough(self) -> bool:
        return self._plan.games is not None and self._active.rated_begun >= self._plan.games

    def _wants_a_seek(self) -> bool:
        """An unrated game may have no clock, so it never keeps the bot from seeking."""
        has_room = self._active.rated_now < self._plan.parallel
        is_wanted = self._plan.seeks and has_room and not self._has_begun_enough()
        return is_wanted and self._seeker.may_seek

    def _seek(self) -> None:
        self._seeker.seek()
        if not self._has_sought:
            self._has_sought = True
            # The last run's seek may have been matched a moment ago, and so may this one.
            self._read_lists(is_resuming=False)

    def _read_lists(self, *, is_resuming: bool = True) -> None:
        unfinished = list(paginate(self._me.me.games))[::-1]  # oldest first
        for game in unfinished:
            if self._active.begin(game) and is_resuming:
                log.info("Resuming game %s.", game.id)
        if self._invitations:
            self._invitations.start_afresh(unfinished)
        if self._entry:
            self._entry.look()

    def _read_notices(self) -> None:
        for news in self._inbox.drain() if self._inbox else ():
            if isinstance(news, NoticesMissed):
                self._read_lists()
            else:
                self._heed(news)

    def _heed(self, notice: Notice) -> None:
        is_an_end = notice.type in ("game_finished", "tournament_finished")
        if self._entry and is_an_end and notice.tournament == self._entry.id:
            self._entry.look()
        if notice.game is None:
            return
        if notice.type == "game_started" and self._active.fetch_and_begin(notice.game):
            log.info("Playing game %s.", notice.game)
        if self._invitations:
            match notice.type:
                case "invited":
                    self._invitations.note_new()
                case "game_started":
                    self._invitations.note_start(notice.game)
                case "invitation_ended":
                    self._invitations.note_end(notice.game)

    def _rest(self) -> None:
        self._wake.wait(TICK_SECONDS)
        self._wake.clear()

    def _collect(self) -> None:
        if errors := self._active.collect():
            self._errors += errors
            self._stop.set()

    def _keeping_errors(self, step: Callable[[], None]) -> None:
        """The games in progress are finished before an error is raised."""
        try:
            step()
        except Exception as error:
            self._errors.append(error)
