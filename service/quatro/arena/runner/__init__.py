"""Runs inside a Python bot's process: calls `choose` on the main thread, and reports the outcome.

This process holds none of the arena's state, and knows only what the bot is told.
"""

import faulthandler
import io
import os
import select
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson
from pydantic import BaseModel

import quatro_sdk
from quatro.arena.process import SHOW_STACK_SIGNAL, spin_until_readable
from quatro.arena.runner.loading import FunctionNotFound, Seeder, load_function
from quatro_sdk import Context, Event, Game
from quatro_sdk.bot.strategy import FunctionStrategy
from quatro_sdk.client import encode_move

MAX_MESSAGE_CHARS = 500
MAX_TRACEBACK_CHARS = 8000
_OWN_FRAME_PREFIXES = (
    str(Path(__file__).parent),
    str(Path(quatro_sdk.__file__).parent),
    "<frozen importlib",
)


class ParsedQuestion(BaseModel):
    """A question from the arena, parsed into the SDK's models."""

    game: Game
    events: list[Event]
    seconds: float | None
    seed: int


class ArenaPipes:
    """The runner's private connection to the arena.

    The pipes are moved off standard input and output, so that nothing that the bot prints, reads or
    starts can touch them. The bot's prints go to standard error.
    """

    def __init__(self, terminal: int | None) -> None:
        """Take over the pipes, and make the `terminal` descriptor or /dev/null the bot's input."""
        self._questions = os.fdopen(os.dup(0), "rb")
        self._poller = select.poll()
        self._poller.register(self._questions, select.POLLIN)
        self._replies = os.fdopen(os.dup(1), "wb")
        self._owner_pid = os.getpid()
        os.dup2(os.open(os.devnull, os.O_RDONLY) if terminal is None else terminal, 0)
        os.dup2(2, 1)
        sys.stdin = open(0, closefd=False)  # noqa: SIM115 - the file stays open until the exit
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Without line buffering, a kill would lose the bot's last prints.
            sys.stdout.reconfigure(line_buffering=True)

    def read_question(self, busy_wait: bool) -> bytes:
        """Wait for the arena's next line and return it, or empty bytes at the end of the input."""
        if busy_wait:
            spin_until_readable(self._poller)
        return self._questions.readline()

    def reply(self, **fields: Any) -> None:
        """Send these fields to the arena as one line of JSON."""
        # The bot has forked, and the child has returned here too. Only the parent may reply.
        if os.getpid() != self._owner_pid:
            os._exit(0)
        self._replies.write(orjson.dumps({"runner": True, **fields}) + b"\n")
        self._replies.flush()


def serve(
    source: str, function: str, repeatable: bool, busy_wait: bool, terminal: int | None
) -> None:
    """Import the bot's function, and answer the arena's questions with it until the input ends.

    The first reply says whether the import worked. With `repeatable`, the shared random generators
    are seeded for each game. `terminal` is a file descriptor for the debugger.
    """
    pipes = ArenaPipes(terminal)
    faulthandler.enable()
    faulthandler.register(SHOW_STACK_SIGNAL, all_threads=False)
    _install_breakpoint_hooks(pipes, has_terminal=terminal is not None)
    seeder = Seeder() if repeatable else None
    try:
        bot = FunctionStrategy(load_function(source, function))
    except FunctionNotFound as error:
        pipes.reply(why=str(error))
        return
    except BaseException as error:
        pipes.reply(**_describe_exception(error))
        return
    pipes.reply(wants_events=bot.wants_events)
    context, current_seat = Context(), None
    while line := pipes.read_question(busy_wait):
        question = ParsedQuestion.model_validate_json(line)
        if (question.game.id, question.game.you) != current_seat:
            context, current_seat = (
                Context(seed=question.seed),
                (question.game.id, question.game.you),
            )
            if seeder:
                seeder.seed(question.seed)
        context.catch_up(question.events)
        context.seconds = question.seconds
        pipes.reply(**_call_bot(bot, question.game, context))


def _call_bot(bot: FunctionStrategy, game: Game, context: Context) -> dict[str, Any]:
    """Call the bot, and return the reply's fields: its move and CPU time, or why it failed."""
    try:
        started = time.process_time()
        chosen = bot.choose(game, context)
        seconds = time.process_time() - started
    except BaseException as error:
        return _describe_exception(error)
    try:
        return {"move": orjson.Fragment(encode_move(chosen)), "seconds": seconds}
    except Exception as error:
        return {"why": _escape_surrogates(f"returned no move: {error}")[:MAX_MESSAGE_CHARS]}


def _describe_exception(error: BaseException) -> dict[str, str]:
    """Return the reply's `why` and `traceback` for an exception, without the runner's frames."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(_OWN_FRAME_PREFIXES):
        frames = frames.tb_next
    why = f"raised {type(error).__name__}"
    with suppress(Exception):
        why += f": {error}"
    trace = "".join(traceback.format_exception(type(error), error, frames))
    return {
        "why": _escape_surrogates(why)[:MAX_MESSAGE_CHARS],
        "traceback": _escape_surrogates(trace)[-MAX_TRACEBACK_CHARS:],
    }


def _escape_surrogates(text: str) -> str:
    """Escape any lone surrogates in the text, because JSON cannot hold them."""
    return text.encode(errors="backslashreplace").decode()


def _install_breakpoint_hooks(pipes: ArenaPipes, *, has_terminal: bool) -> None:
    """Make entering the debugger lift the move's time limit.

    With no terminal, `breakpoint()` raises instead, unless PYTHONBREAKPOINT is set.
    """

    def on_audit(event: str, _: object) -> None:
        if event == "pdb.Pdb":
            pipes.reply(at_breakpoint=True)

    def refuse_breakpoint(*_: object, **__: object) -> None:
        raise RuntimeError(
            "breakpoint() needs the terminal, which only `arena --game N` and `replay --bot` give"
        )

    if has_terminal:
        sys.addaudithook(on_audit)
    elif "PYTHONBREAKPOINT" not in os.environ:
        sys.breakpointhook = refuse_breakpoint
