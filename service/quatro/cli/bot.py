"""`quatro bot`: leave a bot on the ladder."""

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
    entrant_named,
    is_program,
    level_named,
)
from quatro.errors import CommandError
from quatro.views.text.layout import escape_unprintable
from quatro_sdk import AnyMove, Context, Game, Quatro, QuatroError, climb
from quatro_sdk.bot.strategy import Resignation, Strategy

MOST_FORFEITS_IN_A_ROW = 3
HINT_SECONDS = 5

log = logging.getLogger("quatro_sdk")


def run(arguments: argparse.Namespace) -> int:
    if level := level_named(arguments.bot):
        raise CommandError(f"{level} is the service's own; give your FILE.py or 'exec:COMMAND'")
    if arguments.no_seek and arguments.accept is None and arguments.tournament is None:
        raise CommandError("With --no-seek there is nothing to play; give --accept too")
    token = os.environ.get("QUATRO_TOKEN") or None
    try:
        Quatro(arguments.url, token).close()
    except (QuatroError, ValueError) as error:
        raise CommandError(str(error)) from None
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    try:
        bot = Processes(
            arguments.bot,
            start_seconds=arguments.start_seconds,
            most_idle=arguments.parallel,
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
    return "\n".join(map(escape_unprintable, text.splitlines()))


class BotFailed(Exception):
    """It would go on losing, so the run stops."""


@dataclass
class _Process:
    """A process of the bot, while it has a game."""

    entrant: Entrant
    history: object = None  # the list of events that it is being told
    told: int = 0
    has_forfeited: bool = False


class Processes(Strategy):
    """Runs the bot in one process for each game that is being played."""

    def __init__(
        self, name: str, *, start_seconds: float, most_idle: int, in_tournament: bool
    ) -> None:
        """Raises CannotStart."""
        self._name, self._start_seconds, self._most_idle = name, start_seconds, most_idle
        self._in_tournament = in_tournament
        self._lock = threading.Lock()
        self._busy: dict[str, _Process] = {}
        self._forfeits_in_a_row = 0
        self._may_need_hint = is_program(name)
        first = self._start()
        first.confirm()
        self._idle = [first]
        self.wants_events = first.wants_events

    def choose(self, game: Game, context: Context) -> AnyMove:
        process = self._process_for(game)
        asked_at = time.monotonic()
        try:
            with self._hinting_at_first():
                return process.entrant.ask(self._question(process, game, context)).move
        except Forfeit as forfeit:
            process.has_forfeited = True
            was_late = (
                context.seconds is not None and time.monotonic() - asked_at >= context.seconds
            )
            # A challenger picks the clock, and must not be able to stop the run with a short one.
            if game.rated or not was_late:
                self._forfeits_in_a_row += 1
            story = f"In game {game.id}, {self._name} {forfeit.why}"
            trace = f"\n{forfeit.traceback.rstrip()}" if forfeit.traceback else ""
            # To stop in a tournament would cost all its other games.
            may_stop = not (self._in_tournament or game.tournament)
            if may_stop and forfeit.mistake:
                raise BotFailed(f"{story}{trace}") from None
            if may_stop and self._forfeits_in_a_row >= MOST_FORFEITS_IN_A_ROW:
                raise BotFailed(
                    f"{story}, and that is {MOST_FORFEITS_IN_A_ROW} games in a row"
                ) from None
            log.error("%s", _printable_lines(f"{story}. It resigns that game, and goes on.{trace}"))
            raise Resignation from None

    def end_game(self, game: Game, context: Context) -> None:
        process = self._busy.pop(game.id, None)
        if process is None:
            return
        if not process.has_forfeited:
            self._forfeits_in_a_row = 0
        is_reusable = not game.legal_moves  # or it would take the last line for a question
        if is_reusable:
            context.seconds = None
            process.entrant.tell_end(self._question(process, game, context))
        with self._lock:
            if is_reusable and len(self._idle) < self._most_idle:
                self._idle.append(process.entrant)
                return
        process.entrant.close()

    def close(self) -> None:
        """Any that is in a game is ended by its keeper, when this process ends."""
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _hinting_at_first(self) -> Iterator[None]:
        """A game's clock is long, and a move that is not flushed would use it all up."""
        hint = "The bot has not answered yet. Does it flush standard output after each line?"
        timer = threading.Timer(HINT_SECONDS, log.warning, [hint])
        if self._may_need_hint:
            self._may_need_hint = False
            timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _process_for(self, game: Game) -> _Process:
        if game.id not in self._busy:
            with self._lock:
                entrant = self._idle.pop() if self._idle else None
            self._busy[game.id] = _Process(entrant or self._start())
        return self._busy[game.id]

    def _start(self) -> Entrant:
        entrant = entrant_named(self._name, EntrantOptions(self._start_seconds))
        entrant.start()
        return entrant

    def _question(self, process: _Process, game: Game, context: Context) -> Question:
        if process.history is not context.events:  # the game is being told again from its start
            process.history, process.told = context.events, 0
        news, process.told = context.events[process.told :], len(context.events)
        return Question(
            game=game.model_dump_json().encode(),
            events=orjson.dumps([event.model_dump(mode="json") for event in news]),
            seconds=context.seconds,
            seed=context.seed,
        )
