"""Defines the interface that every kind of entrant implements, and the values that cross it."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import orjson

from quatro.arena.process import BotProcess
from quatro.rules import Move

MAX_QUOTED_CHARS = 100


class Question(NamedTuple):
    """Everything that a bot is given when it is asked for a move."""

    game: bytes  # This is the API's Game, as JSON.
    events: bytes  # These are the events since this game's last question, as JSON.
    seconds: float | None  # This is the time limit for the move, or None if there is none.
    seed: int

    def to_json_line(self) -> bytes:
        """Return the question as one line of JSON, with its newline."""
        seconds = orjson.dumps(self.seconds)
        template = b'{"game":%s,"events":%s,"seconds":%s,"seed":%d}\n'
        return template % (self.game, self.events, seconds, self.seed)


class TimedMove(NamedTuple):
    """A bot's move, and the time that the bot took to choose it."""

    move: Move
    seconds: float


class EntrantOptions(NamedTuple):
    """The settings with which a user's bot is started and run."""

    start_seconds: float
    repeatable: bool = False  # A Python bot's random generators are seeded.
    debugging: bool = False  # A Python bot gets the terminal, for `breakpoint()`.
    busy_wait: bool = False  # Both sides poll the pipe for a moment before they sleep.
    skip_warnings: bool = False  # An earlier trial start has already given any warnings.


class CannotStart(Exception):
    """A bot could not be started.

    The message is for the user, and includes the bot's own error if that is known.
    """

    entrant: int | None = None  # The arena's referee sets this to the bot's index in the run.


class Forfeit(Exception):
    """A bot failed to give a legal move in time, and so loses the game.

    `why` completes a sentence that starts with "it", as in "took more than 1 s for a move".
    `is_mistake` is True if the fault is in the bot's code, and so is likely to happen again.
    """

    def __init__(self, why: str, *, traceback: str | None = None, is_mistake: bool = False) -> None:
        super().__init__(why)
        self.why = why
        self.traceback = traceback
        self.is_mistake = is_mistake


class Entrant(ABC):
    """A user's bot that can be started, asked for moves and closed.

    An entrant plays one game at a time. If a forfeit has ended its process, the next question
    starts a new one.
    """

    wants_events = True
    _process: BotProcess | None = None

    @abstractmethod
    def start(self) -> None:
        """Start the bot, or raise CannotStart."""

    def check_still_running(self) -> None:  # noqa: B027 - overriding this is optional
        """Wait briefly after `start`, and raise CannotStart if the bot has failed at once.

        By default this does nothing, because most kinds of entrant find that out in `start`.
        """

    def check_can_start(self) -> None:
        """Start the bot and stop it again, without asking for a move.

        Raises CannotStart if the bot does not start.
        """
        try:
            self.start()
            self._wait_until_started()
        finally:
            self._kill()  # A bot that was asked nothing has no work to save.
            self.close()

    def _wait_until_started(self) -> None:  # noqa: B027 - overriding this is optional
        """Wait until the bot has certainly started, or raise CannotStart.

        Unlike `check_still_running`, this may leave the process unfit to play. By default it does
        nothing.
        """

    @abstractmethod
    def ask(self, question: Question) -> TimedMove:
        """Ask the bot for its move, and return the move with the time that it took.

        Raises Forfeit if the bot fails, or CannotStart if the failure shows that it never started.
        """

    @abstractmethod
    def notify_game_end(self, question: Question) -> None:
        """Tell the bot that its game has ended, so that the next question is about another game."""

    def close(self) -> None:
        """Stop the bot, after a moment in which it may exit by itself. No process of it is left."""
        if self._process:
            process, self._process = self._process, None
            process.close()

    def _kill(self) -> None:
        """Kill the bot's process at once, if it has one."""
        if self._process:
            process, self._process = self._process, None
            process.kill()

    def _restart(self) -> BotProcess:
        """Start the bot again and return its new process, or raise Forfeit if that fails."""
        try:
            self.start()
        except CannotStart as error:
            raise Forfeit(f"could not be started again. {error}") from None
        assert self._process
        return self._process


def describe_timeout(seconds: float | None) -> str:
    """Return the reason for the forfeit of a bot that exceeded this time limit."""
    return f"took more than {round(seconds or 0, 3):g} s for a move"


def quote_output(line: bytes) -> str:
    """Return a bot's output in quotes for an error message, cut short if it is long."""
    text = line.decode(errors="replace")
    return repr(text[:MAX_QUOTED_CHARS]) + "…" * (len(text) > MAX_QUOTED_CHARS)
