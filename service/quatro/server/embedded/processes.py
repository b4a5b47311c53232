"""Runs child processes that never outlive their parent, and handles the signals to stop."""

import argparse
import ctypes
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields

from quatro.settings import Settings

STOP_TIMEOUT_SECONDS = 12  # This is longer than gunicorn's own grace period.

_PR_SET_PDEATHSIG = 1

log = logging.getLogger(__name__)


def settings_from_arguments(arguments: argparse.Namespace) -> Settings:
    """Return the settings from the environment, overridden by the command line's flags.

    The flags are also put in `os.environ`. Children must get them that way, since `ps` would show a
    password on their command lines.
    """
    flags = {}
    for setting in fields(Settings):
        if (given := getattr(arguments, setting.name, None)) is not None:
            variable = f"QUATRO_{setting.name.upper()}"
            flags[variable] = f"--{setting.name.replace('_', '-')}"
            os.environ[variable] = given
    return Settings.from_env(flags=flags)


def print_notice(message: str) -> None:
    """Print one plain line on standard error, for whoever started the command."""
    with suppress(OSError):  # Standard error may go to a full disk.
        print(f"quatro: {message}", file=sys.stderr)


def stop_on_signals() -> threading.Event:
    """Return an event that is set when the process gets SIGINT, SIGTERM or SIGHUP.

    A SIGHUP that is already ignored, as under nohup, stays ignored.
    """
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            # A new thread sets the event, because the interrupted code may hold its lock.
            signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop


class ChildProcess:
    """A subprocess that starts at once, can be restarted, and on Linux ends with its parent."""

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        files: Sequence[int] = (),
        output: int | None = None,
        umask: int = -1,
    ) -> None:
        self._command, self._files = command, files
        self._output, self._umask = output, umask
        self._environment = {**os.environ, **(environment or {})}
        self._start()

    def _start(self) -> None:
        """Launch the command as a new process."""
        prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None
        self._started_at = time.monotonic()
        # The child has its own process group, so that Ctrl-C reaches only the parent, which then
        # stops its children in order.
        self.process = subprocess.Popen(
            self._command,
            env=self._environment,
            pass_fds=self._files,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr if self._output is None else self._output,
            stderr=self._output,
            umask=self._umask,
            start_new_session=True,
            preexec_fn=(lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)) if prctl else None,
        )

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    @property
    def exit_description(self) -> str:
        """A phrase that says how the process died, such as "exited with status 1"."""
        status = self.process.returncode
        return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"

    def restart_if_dead(self, name: str) -> None:
        """Start the process again if it has died, at most once a second. `name` is for the log."""
        if self.is_alive or time.monotonic() - self._started_at < 1:
            return
        self._start()
        log.warning("Restarted a process that had died", extra={"facts": {"name": name}})


class Backoff:
    """Chooses the pause before each restart, which grows for as long as restarts do not help."""

    MAX_PAUSE_SECONDS = 30
    HEALTHY_SECONDS = 10

    def __init__(self) -> None:
        self._next = 0

    def next_pause(self, served: float) -> int:
        """Return the seconds to wait before a restart, given how many the last run `served`.

        The pause doubles after each short run, and is 0 again after a healthy one.
        """
        pause = 0 if served >= self.HEALTHY_SECONDS else self._next
        self._next = min(max(1, 2 * pause), self.MAX_PAUSE_SECONDS)
        return pause


def stop_all(children: Sequence[ChildProcess], seconds: float = STOP_TIMEOUT_SECONDS) -> None:
    """Terminate the children and wait for them. Kill any that take longer than `seconds`."""
    for child in children:
        child.process.terminate()
    for child in children:
        try:
            child.process.wait(seconds)
        except subprocess.TimeoutExpired:
            os.killpg(child.process.pid, signal.SIGKILL)
            child.process.wait()
