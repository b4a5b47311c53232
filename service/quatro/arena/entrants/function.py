"""Runs a Python bot, whose `choose` function `arena/runner` calls in a process of its own."""

import math
import os
import sys
from contextlib import suppress
from typing import Any

import orjson

from quatro.arena.entrants.entrant import (
    CannotStart,
    Entrant,
    EntrantOptions,
    Forfeit,
    Question,
    TimedMove,
    describe_timeout,
    quote_output,
)
from quatro.arena.process import (
    SHOW_STACK_SIGNAL,
    BotExited,
    BotProcess,
    BotTimedOut,
    LineTooLong,
    deadline_in,
)
from quatro.webhooks.protocol import parse_move_leniently


class FunctionEntrant(Entrant):
    """A bot that is a Python function in a file or a module."""

    def __init__(self, source: str, function: str, options: EntrantOptions) -> None:
        self._source, self._function, self._options = source, function, options
        self._is_between_games = False

    def start(self) -> None:
        """Start the runner's process, and wait until it has imported the bot's function.

        Raises CannotStart if the import fails or takes too long.
        """
        # Without -P, a file in the user's folder could replace one of Python's own modules.
        command = [sys.executable, "-P", "-m", "quatro.arena.runner", self._source, self._function]
        environment = dict(os.environ)
        if self._options.repeatable:
            command.append("--repeatable")
            # The hash seed decides the order of a set of strings.
            environment.setdefault("PYTHONHASHSEED", "0")
        if self._options.busy_wait:
            command.append("--busy-wait")
        terminal_fds = [os.dup(0)] if self._options.debugging and sys.stdin else []
        command += [f"--terminal={fd}" for fd in terminal_fds]
        try:
            self._process = BotProcess(
                command,
                environment=environment,
                pass_fds=terminal_fds,
                busy_wait=self._options.busy_wait,
            )
        finally:
            for fd in terminal_fds:
                os.close(fd)
        timeout_reason = (
            f"took more than {self._options.start_seconds:g} s to start (see --start-seconds)"
        )
        try:
            reply = self._send_and_receive(
                self._process, deadline_in(self._options.start_seconds), timeout_reason
            )
        except Forfeit as forfeit:
            self._kill()
            detail = f"\n{forfeit.traceback.rstrip()}" if forfeit.traceback else ""
            raise CannotStart(f"{self._source} cannot start: it {forfeit.why}{detail}") from None
        self.wants_events = reply["wants_events"]

    def ask(self, question: Question) -> TimedMove:
        """Send the question to the runner, and return the function's move with its CPU time.

        The runner is restarted first if need be. Raises Forfeit if the function gives no move.
        """
        if self._is_between_games and self._process and self._process.has_ended():
            # A thread or a timer ended the bot when no move was owed, so this is no forfeit.
            self._kill()
        self._is_between_games = False
        process = self._process or self._restart()
        deadline = deadline_in(question.seconds)
        reply = self._send_and_receive(
            process, deadline, describe_timeout(question.seconds), question.to_json_line()
        )
        try:
            return TimedMove(move=parse_move_leniently(reply["move"]), seconds=reply["seconds"])
        except ValueError as error:
            raise Forfeit(f"returned no move: {error}", is_mistake=True) from None

    def notify_game_end(self, question: Question) -> None:
        """Note that the game has ended.

        The runner is sent nothing, because it recognises a new game by its id.
        """
        self._is_between_games = True

    def _send_and_receive(
        self, process: BotProcess, deadline: float, timeout_reason: str, line: bytes = b""
    ) -> dict[str, Any]:
        """Send `line` to the runner, if there is one to send, and return the runner's next reply.

        A breakpoint lifts the deadline. Raises Forfeit if the reply reports a failure. If no valid
        reply comes, this kills the process and raises Forfeit, with `timeout_reason` for a timeout.
        """
        try:
            process.send(line, deadline)
            while (reply := _parse_reply(process.receive(deadline))).get("at_breakpoint"):
                deadline = math.inf
        except BotTimedOut:
            process.send_signal(SHOW_STACK_SIGNAL)
            self._kill()
            raise Forfeit(timeout_reason) from None
        except LineTooLong:
            self._kill()
            raise Forfeit("wrote to the arena's own pipe") from None
        except (BotExited, Forfeit) as error:
            self._kill()
            raise Forfeit(str(error)) from None
        if "why" in reply:
            raise Forfeit(reply["why"], traceback=reply.get("traceback"), is_mistake=True)
        return reply


def _parse_reply(line: bytes) -> dict[str, Any]:
    """Parse a line from the runner, or raise Forfeit if the bot itself wrote that line."""
    with suppress(orjson.JSONDecodeError):
        if isinstance(reply := orjson.loads(line), dict) and reply.pop("runner", None):
            return reply
    raise Forfeit(f"wrote {quote_output(line)} to the arena's own pipe")
