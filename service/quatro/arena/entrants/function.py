"""A Python bot: a `choose` function, which `arena/runner` calls in a process of its own."""

import math
import os
import sys
from contextlib import suppress
from typing import Any

import orjson

from quatro.arena.entrants.entrant import (
    Answer,
    CannotStart,
    Entrant,
    EntrantOptions,
    Forfeit,
    Question,
    shown,
    too_slow,
)
from quatro.arena.process import SHOW_STACK, BotProcess, Ended, Overflowing, Silent, deadline_in
from quatro.webhooks.protocol import parse_move_leniently


class Function(Entrant):
    def __init__(self, source: str, function: str, terms: EntrantOptions) -> None:
        self._source, self._function, self._terms = source, function, terms
        self._is_between_games = False

    def start(self) -> None:
        # -P, or a file of the user's in this folder could stand in for one of Python's.
        command = [sys.executable, "-P", "-m", "quatro.arena.runner", self._source, self._function]
        environment = dict(os.environ)
        if self._terms.repeatable:
            command.append("--repeatable")
            environment.setdefault("PYTHONHASHSEED", "0")  # which orders a set of strings
        command += ["--spins"] * self._terms.spins
        terminal = [os.dup(0)] if self._terms.debugging and sys.stdin else []
        command += [f"--terminal={number}" for number in terminal]
        try:
            self._process = BotProcess(
                command, environment=environment, also_pass=terminal, spins=self._terms.spins
            )
        finally:
            for number in terminal:
                os.close(number)
        slow = f"took more than {self._terms.start_seconds:g} s to start (see --start-seconds)"
        try:
            reply = self._reply(self._process, deadline_in(self._terms.start_seconds), slow)
        except Forfeit as forfeit:
            self._kill()
            detail = f"\n{forfeit.traceback.rstrip()}" if forfeit.traceback else ""
            raise CannotStart(f"{self._source} cannot start: it {forfeit.why}{detail}") from None
        self.wants_events = reply["wants_events"]

    def ask(self, question: Question) -> Answer:
        if self._is_between_games and self._process and self._process.has_ended():
            self._kill()  # by a thread or a timer of its own, when no move was owed
        self._is_between_games = False
        process = self._process or self._restart()
        deadline = deadline_in(question.seconds)
        reply = self._reply(process, deadline, too_slow(question.seconds), question.line())
        try:
            return Answer(move=parse_move_leniently(reply["move"]), seconds=reply["seconds"])
        except ValueError as error:
            raise Forfeit(f"returned no move: {error}", mistake=True) from None

    def tell_end(self, question: Question) -> None:
        self._is_between_games = True  # the runner knows a new game by its id

    def _reply(
        self, process: BotProcess, deadline: float, slow: str, line: bytes = b""
    ) -> dict[str, Any]:
        try:
            process.send(line, deadline)
            while (reply := _parsed(process.receive(deadline))).get("at_breakpoint"):
                deadline = math.inf
        except (Silent, Ended, Overflowing, Forfeit) as trouble:
            if isinstance(trouble, Silent):
                process.nudge(SHOW_STACK)
            self._kill()
            why = slow if isinstance(trouble, Silent) else str(trouble)
            raise Forfeit(why or "wrote to the arena's own pipe") from None
        if "why" in reply:
            raise Forfeit(reply["why"], traceback=reply.get("traceback"), mistake=True)
        return reply


def _parsed(line: bytes) -> dict[str, Any]:
    with suppress(orjson.JSONDecodeError):
        if isinstance(reply := orjson.loads(line), dict) and reply.pop("runner", None):
            return reply
    raise Forfeit(f"wrote {shown(line)} to the arena's own pipe")
