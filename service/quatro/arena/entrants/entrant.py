"""What every kind of entrant does."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import orjson

from quatro.arena.process import BotProcess
from quatro.rules import Move

MOST_SHOWN = 100


class Question(NamedTuple):
    game: bytes  # a Game, as JSON
    events: bytes  # those since the last question of this game, as JSON
    seconds: float | None
    seed: int

    def line(self) -> bytes:
        seconds = orjson.dumps(self.seconds)
        form = b'{"game":%s,"events":%s,"seconds":%s,"seed":%d}\n'
        return form % (self.game, self.events, seconds, self.seed)


class Answer(NamedTuple):
    move: Move
    seconds: float


class EntrantOptions(NamedTuple):
    start_seconds: float
    repeatable: bool = False  # a Python bot's generators are seeded
    debugging: bool = False
    spins: bool = False  # both sides poll for a moment before they sleep
    is_tried_out: bool = False  # so any warning about it has been given


class CannotStart(Exception):
    """The message is for the user, and has the bot's own error if we have it."""


class Forfeit(Exception):
    """`why` goes on from "it". A `mistake` is in the bot's code, so it is likely to come again."""

    def __init__(self, why: str, *, traceback: str | None = None, mistake: bool = False) -> None:
        super().__init__(why)
        self.why = why
        self.traceback = traceback
        self.mistake = mistake


class Entrant(ABC):
    """It plays one game at a time, and starts its process again after a forfeit has ended it."""

    wants_events = True
    _process: BotProcess | None = None

    @abstractmethod
    def start(self) -> None:
        """Raises CannotStart."""

    def confirm(self) -> None:  # noqa: B027 - a kind that knows at its start has nothing to add
        """Take a moment to see that it has not failed at once. Raises CannotStart."""

    def try_out(self) -> None:
        """Starts it and ends it, with no question asked. Raises CannotStart."""
        try:
            self.start()
            self._prove_start()
        finally:
            self._kill()  # it has no work to save
            self.close()

    def _prove_start(self) -> None:  # noqa: B027 - as for `confirm`
        """Unlike `confirm`, it waits until it is sure, and may leave the process unfit to play."""

    @abstractmethod
    def ask(self, question: Question) -> Answer:
        """Raises Forfeit, or CannotStart if this shows that it never really began."""

    @abstractmethod
    def tell_end(self, question: Question) -> None:
        """The next question will be of another game."""

    def close(self) -> None:
        """No process of it is left."""
        if self._process:
            process, self._process = self._process, None
            process.close()

    def _kill(self) -> None:
        if self._process:
            process, self._process = self._process, None
            process.kill()

    def _restart(self) -> BotProcess:
        try:
            self.start()
        except CannotStart as error:
            raise Forfeit(f"could not be started again. {error}") from None
        assert self._process
        return self._process


def too_slow(seconds: float | None) -> str:
    return f"took more than {round(seconds or 0, 3):g} s for a move"


def shown(line: bytes) -> str:
    text = line.decode(errors="replace")
    return repr(text[:MOST_SHOWN]) + "…" * (len(text) > MOST_SHOWN)
