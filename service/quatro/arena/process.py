"""A bot's process, as lines in and lines out. Nothing that it does can make us wait for ever."""

import fcntl
import math
import os
import select
import signal
import socket
import subprocess
import sys
import termios
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic

SUPERVISOR = Path(__file__).with_name("supervisor.py")
MOST_LINE_BYTES = 1 << 16
PARTING_SECONDS = 2  # to save its work, once its input has ended
LONGEST_POLL_SECONDS = 3600
SIGNAL_WAIT_MS = 50
SPIN_SECONDS = 0.001
SHOW_STACK = signal.SIGUSR2  # a Python bot then prints where it is


class Silent(Exception):
    """Its time is up."""


class Overflowing(Exception):
    """Its line has no end."""


class Ended(Exception):
    """The message says how, and goes on from "it"."""


def deadline_in(seconds: float | None) -> float:
    return math.inf if seconds is None else monotonic() + seconds


class BotProcess:
    def __init__(
        self,
        command: Sequence[str],
        *,
        environment: Mapping[str, str] | None = None,
        also_pass: Sequence[int] = (),
        spins: bool = False,
    ) -> None:
        """Raises OSError if the command cannot be run."""
        # We keep its end of the input too, to see what it has not read.
        self._unread, self._input = os.pipe()
        self._output, its_output = os.pipe()
        self._lifeline, its_lifeline = socket.socketpair()
        with its_lifeline:
            self._supervisor = subprocess.Popen(
                [sys.executable, "-I", "-S", SUPERVISOR, str(its_lifeline.fileno()), *command],
                stdin=self._unread,
                stdout=its_output,
                pass_fds=[its_lifeline.fileno(), *also_pass],
                env=environment,
                start_new_session=True,  # so that a Ctrl-C is ours alone
            )
        os.close(its_output)
        os.set_blocking(self._input, False)
        self._open = [self._unread, self._input, self._output]
        self._news = self._lifeline.makefile("rb", buffering=0)
        self._poller = select.poll()
        self._poller.register(self._output, select.POLLIN)
        self._poller.register(self._lifeline, select.POLLIN)
        self._spins = spins
        self._pending = b""
        self._sent = self._group = 0
        self._ending: str | None = None
        word, _, number = self._news.readline().partition(b" ")
        if word != b"started":
            self.kill()
            raise OSError(int(number or 0), os.strerror(int(number or 0)))
        self._group = int(number)

    @property
    def unfinished_line(self) -> bytes:
        return self._pending.strip()

    def has_read_anything(self) -> bool:
        waiting = fcntl.ioctl(self._unread, termios.FIONREAD, b"\0\0\0\0")
        return int.from_bytes(waiting, sys.byteorder) < self._sent

    def has_written(self, deadline: float) -> bool:
        """Waits until then for anything that is not blank, and leaves it to be received."""
        while not self.unfinished_line and monotonic() < deadline:
            self._pending = b""
            self._take(deadline)
        return bool(self.unfinished_line)

    def has_ended(self) -> bool:
        return self._lifeline.fileno() in dict(self._poller.poll(0))

    def send(self, line: bytes, deadline: float) -> None:
        while line:
            try:
                sent = os.write(self._input, line)
            except BlockingIOError:
                self._take(min(deadline, monotonic() + 0.005))
                if monotonic() >= deadline:
                    raise Silent from None
            else:
                self._sent, line = self._sent + sent, line[sent:]

    def receive(self, deadline: float) -> bytes:
        """The next line that is not blank."""
        is_late = False
        if self._spins:
            spin(self._poller)
        while True:
            self._pending = self._pending.lstrip()
            line, newline, rest = self._pending.partition(b"\n")
            if newline:
                self._pending = rest
                return line.rstrip()
            if is_late:
                raise Silent
            is_late = monotonic() >= deadline  # one more look, in case it was we who were slow
            self._take(deadline)

    def nudge(self, number: int) -> None:
        """Sends a signal, and gives it a moment to act on that."""
        if not self.has_ended():
            with suppress(OSError):
                os.kill(self._group, number)
            self._poller.poll(SIGNAL_WAIT_MS)

    def end_input(self) -> None:
        if self._input in self._open:
            self._open.remove(self._input)
            os.close(self._input)

    def close(self) -> None:
        """It may end by itself first."""
        self.end_input()
        try:
            deadline = deadline_in(PARTING_SECONDS)
            with suppress(Ended):
                while monotonic() < deadline:
                    self._pending = b""
                    self._take(deadline)
        finally:
            self.kill()

    def kill(self) -> None:
        self._news.close()
        self._lifeline.close()
        try:
            self._supervisor.wait(PARTING_SECONDS)
        except subprocess.TimeoutExpired:
            self._supervisor.kill()
        if self._supervisor.wait() and self._group:  # the bot has done away with its supervisor
            with suppress(OSError):
                os.killpg(self._group, signal.SIGKILL)
        while self._open:
            os.close(self._open.pop())

    def _take(self, deadline: float) -> None:
        """Whatever it writes by then. What it wrote comes before the news of its end."""
        if len(self._pending) > MOST_LINE_BYTES:
            raise Overflowing
        seconds = 0 if self._ending else min(deadline - monotonic(), LONGEST_POLL_SECONDS)
        ready = dict(self._poller.poll(max(0, math.ceil(1000 * seconds))))
        if self._output in ready:
            if more := os.read(self._output, MOST_LINE_BYTES):
                self._pending += more
            else:
                self._poller.unregister(self._output)
                self._pending += b"\n"
        elif ready or self._ending:
            self._ending = self._ending or _how_it_ended(self._news.readline())
            raise Ended(self._ending)


def _how_it_ended(news: bytes) -> str:
    if not news:
        return "killed the process that had started it"
    code = int(news.split()[1])
    if code >= 0:
        return f"exited with status {code}"
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-code).name} ({signal.strsignal(-code)})"
    return f"was killed by signal {-code}"


def spin(poller: "select.poll") -> None:
    """Returns when there is something to read, or when it is better to sleep.

    A quick bot's answer comes sooner than a sleeping core can wake, so both sides stay up for it.
    That pays only while each of them has a core to itself.
    """
    until = monotonic() + SPIN_SECONDS
    while not poller.poll(0) and monotonic() < until:
        os.sched_yield()  # the other side may need this very core
