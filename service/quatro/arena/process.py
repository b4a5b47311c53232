"""Runs a bot's process, and exchanges lines with it.

Every wait takes a deadline, so nothing that the bot does can block the caller for ever.
"""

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
MAX_LINE_BYTES = 1 << 16
EXIT_TIMEOUT_SECONDS = 2  # A bot has this long to save its work once its input ends.
MAX_POLL_SECONDS = 3600
SIGNAL_WAIT_MS = 50
SPIN_SECONDS = 0.001
SHOW_STACK_SIGNAL = signal.SIGUSR2  # This makes a Python bot print its stack.


class BotTimedOut(Exception):
    """The deadline passed before the bot read its input or wrote a whole line."""


class LineTooLong(Exception):
    """The bot wrote more than MAX_LINE_BYTES without a newline."""


class BotExited(Exception):
    """The bot's process has ended.

    The message says how, and completes a sentence that starts with "it".
    """


def deadline_in(seconds: float | None) -> float:
    """Return the `monotonic()` time that is `seconds` from now, or infinity for None."""
    return math.inf if seconds is None else monotonic() + seconds


class BotProcess:
    """A bot's process under a supervisor, with pipes to its standard input and output.

    Deadlines are `monotonic()` times. The methods that wait for the bot may raise BotExited or
    LineTooLong.
    """

    def __init__(
        self,
        command: Sequence[str],
        *,
        environment: Mapping[str, str] | None = None,
        pass_fds: Sequence[int] = (),
        busy_wait: bool = False,
    ) -> None:
        """Start the command under a supervisor, or raise OSError if it cannot be run.

        The bot also inherits the file descriptors in `pass_fds`. With `busy_wait`, `receive` polls
        for a moment before it sleeps.
        """
        # The bot's end of the input pipe stays open here too, to show what the bot has not read.
        self._bot_input, self._input = os.pipe()
        self._output, bot_output = os.pipe()
        # The supervisor reports on this socket, and kills the bot when the socket is closed.
        self._control_socket, supervisor_socket = socket.socketpair()
        with supervisor_socket:
            self._supervisor = subprocess.Popen(
                [sys.executable, "-I", "-S", SUPERVISOR, str(supervisor_socket.fileno()), *command],
                stdin=self._bot_input,
                stdout=bot_output,
                pass_fds=[supervisor_socket.fileno(), *pass_fds],
                env=environment,
                start_new_session=True,  # This keeps a Ctrl-C from reaching the bot.
            )
        os.close(bot_output)
        os.set_blocking(self._input, False)
        self._open_fds = [self._bot_input, self._input, self._output]
        self._supervisor_messages = self._control_socket.makefile("rb", buffering=0)
        self._poller = select.poll()
        self._poller.register(self._output, select.POLLIN)
        self._poller.register(self._control_socket, select.POLLIN)
        self._busy_wait = busy_wait
        self._buffer = b""
        self._bytes_sent = self._bot_pid = 0
        self._exit_reason: str | None = None
        status, _, number = self._supervisor_messages.readline().partition(b" ")
        if status != b"started":
            self.kill()
            raise OSError(int(number or 0), os.strerror(int(number or 0)))
        self._bot_pid = int(number)

    @property
    def unfinished_line(self) -> bytes:
        """The buffered output that `receive` has not yet returned, without outer whitespace."""
        return self._buffer.strip()

    def has_read_anything(self) -> bool:
        """Return True if the bot has read at least one byte of what it was sent."""
        unread_count = fcntl.ioctl(self._bot_input, termios.FIONREAD, b"\0\0\0\0")
        return int.from_bytes(unread_count, sys.byteorder) < self._bytes_sent

    def wait_for_output(self, deadline: float) -> bool:
        """Wait for output that is not blank, and return True if some came by the deadline.

        The output is left for `receive`.
        """
        while not self.unfinished_line and monotonic() < deadline:
            self._buffer = b""
            self._read_output(deadline)
        return bool(self.unfinished_line)

    def has_ended(self) -> bool:
        """Return True if the bot or its supervisor has exited, without waiting."""
        return self._control_socket.fileno() in dict(self._poller.poll(0))

    def send(self, line: bytes, deadline: float) -> None:
        """Write all of `line` to the bot's input, or raise BotTimedOut at the deadline."""
        while line:
            try:
                sent = os.write(self._input, line)
            except BlockingIOError:
                self._read_output(min(deadline, monotonic() + 0.005))
                if monotonic() >= deadline:
                    raise BotTimedOut from None
            else:
                self._bytes_sent, line = self._bytes_sent + sent, line[sent:]

    def receive(self, deadline: float) -> bytes:
        """Return the bot's next line that is not blank, or raise BotTimedOut at the deadline."""
        is_late = False
        if self._busy_wait:
            spin_until_readable(self._poller)
        while True:
            self._buffer = self._buffer.lstrip()
            line, newline, rest = self._buffer.partition(b"\n")
            if newline:
                self._buffer = rest
                return line.rstrip()
            if is_late:
                raise BotTimedOut
            # The pipe is read once more after the deadline, in case this process was the slow one.
            is_late = monotonic() >= deadline
            self._read_output(deadline)

    def send_signal(self, signal_number: int) -> None:
        """Send a signal to the bot if it is still running, and give it a moment to act on that."""
        if not self.has_ended():
            with suppress(OSError):
                os.kill(self._bot_pid, signal_number)
            self._poller.poll(SIGNAL_WAIT_MS)

    def close_input(self) -> None:
        """Close the bot's standard input, if that is still open."""
        if self._input in self._open_fds:
            self._open_fds.remove(self._input)
            os.close(self._input)

    def close(self) -> None:
        """Close the bot's input, give the bot a moment to exit by itself, and then kill it."""
        self.close_input()
        try:
            deadline = deadline_in(EXIT_TIMEOUT_SECONDS)
            with suppress(BotExited):
                while monotonic() < deadline:
                    self._buffer = b""
                    self._read_output(deadline)
        finally:
            self.kill()

    def kill(self) -> None:
        """Kill the bot and its descendants at once, and close the pipes."""
        self._supervisor_messages.close()
        self._control_socket.close()
        try:
            self._supervisor.wait(EXIT_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            self._supervisor.kill()
        # If the bot has killed its supervisor, its process group must be killed from here.
        if self._supervisor.wait() and self._bot_pid:
            with suppress(OSError):
                os.killpg(self._bot_pid, signal.SIGKILL)
        while self._open_fds:
            os.close(self._open_fds.pop())

    def _read_output(self, deadline: float) -> None:
        """Wait until the deadline for the bot's next output, and add any that comes to the buffer.

        Raises BotExited if the bot has ended, but only after all that it wrote has been read.
        Raises LineTooLong if the buffer is already full.
        """
        if len(self._buffer) > MAX_LINE_BYTES:
            raise LineTooLong
        seconds = 0 if self._exit_reason else min(deadline - monotonic(), MAX_POLL_SECONDS)
        ready = dict(self._poller.poll(max(0, math.ceil(1000 * seconds))))
        if self._output in ready:
            if chunk := os.read(self._output, MAX_LINE_BYTES):
                self._buffer += chunk
            else:
                self._poller.unregister(self._output)
                self._buffer += b"\n"
        elif ready or self._exit_reason:
            self._exit_reason = self._exit_reason or _describe_exit(
                self._supervisor_messages.readline()
            )
            raise BotExited(self._exit_reason)


def _describe_exit(message: bytes) -> str:
    """Turn the supervisor's last message into words, such as "exited with status 1".

    The message is empty if the supervisor itself was killed.
    """
    if not message:
        return "killed the process that had started it"
    code = int(message.split()[1])
    if code >= 0:
        return f"exited with status {code}"
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-code).name} ({signal.strsignal(-code)})"
    return f"was killed by signal {-code}"


def spin_until_readable(poller: "select.poll") -> None:
    """Poll without sleeping until there is something to read, for SPIN_SECONDS at most.

    A quick bot's answer comes sooner than a sleeping core can wake, so both sides stay awake for
    it. That pays only while each side has a core to itself.
    """
    until = monotonic() + SPIN_SECONDS
    while not poller.poll(0) and monotonic() < until:
        os.sched_yield()  # The other side may need this very core.
