"""Keeps a bot playing: the loop that finds it games, and the shutdown that finishes them."""

import logging
import math
import signal
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from quatro_sdk.bot.challenges import AcceptPolicy, ChallengeResponder
from quatro_sdk.bot.games import ActiveGames, RatingTracker
from quatro_sdk.bot.matchmaking import Seeker
from quatro_sdk.bot.notices import NoticeFollower, NoticesMissed
from quatro_sdk.bot.strategy import AnyChooser, Strategy, as_strategy
from quatro_sdk.bot.tokens import authenticate
from quatro_sdk.bot.tournament import TournamentEntry
from quatro_sdk.client import Quatro, paginate
from quatro_sdk.errors import Unauthorized
from quatro_sdk.models import Notice, Player

TICK_SECONDS = 0.2  # The main loop notices `stop` within this time.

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
    options = ClimbOptions(
        seeks=seek and tournament is None,
        players=players,
        bot_after=bot_after,
        parallel=parallel,
        games=games,
        policy=None if accept is None else AcceptPolicy(accept),
        tournament=tournament,
    )
    if not options.seeks and not options.follows_notices:
        raise ValueError("With seek=False there is nothing to play; give `accept` too")
    if games and not options.seeks:
        log.warning("Only rated games count towards the %d, and this run seeks none.", games)
    stop = stop or threading.Event()
    with Quatro(url, retries=8) as client:
        me, player = authenticate(client, name, token=token, code=code)
        run = ClimbSession(
            me.with_token(None, retries=math.inf), player, as_strategy(choose), options, stop
        )
        try:
            with _stop_on_signals(stop):
                log.info("Playing as %s, rated %.0f. Ctrl-C stops.", player.name, player.rating)
                return run.play()
        except Unauthorized as refusal:
            refusal.add_note(
                f"{player.name}'s token was replaced during the run, or the account was closed. "
                "Start again with the new token in QUATRO_TOKEN, or as `token=`."
            )
            raise


@contextmanager
def _stop_on_signals(stop: threading.Event) -> Iterator[None]:
    """Return a context manager in which SIGINT or SIGTERM sets `stop`.

    A signal that comes when `stop` is already set raises KeyboardInterrupt. Outside the main
    thread, this does nothing.
    """

    def ask_to_stop(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()
        log.warning("Stopping after any game in progress. Press Ctrl-C again to stop at once.")

    in_main = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    previous_handlers = [signal.signal(number, ask_to_stop) for number in signals]
    try:
        yield
    finally:
        for number, handler in zip(signals, previous_handlers, strict=True):
            signal.signal(number, handler)


@dataclass(frozen=True, kw_only=True)
class ClimbOptions:
    """The arguments of `climb` that decide which games a bot plays."""

    seeks: bool
    players: int
    bot_after: float | None
    parallel: int
    games: int | None
    policy: AcceptPolicy | None
    tournament: str | None

    @property
    def follows_notices(self) -> bool:
        """Whether the bot follows its notices, and so plays every game that starts for it."""
        return self.policy is not None or self.tournament is not None


class ClimbSession:
    """The state and the main loop of one call of `climb`."""

    def __init__(
        self,
        me: Quatro,
        player: Player,
        strategy: Strategy,
        options: ClimbOptions,
        stop: threading.Event,
    ) -> None:
        self._me, self._options, self._stop = me, options, stop
        self._wake = threading.Event()
        self._errors: list[BaseException] = []
        self._has_sought = False
        self._name = player.name
        self._entry: TournamentEntry | None = None
        self._rating = RatingTracker(me, player)
        self._active = ActiveGames(
            me,
            strategy,
            self._rating,
            options.parallel,
            self._wake,
            in_tournament=options.tournament is not None,
        )
        self._seeker = Seeker(me, self._active, options.players, options.bot_after)
        self._challenges = (
            ChallengeResponder(me, self._active, options.policy, options.parallel)
            if options.policy
            else None
        )
        # The follower starts before any list is read, so that no change falls between the two.
        self._notices = NoticeFollower(me, self._wake) if options.follows_notices else None

    def play(self) -> Player:
        """Find and play games until the run is over, and return the player with its final rating.

        The games in progress are finished before the first error, if any, is raised.
        """
        try:
            self._call_deferring_errors(self._find_games)
        finally:
            if self._notices:
                self._notices.close()
        self._wind_down()
        if self._errors:
            raise self._errors[0]
        while self._rating.is_pending:
            self._sleep()
            self._rating.poll()
        return self._rating.player

    def _find_games(self) -> None:
        """Run the main loop, which resumes, seeks and accepts games until the run should end."""
        if self._options.tournament is not None:
            self._entry = TournamentEntry(self._me, self._name, self._options.tournament)
        self._sync_with_service()
        while not self._is_over():
            self._handle_notices()
            if self._challenges:
                self._challenges.answer_all()
            if self._seeker.is_waiting:
                self._seeker.wait_for_match()
            elif self._should_seek():
                self._seek()
            else:
                self._sleep()
            self._collect_finished()
            self._rating.poll()

    def _wind_down(self) -> None:
        """Cancel any seek and unstarted challenges, and wait for the games in progress to end."""
        if self._entry and not self._entry.is_over:
            log.warning("The tournament goes on. Start again soon, because two no-shows withdraw.")
        self._call_deferring_errors(self._seeker.withdraw)
        if self._challenges:
            self._call_deferring_errors(self._challenges.withdraw)
        if unrated := [game.id for game in self._active.games.values() if not game.rated]:
            log.info("Waiting for unrated games to end: %s.", ", ".join(unrated))
        while self._active.games:
            self._sleep()
            self._collect_finished()
            self._call_deferring_errors(self._rating.poll)

    def _is_over(self) -> bool:
        """Return True if the bot was stopped, its tournament has ended, or its games are done."""
        if self._stop.is_set() or (self._entry and self._entry.is_over):
            return True
        # A bot that follows notices goes on doing so until its last rated game has ended.
        return self._has_started_enough() and not (self._notices and self._active.rated_in_progress)

    def _has_started_enough(self) -> bool:
        """Return True if the bot has started as many rated games as it was asked to play."""
        return self._options.games is not None and self._active.rated_started >= self._options.games

    def _should_seek(self) -> bool:
        """Return True if the bot should seek another rated game at this moment.

        An unrated game may have no clock, so it never keeps the bot from seeking.
        """
        has_room = self._active.rated_in_progress < self._options.parallel
        is_wanted = self._options.seeks and has_room and not self._has_started_enough()
        return is_wanted and self._seeker.may_seek

    def _seek(self) -> None:
        """Seek a rated game, and after the first seek look again for games that have started."""
        self._seeker.seek()
        if not self._has_sought:
            self._has_sought = True
            # The last run's seek may have been matched a moment ago, and so may this one.
            self._sync_with_service(is_resuming=False)

    def _sync_with_service(self, *, is_resuming: bool = True) -> None:
        """Fetch the player's unfinished games, and start playing any that are new.

        The challenges and the tournament are refreshed too. With `is_resuming`, each game that this
        starts is logged as resumed.
        """
        # The list is reversed to put the oldest first.
        unfinished = list(paginate(self._me.me.games))[::-1]
        for game in unfinished:
            if self._active.start(game) and is_resuming:
                log.info("Resuming game %s.", game.id)
        if self._challenges:
            self._challenges.reset(unfinished)
        if self._entry:
            self._entry.refresh()

    def _handle_notices(self) -> None:
        """Handle the notices that have arrived, and fetch the state afresh if some were missed."""
        for item in self._notices.drain() if self._notices else ():
            if isinstance(item, NoticesMissed):
                self._sync_with_service()
            else:
                self._handle_notice(item)

    def _handle_notice(self, notice: Notice) -> None:
        """Act on a notice: play a game that has started, or update the challenges or tournament."""
        is_an_end = notice.type in ("game_finished", "tournament_finished", "tournament_removed")
        if self._entry and is_an_end and notice.tournament == self._entry.id:
            self._entry.refresh()
        if notice.game is None:
            return
        if notice.type == "game_started" and self._active.fetch_and_start(notice.game):
            log.info("Playing game %s.", notice.game)
        if self._challenges:
            match notice.type:
                case "invited":
                    self._challenges.on_invited()
                case "game_started":
                    self._challenges.on_game_started(notice.game)
                case "invitation_ended":
                    self._challenges.on_invitation_ended(notice.game)

    def _sleep(self) -> None:
        """Sleep until a game ends or a notice arrives, for one tick at most."""
        self._wake.wait(TICK_SECONDS)
        self._wake.clear()

    def _collect_finished(self) -> None:
        """Collect the games that have ended, and stop the run if any of them failed."""
        if errors := self._active.collect_finished():
            self._errors += errors
            self._stop.set()

    def _call_deferring_errors(self, step: Callable[[], None]) -> None:
        """Call `step`, and save any exception to be raised after the games in progress end."""
        try:
            step()
        except Exception as error:
            self._errors.append(error)
