"""Runs an `exec:` bot, which is any program that reads questions and writes moves as JSON lines."""

import errno
import logging
import os
import shlex
from contextlib import suppress
from time import monotonic

import orjson

from quatro.arena.entrants.command import NO_SHELL_HINT, find_shell_operator, split_command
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
from quatro.arena.process import BotExited, BotProcess, BotTimedOut, LineTooLong, deadline_in
from quatro.rules import Move
from quatro.webhooks.protocol import parse_move_leniently

POLL_SECONDS = 0.002
FLUSH_SECONDS = 0.25  # A silent program has this long to show that it only failed to flush.
EARLY_EXIT_SECONDS = 0.5
_STDERR_HINT = "Standard output is for moves alone, so print anything else to standard error"

log = logging.getLogger(__name__)


class ProgramEntrant(Entrant):
    """A bot that is a program, which is asked on standard input and answers on standard output."""

    def __init__(self, command: str, options: EntrantOptions) -> None:
        self._command, self._operator = split_command(command), find_shell_operator(command)
        if self._operator and not options.skip_warnings:
            log.warning(
                "The command %r gets %r as plain text. %s", command, self._operator, NO_SHELL_HINT
            )
        self._start_seconds, self._busy_wait = options.start_seconds, options.busy_wait
        self._has_ever_started = False  # Some process of this bot has read a line.
        self._has_moved = False
        self._is_process_new = True  # The current process has not been asked anything yet.
        self._is_between_games = False
        self._has_warned = False

    def start(self) -> None:
        """Launch the program, or raise CannotStart with advice if it cannot be run."""
        try:
            self._process = BotProcess(self._command, busy_wait=self._busy_wait)
        except OSError as error:
            needs_shell = self._operator or "=" in self._command[0]
            advice = f". {NO_SHELL_HINT}" if needs_shell else ""
            raise CannotStart(self._describe_launch_error(error) + advice) from None
        self._is_process_new = True

    def check_still_running(self) -> None:
        """Watch the program for a moment, and raise CannotStart if it exits in that time."""
        try:
            if self._process:
                self._process.wait_for_output(deadline_in(EARLY_EXIT_SECONDS))
        except BotExited as ending:
            self._kill()
            raise self._start_error(f"{ending} before it read a line") from None

    def _wait_until_started(self) -> None:
        """Wait until the program reads from its input, or raise CannotStart if it does not."""
        assert self._process
        # The program can read a space, but cannot act on it.
        self._process.send(b" ", deadline_in(self._start_seconds))
        self._wait_until_it_reads(self._process)

    def ask(self, question: Question) -> TimedMove:
        """Ask the program for a move, and return the move with the wall time that it took.

        If the first question after a game's end fails, a new process is asked once more, and a
        warning is logged if that one answers. Raises Forfeit or CannotStart.
        """
        follows_game_end, self._is_between_games = self._is_between_games, False
        try:
            return self._ask_once(question)
        except Forfeit as forfeit:
            if not follows_game_end:
                raise
            first_failure = forfeit
        # The program may have failed on the line that ended the last game. Asking a new process
        # shows whether that line or this question was the cause.
        answer = self._ask_once(question)
        if not self._has_warned:
            self._has_warned = True
            log.warning(
                "After a game's end, %s %s. It was started again. "
                "When `legal_moves` is empty, it must write nothing and go on reading.",
                shlex.join(self._command),
                first_failure.why.partition(". ")[0],
            )
        return answer

    def notify_game_end(self, question: Question) -> None:
        """Send the game's final state to the program, and kill the program if it cannot take it."""
        if self._process:
            try:
                self._process.send(question.to_json_line(), deadline_in(self._start_seconds))
                self._is_between_games = not self._is_process_new
            except (BotExited, BotTimedOut, LineTooLong):
                self._kill()

    def _ask_once(self, question: Question) -> TimedMove:
        """Ask the program once, starting it if need be, and kill it if it gives no move."""
        try:
            return self._send_and_receive(self._process or self._restart(), question)
        except (Forfeit, CannotStart):
            # The program's next line could be a late answer, so the process is not reused.
            self._kill()
            raise

    def _send_and_receive(self, process: BotProcess, question: Question) -> TimedMove:
        """Write the question to the process, and read its move within the time limit.

        A new process's clock starts only once it has begun to read. Raises Forfeit or CannotStart.
        """
        try:
            if self._is_process_new:
                process.send(question.to_json_line(), deadline_in(self._start_seconds))
                self._wait_until_it_reads(process)
                started_at, deadline = monotonic(), deadline_in(question.seconds)
            else:
                started_at, deadline = monotonic(), deadline_in(question.seconds)
                process.send(question.to_json_line(), deadline)
            line = process.receive(deadline)
        except BotTimedOut:
            raise self._timeout_forfeit(process, question) from None
        except LineTooLong:
            raise Forfeit(f"wrote a line with no end. {_STDERR_HINT}", is_mistake=True) from None
        except BotExited as ending:
            raise Forfeit(str(ending)) from None
        move = _parse_move_line(line)
        self._has_moved = self._has_ever_started = True
        return TimedMove(move=move, seconds=monotonic() - started_at)

    def _wait_until_it_reads(self, process: BotProcess) -> None:
        """Wait until a new process reads or writes, so that its start is not timed as a move.

        If it does neither in time, this raises CannotStart, or Forfeit if an earlier process of
        this bot did start.
        """
        self._is_process_new, deadline = False, deadline_in(self._start_seconds)
        reason = f"did not read its first line in {self._start_seconds:g} s (see --start-seconds)"
        try:
            while not process.has_read_anything() and monotonic() < deadline:
                if process.wait_for_output(deadline_in(POLL_SECONDS)):
                    return
        except BotExited as ending:
            reason = f"{ending} before it read a line"
        if process.has_read_anything():
            self._has_ever_started = True
        elif self._has_ever_started:
            raise Forfeit(reason)
        else:
            raise self._start_error(reason)

    def _start_error(self, reason: str) -> CannotStart:
        """Return the CannotStart for this reason, with a hint if `exec:` seems to be a mistake."""
        files = [word for word in self._command if word.endswith(".py")]
        if files and "status 0" in reason:
            reason += f". If it has a `choose` function, give {files[0]} with no exec:"
        return CannotStart(f"{shlex.join(self._command)} cannot start: it {reason}")

    def _timeout_forfeit(self, process: BotProcess, question: Question) -> Forfeit:
        """Return the Forfeit for a program that ran out of time, with any likely cause."""
        slow = describe_timeout(question.seconds)
        if written := process.unfinished_line:
            why = f"{slow}. It wrote {quote_output(written)} with no newline after it"
            return Forfeit(why, is_mistake=True)
        if not self._has_moved and _writes_only_at_exit(process):
            why = f"{slow}. It wrote one only when its input was closed"
            return Forfeit(f"{why}: flush standard output after each line", is_mistake=True)
        return Forfeit(slow)

    def _describe_launch_error(self, error: OSError) -> str:
        """Return a message that explains why the command could not be run, and how to mend that."""
        program = self._command[0]
        if error.errno == errno.ENOENT and not os.path.exists(program):
            return f"The command {program!r} is not found"
        cause = {
            errno.ENOENT: "its #! line names a program that is not found, or ends in CRLF",
            errno.EACCES: f"it is not executable; try chmod +x {shlex.quote(program)}",
            errno.ENOEXEC: "it is no program, and has no #! line",
        }.get(error.errno or 0, error.strerror)
        if "/" not in program and os.path.exists(program):
            cause = f"it is not found on the PATH; write ./{program}"
        return f"The command {program!r} cannot be run: {cause}"


def _writes_only_at_exit(process: BotProcess) -> bool:
    """Return True if the process writes only once its input is closed, for want of a flush.

    This test may close the process's input.
    """
    with suppress(BotExited, LineTooLong):
        if process.wait_for_output(deadline_in(FLUSH_SECONDS)):  # The program was merely slow.
            return False
        process.close_input()
        return process.wait_for_output(deadline_in(FLUSH_SECONDS))
    return False


def _parse_move_line(line: bytes) -> Move:
    """Parse a line of the program's output as a move, or raise a Forfeit that says why not."""
    try:
        document = orjson.loads(line.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError:
        document = None
    if document is None and line.startswith(b"{") and (b"type" in line or len(line) == 1):
        why = "Write a move as JSON, with double quotes, all on one line"
        raise Forfeit(f"wrote {quote_output(line)}, which is not JSON. {why}", is_mistake=True)
    if not isinstance(document, dict) or "type" not in document:
        raise Forfeit(
            f"wrote {quote_output(line)}, which is no move. {_STDERR_HINT}", is_mistake=True
        )
    try:
        return parse_move_leniently(document)
    except ValueError as error:
        raise Forfeit(f"wrote no move: {error}", is_mistake=True) from None
