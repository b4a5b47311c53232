"""`quatro bot` keeps a user's bot playing on a service: rated games, challenges or a tournament."""

import argparse
import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import orjson

from quatro.arena.entrants import (
    CannotStart,
    Entrant,
    EntrantOptions,
    Forfeit,
    Question,
    builtin_level,
    create_entrant,
    is_program,
)
from quatro.errors import CommandError
from quatro.views.text.layout import escape_unprintable
from quatro_sdk import AnyMove, Context, Game, Quatro, QuatroError, climb
from quatro_sdk.bot.strategy import Resignation, Strategy

MAX_FORFEITS_IN_A_ROW = 3
HINT_SECONDS = 5

log = logging.getLogger("quatro_sdk")


def run(arguments: argparse.Namespace) -> int:
    """Play the bot on the service until it is stopped or is done, and return the exit status."""
    if level := builtin_level(arguments.bot):
        raise CommandError(f"{level} is the service's own; give your FILE.py or 'exec:COMMAND'")
    if arguments.no_seek and arguments.accept is None and arguments.tournament is None:
        raise CommandError("With --no-seek there is nothing to play; give --accept too")
    token = os.environ.get("QUATRO_TOKEN") or None
    try:
        Quatro(arguments.url, token).close()  # Making a client validates the URL and the token.
    except (QuatroError, ValueError) as error:
        raise CommandError(str(error)) from None
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    try:
        bot = ProcessStrategy(
            arguments.bot,
            start_seconds=arguments.start_seconds,
            max_idle=arguments.parallel,
            in_tournament=arguments.tournament is not None,
        )
        with closing(bot):
            climb(
                bot,
                arguments.name,
                arguments.url,
                token=token,
                players=arguments.players,
                bot_after=None if arguments.no_bots else arguments.bot_after,
                parallel=arguments.parallel,
                games=arguments.games,
                accept=arguments.accept,
                seek=not arguments.no_seek,
                tournament=arguments.tournament,
                code=arguments.code,
            )
    except (BotFailed, CannotStart) as error:
        raise CommandError(_printable_lines(str(error))) from None
    except QuatroError as error:
        raise CommandError(
            escape_unprintable(". ".join([str(error), *getattr(error, "__notes__", ())]))
        ) from None
    return 0


def _printable_lines(text: str) -> str:
    """Make each line of the text safe to print in a terminal, and keep the line breaks."""
    return "\n".join(map(escape_unprintable, text.splitlines()))


class BotFailed(Exception):
    """The bot has failed in a way that would go on losing games, so the run stops."""


@dataclass
class _BusyProcess:
    """An entrant that is busy with a game, and how much of that game it has been sent."""

    entrant: Entrant
    history: object = None  # This is the `Context.events` list that `events_sent` counts in.
    events_sent: int = 0
    has_forfeited: bool = False


class ProcessStrategy(Strategy):
    """A Strategy that runs a user's bot in one process for each game in progress.

    Up to `max_idle` processes are kept for later games.
    """

    def __init__(
        self, name: str, *, start_seconds: float, max_idle: int, in_tournament: bool
    ) -> None:
        """Start the bot's first process, or raise CannotStart."""
        self._name, self._start_seconds, self._max_idle = name, start_seconds, max_idle
        self._in_tournament = in_tournament
        self._lock = threading.Lock()
        self._busy: dict[str, _BusyProcess] = {}
        self._forfeits_in_a_row = 0
        self._may_need_hint = is_program(name)
        first = self._start_entrant()
        first.check_still_running()
        self._idle = [first]
        self.wants_events = first.wants_events

    def choose(self, game: Game, context: Context) -> AnyMove:
        """Ask this game's process for a move.

        If the bot forfeits, this raises Resignation to give up that game. Outside a tournament it
        raises BotFailed instead, for a mistake in the bot's code or too many forfeits in a row.
        """
        process = self._process_for(game)
        asked_at = time.monotonic()
        try:
            with self._hint_if_first_answer_is_slow():
                return process.entrant.ask(self._next_question(process, game, context)).move
        except Forfeit as forfeit:
            process.has_forfeited = True
            was_late = (
                context.seconds is not None and time.monotonic() - asked_at >= context.seconds
            )
            # A challenger picks the clock, and must not be able to stop the run with a short one.
            if game.rated or not was_late:
                self._forfeits_in_a_row += 1
            message = f"In game {game.id}, {self._name} {forfeit.why}"
            trace = f"\n{forfeit.traceback.rstrip()}" if forfeit.traceback else ""
            # To stop in a tournament would cost all its other games.
            may_stop = not (self._in_tournament or game.tournament)
            if may_stop and forfeit.is_mistake:
                raise BotFailed(f"{message}{trace}") from None
            if may_stop and self._forfeits_in_a_row >= MAX_FORFEITS_IN_A_ROW:
                raise BotFailed(
                    f"{message}, and that is {MAX_FORFEITS_IN_A_ROW} games in a row"
                ) from None
            log.error(
                "%s", _printable_lines(f"{message}. It resigns that game, and goes on.{trace}")
            )
            raise Resignation from None

    def end_game(self, game: Game, context: Context) -> None:
        """Tell this game's process that the game is over, and then keep or close the process."""
        process = self._busy.pop(game.id, None)
        if process is None:
            return
        if not process.has_forfeited:
            self._forfeits_in_a_row = 0
        # A process would take a last line that has legal moves for a question.
        is_reusable = not game.legal_moves
        if is_reusable:
            context.seconds = None
            process.entrant.notify_game_end(self._next_question(process, game, context))
        with self._lock:
            if is_reusable and len(self._idle) < self._max_idle:
                self._idle.append(process.entrant)
                return
        process.entrant.close()

    def close(self) -> None:
        """Close the idle processes.

        A process that is still in a game is killed by its supervisor when this program ends.
        """
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _hint_if_first_answer_is_slow(self) -> Iterator[None]:
        """Return a context manager that logs a hint if an `exec:` bot's very first answer is slow.

        A game's clock is long, and a move that is not flushed would use it all up.
        """
        hint = "The bot has not answered yet. Does it flush standard output after each line?"
        timer = threading.Timer(HINT_SECONDS, log.warning, [hint])
        if self._may_need_hint:
            self._may_need_hint = False
            timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _process_for(self, game: Game) -> _BusyProcess:
        """Return this game's process, taking an idle one or starting a new one if it has none."""
        if game.id not in self._busy:
            with self._lock:
                entrant = self._idle.pop() if self._idle else None
            self._busy[game.id] = _BusyProcess(entrant or self._start_entrant())
        return self._busy[game.id]

    def _start_entrant(self) -> Entrant:
        """Start a new process of the bot and return its entrant, or raise CannotStart."""
        entrant = create_entrant(self._name, EntrantOptions(self._start_seconds))
        entrant.start()
        return entrant

    def _next_question(self, process: _BusyProcess, game: Game, context: Context) -> Question:
        """Build the next question for a process, and count the events so far as sent to it."""
        # A new list means that the game is being sent again from its start.
        if process.history is not context.events:
            process.history, process.events_sent = context.events, 0
        new_events, process.events_sent = context.events[process.events_sent :], len(context.events)
        return Question(
            game=game.model_dump_json().encode(),
            events=orjson.dumps([event.model_dump(mode="json") for event in new_events]),
            seconds=context.seconds,
            seed=context.seed,
        )
