"""The process of a Python bot: it calls `choose` on the main thread, and reports the outcome.

Nothing of the arena's is in it, only what the bot is told.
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
from quatro.arena.process import SHOW_STACK, spin
from quatro.arena.runner.loading import NotThere, Seeder, function_in
from quatro_sdk import Context, Event, Game
from quatro_sdk.bot.strategy import Function
from quatro_sdk.client import encode_move

MOST_MESSAGE, MOST_TRACEBACK = 500, 8000
_OURS = (str(Path(__file__).parent), str(Path(quatro_sdk.__file__).parent), "<frozen importlib")


class Asked(BaseModel):
    game: Game
    events: list[Event]
    seconds: float | None
    seed: int


class Pipes:
    """Ours are moved aside, so that nothing that the bot prints, reads or starts touches them."""

    def __init__(self, terminal: int | None) -> None:
        self._questions = os.fdopen(os.dup(0), "rb")
        self._poller = select.poll()
        self._poller.register(self._questions, select.POLLIN)
        self._replies = os.fdopen(os.dup(1), "wb")
        self._owner = os.getpid()
        os.dup2(os.open(os.devnull, os.O_RDONLY) if terminal is None else terminal, 0)
        os.dup2(2, 1)
        sys.stdin = open(0, closefd=False)  # noqa: SIM115 - it lasts as long as the process
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(line_buffering=True)  # or a kill would lose its last prints

    def question(self, spins: bool) -> bytes:
        if spins:
            spin(self._poller)
        return self._questions.readline()

    def reply(self, **fields: Any) -> None:
        if os.getpid() != self._owner:  # the bot forked, and both of it came back
            os._exit(0)
        self._replies.write(orjson.dumps({"runner": True, **fields}) + b"\n")
        self._replies.flush()


def serve(source: str, function: str, repeatable: bool, spins: bool, terminal: int | None) -> None:
    pipes = Pipes(terminal)
    faulthandler.enable()
    faulthandler.register(SHOW_STACK, all_threads=False)
    _stop_the_clock_at_breakpoints(pipes, has_terminal=terminal is not None)
    seeder = Seeder() if repeatable else None
    try:
        bot = Function(function_in(source, function))
    except NotThere as error:
        return pipes.reply(why=str(error))
    except BaseException as error:
        return pipes.reply(**_raised(error))
    pipes.reply(wants_events=bot.wants_events)
    context, playing = Context(), None
    while line := pipes.question(spins):
        asked = Asked.model_validate_json(line)
        if (asked.game.id, asked.game.you) != playing:
            context, playing = Context(seed=asked.seed), (asked.game.id, asked.game.you)
            if seeder:
                seeder.seed(asked.seed)
        context.catch_up(asked.events)
        context.seconds = asked.seconds
        pipes.reply(**_outcome(bot, asked.game, context))


def _outcome(bot: Function, game: Game, context: Context) -> dict[str, Any]:
    try:
        started = time.process_time()
        chosen = bot.choose(game, context)
        seconds = time.process_time() - started
    except BaseException as error:
        return _raised(error)
    try:
        return {"move": orjson.Fragment(encode_move(chosen)), "seconds": seconds}
    except Exception as error:
        return {"why": _text(f"returned no move: {error}")[:MOST_MESSAGE]}


def _raised(error: BaseException) -> dict[str, str]:
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(_OURS):
        frames = frames.tb_next
    why = f"raised {type(error).__name__}"
    with suppress(Exception):
        why += f": {error}"
    trace = "".join(traceback.format_exception(type(error), error, frames))
    return {"why": _text(why)[:MOST_MESSAGE], "traceback": _text(trace)[-MOST_TRACEBACK:]}


def _text(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()  # JSON has no lone surrogates


def _stop_the_clock_at_breakpoints(pipes: Pipes, *, has_terminal: bool) -> None:
    def on_audit(event: str, _: object) -> None:
        if event == "pdb.Pdb":
            pipes.reply(at_breakpoint=True)

    def refuse(*_: object, **__: object) -> None:
        raise RuntimeError(
            "breakpoint() needs the terminal, which only `arena --game N` and `replay --bot` give"
        )

    if has_terminal:
        sys.addaudithook(on_audit)
    elif "PYTHONBREAKPOINT" not in os.environ:
        sys.breakpointhook = refuse
