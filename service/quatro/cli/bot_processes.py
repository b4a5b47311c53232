"""The processes of `quatro bot`: one for each game that is being played."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import orjson

from quatro.arena.entrants import Entrant, Forfeit, Question, Terms, entrant_named, is_program
from quatro.views.text.layout import printable
from quatro_sdk import AnyMove, Context, Game
from quatro_sdk._strategy import Resignation, Strategy

MOST_FORFEITS_IN_A_ROW = 3
HINT_SECONDS = 5

log = logging.getLogger("quatro_sdk")


class BotFailed(Exception):
    """It would go on losing, so the run stops."""


@dataclass
class _Sitting:
    entrant: Entrant
    history: object = None  # the list of events that it is being told
    told: int = 0
    has_forfeited: bool = False


class Processes(Strategy):
    def __init__(self, name: str, *, start_seconds: float, most_idle: int) -> None:
        """Raises CannotStart."""
        self._name, self._start_seconds, self._most_idle = name, start_seconds, most_idle
        self._lock = threading.Lock()
        self._sittings: dict[str, _Sitting] = {}
        self._forfeits_in_a_row = 0
        self._may_need_hint = is_program(name)
        first = self._start()
        first.confirm()
        self._idle = [first]
        self.wants_events = first.wants_events

    def choose(self, game: Game, context: Context) -> AnyMove:
        sitting = self._sitting_for(game)
        asked_at = time.monotonic()
        try:
            with self._hinting_at_first():
                return sitting.entrant.ask(self._question(sitting, game, context)).move
        except Forfeit as forfeit:
            sitting.has_forfeited = True
            was_late = (
                context.seconds is not None and time.monotonic() - asked_at >= context.seconds
            )
            # A challenger picks the clock, and must not be able to stop the run with a short one.
            if game.rated or not was_late:
                self._forfeits_in_a_row += 1
            story = f"In game {game.id}, {self._name} {forfeit.why}"
            if forfeit.mistake:
                raise BotFailed(f"{story}\n{forfeit.traceback or ''}".rstrip()) from None
            if self._forfeits_in_a_row >= MOST_FORFEITS_IN_A_ROW:
                raise BotFailed(
                    f"{story}, and that is {MOST_FORFEITS_IN_A_ROW} games in a row"
                ) from None
            log.error("%s. It resigns that game, and is started again.", printable(story))
            raise Resignation from None

    def part(self, game: Game, context: Context) -> None:
        sitting = self._sittings.pop(game.id, None)
        if sitting is None:
            return
        if not sitting.has_forfeited:
            self._forfeits_in_a_row = 0
        is_reusable = not game.legal_moves  # or it would take the last line for a question
        if is_reusable:
            context.seconds = None
            sitting.entrant.tell_end(self._question(sitting, game, context))
        with self._lock:
            if is_reusable and len(self._idle) < self._most_idle:
                return self._idle.append(sitting.entrant)
        sitting.entrant.close()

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

    def _sitting_for(self, game: Game) -> _Sitting:
        if game.id not in self._sittings:
            with self._lock:
                entrant = self._idle.pop() if self._idle else None
            self._sittings[game.id] = _Sitting(entrant or self._start())
        return self._sittings[game.id]

    def _start(self) -> Entrant:
        entrant = entrant_named(self._name, Terms(self._start_seconds))
        entrant.start()
        return entrant

    def _question(self, sitting: _Sitting, game: Game, context: Context) -> Question:
        if sitting.history is not context.events:  # the game is being told again from its start
            sitting.history, sitting.told = context.events, 0
        news, sitting.told = context.events[sitting.told :], len(context.events)
        return Question(
            game=game.model_dump_json().encode(),
            events=orjson.dumps([event.model_dump(mode="json") for event in news]),
            seconds=context.seconds,
            seed=context.seed,
        )
