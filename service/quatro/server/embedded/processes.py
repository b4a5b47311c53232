"""Child processes that never outlive their parent, and the signals that stop it."""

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

STOP_TIMEOUT_SECONDS = 12  # longer than gunicorn's own grace

_PR_SET_PDEATHSIG = 1

log = logging.getLogger(__name__)


def settings_from_arguments(arguments: argparse.Namespace) -> Settings:
    """Flags override variables, and reach children as variables: `ps` would show a password."""
    flags = {}
    for setting in fields(Settings):
        if (given := getattr(arguments, setting.name, None)) is not None:
            variable = f"QUATRO_{setting.name.upper()}"
            flags[variable] = f"--{setting.name.replace('_', '-')}"
            os.environ[variable] = given
    return Settings.from_env(flags=flags)


def print_notice(news: str) -> None:
    """One plain line for whoever started us."""
    with suppress(OSError):  # it may go to a full disk
        print(f"quatro: {news}", file=sys.stderr)


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            # From a thread: the interrupted code may hold the event's lock.
            signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop


class ChildProcess:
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
        prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None
        self._started = time.monotonic()
        # Its own process group, so that Ctrl-C reaches only the parent, which stops all in order.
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
    def ending(self) -> str:
        """How it died."""
        status = self.process.returncode
        return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"

    def restart_if_dead(self, name: str) -> None:
        """Start it again if it has died, but not more than once a second."""
        if self.is_alive or time.monotonic() - self._started < 1:
            return
        self._start()
        log.warning("Restarted a process that had died", extra={"facts": {"name": name}})


class Backoff:
    """Pauses before restarts, which grow for as long as the restarts do not help."""

    LONGEST_SECONDS = 30
    HEALTHY_SECONDS = 10

    def __init__(self) -> None:
        self._next = 0

    def next_pause(self, served: float) -> int:
        """`served` is for how many seconds the last start was of use."""
        pause = 0 if served >= self.HEALTHY_SECONDS else self._next
        self._next = min(max(1, 2 * pause), self.LONGEST_SECONDS)
        return pause


def stop_all(children: Sequence[ChildProcess], seconds: float = STOP_TIMEOUT_SECONDS) -> None:
    for child in children:
        child.process.terminate()
    for child in children:
        try:
            child.process.wait(seconds)
        except subprocess.TimeoutExpired:
            os.killpg(child.process.pid, signal.SIGKILL)
            child.process.wait()
