"""An `exec:` bot: any program that reads lines and writes moves."""

import errno
import logging
import os
import shlex
from contextlib import suppress
from time import monotonic

import orjson

from quatro.arena.entrants.command import NO_SHELL, find_shell_operator, split_command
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
from quatro.arena.process import BotProcess, Ended, Overflowing, Silent, deadline_in
from quatro.rules import Move
from quatro.webhooks.protocol import parse_move_leniently

GLANCE_SECONDS = 0.002
FLUSH_SECONDS = 0.25
CONFIRM_SECONDS = 0.5
_TO_STDERR = "Standard output is for moves alone, so print anything else to standard error"

log = logging.getLogger(__name__)


class Program(Entrant):
    def __init__(self, command: str, terms: EntrantOptions) -> None:
        self._command, self._operator = split_command(command), find_shell_operator(command)
        if self._operator and not terms.is_tried_out:
            log.warning(
                "The command %r gets %r as plain text. %s", command, self._operator, NO_SHELL
            )
        self._start_seconds, self._spins = terms.start_seconds, terms.spins
        self._has_begun = False  # some process of it has read a line
        self._has_moved = False
        self._is_new = True  # this process has not been asked yet
        self._is_between_games = False
        self._has_warned = False

    def start(self) -> None:
        try:
            self._process, self._is_new = BotProcess(self._command, spins=self._spins), True
        except OSError as error:
            needs_shell = self._operator or "=" in self._command[0]
            advice = f". {NO_SHELL}" if needs_shell else ""
            raise CannotStart(self._why_not(error) + advice) from None

    def confirm(self) -> None:
        try:
            if self._process:
                self._process.has_written(deadline_in(CONFIRM_SECONDS))
        except Ended as ending:
            self._kill()
            raise self._cannot_start(f"{ending} before it read a line") from None

    def _prove_start(self) -> None:
        assert self._process
        self._process.send(b" ", deadline_in(self._start_seconds))  # it can read this, but not act
        self._wait_until_it_reads(self._process)

    def ask(self, question: Question) -> Answer:
        was_told_of_end, self._is_between_games = self._is_between_games, False
        try:
            return self._ask(question)
        except Forfeit as forfeit:
            if not was_told_of_end:
                raise
            suspect = forfeit
        # It may have tripped over the last game's end. A new process shows whose fault this is.
        answer = self._ask(question)
        if not self._has_warned:
            self._has_warned = True
            log.warning(
                "After a game's end, %s %s. It was started again. "
                "When `legal_moves` is empty, it must write nothing and go on reading.",
                shlex.join(self._command),
                suspect.why.partition(". ")[0],
            )
        return answer

    def tell_end(self, question: Question) -> None:
        if self._process:
            try:
                self._process.send(question.line(), deadline_in(self._start_seconds))
                self._is_between_games = not self._is_new
            except (Ended, Silent, Overflowing):
                self._kill()

    def _ask(self, question: Question) -> Answer:
        try:
            return self._exchange(self._process or self._restart(), question)
        except (Forfeit, CannotStart):
            self._kill()  # its next line could be the answer to anything
            raise

    def _exchange(self, process: BotProcess, question: Question) -> Answer:
        try:
            if self._is_new:
                process.send(question.line(), deadline_in(self._start_seconds))
                self._wait_until_it_reads(process)
                began, deadline = monotonic(), deadline_in(question.seconds)
            else:
                began, deadline = monotonic(), deadline_in(question.seconds)
                process.send(question.line(), deadline)
            line = process.receive(deadline)
        except Silent:
            raise self._why_silent(process, question) from None
        except Overflowing:
            raise Forfeit(f"wrote a line with no end. {_TO_STDERR}", mistake=True) from None
        except Ended as ending:
            raise Forfeit(str(ending)) from None
        move = _move_in(line)
        self._has_moved = self._has_begun = True
        return Answer(move=move, seconds=monotonic() - began)

    def _wait_until_it_reads(self, process: BotProcess) -> None:
        """Its start is not charged to its first move."""
        self._is_new, deadline = False, deadline_in(self._start_seconds)
        trouble = f"did not read its first line in {self._start_seconds:g} s (see --start-seconds)"
        try:
            while not process.has_read_anything() and monotonic() < deadline:
                if process.has_written(deadline_in(GLANCE_SECONDS)):
                    return
        except Ended as ending:
            trouble = f"{ending} before it read a line"
        if process.has_read_anything():
            self._has_begun = True
        elif self._has_begun:
            raise Forfeit(trouble)
        else:
            raise self._cannot_start(trouble)

    def _cannot_start(self, trouble: str) -> CannotStart:
        files = [word for word in self._command if word.endswith(".py")]
        if files and "status 0" in trouble:
            trouble += f". If it has a `choose` function, give {files[0]} with no exec:"
        return CannotStart(f"{shlex.join(self._command)} cannot start: it {trouble}")

    def _why_silent(self, process: BotProcess, question: Question) -> Forfeit:
        slow = too_slow(question.seconds)
        if written := process.unfinished_line:
            why = f"{slow}. It wrote {shown(written)} with no newline after it"
            return Forfeit(why, mistake=True)
        if not self._has_moved and _speaks_only_at_its_exit(process):
            why = f"{slow}. It wrote one only when its input was closed"
            return Forfeit(f"{why}: flush standard output after each line", mistake=True)
        return Forfeit(slow)

    def _why_not(self, error: OSError) -> str:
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


def _speaks_only_at_its_exit(process: BotProcess) -> bool:
    with suppress(Ended, Overflowing):
        if process.has_written(deadline_in(FLUSH_SECONDS)):  # it was merely slow
            return False
        process.end_input()
        return process.has_written(deadline_in(FLUSH_SECONDS))
    return False


def _move_in(line: bytes) -> Move:
    try:
        written = orjson.loads(line.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError:
        written = None
    if written is None and line.startswith(b"{") and (b"type" in line or len(line) == 1):
        why = "Write a move as JSON, with double quotes, all on one line"
        raise Forfeit(f"wrote {shown(line)}, which is not JSON. {why}", mistake=True)
    if not isinstance(written, dict) or "type" not in written:
        raise Forfeit(f"wrote {shown(line)}, which is no move. {_TO_STDERR}", mistake=True)
    try:
        return parse_move_leniently(written)
    except ValueError as error:
        raise Forfeit(f"wrote no move: {error}", mistake=True) from None
