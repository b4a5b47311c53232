"""Starts the embedded Redis, keeps it running, and says why whenever it cannot be used."""

import logging
import os
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from quatro.errors import CommandError
from quatro.server.embedded import data_folder, memory, zero_tail
from quatro.server.embedded.processes import Backoff, ChildProcess, print_notice, stop_all
from quatro.settings import Settings
from quatro.store import embedded, programs, topology
from quatro.store.failures import StorageUnavailable

SOCKET = "redis.sock"
LONGEST_SOCKET_PATH = 100
STOP_SECONDS = 30
QUIET_SECONDS = 2.0  # a shorter wait is not worth a word
REPEAT_SECONDS = 30.0
MAX_UNUSABLE_SECONDS = 60.0  # for a Redis that is neither usable nor loading
DISK_CHECK_SECONDS = 1.0  # between looks at a full disk
LAST_LINES = 3  # of its output, to explain a death
_CRASH = "BUG REPORT START"

log = logging.getLogger(__name__)


class Failure(Exception):
    """Redis has died, or is no use. The message says why."""


class DamagedLog(CommandError):
    """Redis refuses to load the log in a data folder."""

    def __init__(self, folder: Path, damage: str) -> None:
        super().__init__(
            f"Redis's log in {folder} is damaged ({damage}), and is left as it is. Restore your "
            "last backup with `quatro admin restore FILE --data-dir NEW`, and serve that folder. "
            'With no backup, see "A damaged log" in docs/reference/redis.md'
        )


class RedisOutput:
    """What Redis prints. It comes through a pipe, since its log's disk may be full."""

    def __init__(self, log: Path) -> None:
        self._log = log
        self._reader, self.writer = os.pipe()
        os.set_blocking(self._reader, False)
        self._lines: deque[str] = deque(maxlen=LAST_LINES)
        self.forget()

    def forget(self) -> None:
        """What it has said so far will not explain a later death."""
        self._lines.clear()
        self._unfinished = b""
        self._crashed = False

    def collect(self) -> None:
        """Call it often: Redis waits while the pipe is full."""
        with suppress(BlockingIOError):
            printed = os.read(self._reader, 1024 * 1024)  # more than a pipe holds
            with suppress(OSError), open(self._log, "ab", opener=data_folder.open_private) as log:
                log.write(printed)
            *lines, self._unfinished = (self._unfinished + printed).split(b"\n")
            for line in lines:
                self._remember(line.decode(errors="replace").strip())

    def _remember(self, line: str) -> None:
        # A crash report names the fault first. Further down it can quote a hand.
        if _CRASH in line:
            self._lines.clear()
            self._crashed = True
        elif line and not (self._crashed and len(self._lines) >= 2):
            self._lines.append(line)

    def last_words(self) -> list[str]:
        self.collect()
        self._remember(self._unfinished.decode(errors="replace").strip())
        self._unfinished = b""
        return list(self._lines)

    def close(self) -> None:
        self.collect()
        os.close(self._reader)
        os.close(self.writer)


class EmbeddedRedis:
    def __init__(
        self, settings: Settings, folder: Path, cleanup: ExitStack, options: Sequence[str] = ()
    ) -> None:
        self._program, self._options = _choose_program(), options
        self._folder = folder.expanduser().absolute()
        self._lock = data_folder.lock(self._folder, cleanup)
        data_folder.make_private(self._folder)
        data_folder.refuse_snapshot(self._folder)
        self._socket = _socket_path(self._folder, cleanup)
        url = f"unix://{quote(str(self._socket))}"
        self.settings = replace(settings, redis_url=url, redis_mode="standalone")
        self._link = topology.connect(self.settings)
        self._limit = settings.redis_memory  # None until the default is known
        self._output = RedisOutput(self._folder / embedded.LOG_FILE)
        self._backoff = Backoff()
        self._child: ChildProcess | None = None
        self._usable_since: float | None = None
        self._hopeful_at = self._speak_at = self._restart_at = 0.0
        cleanup.callback(self._output.close)
        cleanup.callback(self._stop)

    def start(self, stop: threading.Event) -> None:
        """Returns when it is usable, or when told to stop."""
        try:
            with zero_tail.removed(self._folder):
                self._load(stop)
        except (Failure, OSError) as failure:
            if damage := embedded.log_damage(str(failure)):
                raise DamagedLog(self._folder, damage) from None
            raise CommandError(
                f"{self._program} could not start in {self._folder}: {failure}"
            ) from None
        if data_folder.is_full(self._folder):
            print_notice(f"Expect 503s: {data_folder.no_room(self._folder)}.")

    def _load(self, stop: threading.Event) -> None:
        """Start Redis on its log, and let it drop half a change only from the log's very end.

        Left to itself, Redis would also cut short a damaged earlier file, and only then refuse it.
        """
        try:
            self._launch(embedded.KEEP_CUT_OFF_FILES)
            self._wait_until_usable(stop)
        except Failure as failure:
            if not embedded.ends_in_half_a_change(self._folder, str(failure)):
                raise
            self._launch()
            self._wait_until_usable(stop)

    def _wait_until_usable(self, stop: threading.Event) -> None:
        while self._usable_since is None and not stop.wait(0.05):
            self._watch(print_notice)

    def supervise(self) -> None:
        """Call it a few times a second."""
        try:
            if self._child:
                self._watch(log.warning)
            elif time.monotonic() >= self._restart_at:
                self._restart()
        except Failure as failure:
            now = time.monotonic()
            pause = self._backoff.next_pause(served=now - (self._usable_since or now))
            self._stop()
            self._usable_since = None
            self._restart_at, self._speak_at = now + pause, now + REPEAT_SECONDS
            facts = {"folder": str(self._folder), "cause": str(failure), "pause_seconds": pause}
            log.error("The embedded Redis has stopped", extra={"facts": facts})

    def _restart(self) -> None:
        # On a full disk it would load its whole log, only to die at the first write.
        if data_folder.is_full(self._folder):
            self._restart_at = time.monotonic() + DISK_CHECK_SECONDS
            self._now_and_then(log.error, f"Still waiting: {data_folder.no_room(self._folder)}")
            return
        self._launch()
        log.warning("Restarted a process that had died", extra={"facts": {"name": "Redis"}})

    def _launch(self, options: Sequence[str] = ()) -> None:
        command = embedded.command(self._program, self._folder, self._socket)
        command += [*embedded.supervised(self._limit or 0), *self._options, *options]
        self._output.collect()
        self._output.forget()
        try:
            # Redis holds the lock too, so that no second one can start on its files while it lives.
            self._child = ChildProcess(
                command, files=[self._lock], output=self._output.writer, umask=0o077
            )
        except OSError as error:
            raise Failure(f"it cannot be run ({error.strerror})") from None
        self._hopeful_at = time.monotonic()
        self._speak_at = self._hopeful_at + QUIET_SECONDS

    def _stop(self) -> None:
        if self._child:
            stop_all([self._child], STOP_SECONDS)
        self._child = None

    def _watch(self, tell: Callable[[str], None]) -> None:
        self._output.collect()
        if self._child and not self._child.is_alive:
            raise self._failure(f"it {self._child.ending}")
        if self._usable_since is not None:
            return
        try:
            self._fit_limit(embedded.memory_when_usable(self._link), tell)
        except StorageUnavailable as error:
            self._keep_waiting(error.cause, tell)
        else:
            self._usable_since = time.monotonic()
            self._output.forget()

    def _keep_waiting(self, cause: str, tell: Callable[[str], None]) -> None:
        if cause == embedded.LOADING:
            self._hopeful_at = time.monotonic()
            news = f"Redis is loading the games in {self._folder}; a big log may take minutes."
        elif time.monotonic() - self._hopeful_at > MAX_UNUSABLE_SECONDS:
            raise self._failure(
                f"it ran, but was of no use for {MAX_UNUSABLE_SECONDS:g} s ({cause})"
            )
        else:
            news = f"Waiting for {self._program}, which runs but cannot be used yet ({cause})."
        self._now_and_then(tell, news)

    def _now_and_then(self, tell: Callable[[str], None], news: str) -> None:
        if time.monotonic() >= self._speak_at:
            self._speak_at = time.monotonic() + REPEAT_SECONDS
            tell(news)

    def _fit_limit(self, loaded: int, tell: Callable[[str], None]) -> None:
        holds = f"Redis holds {memory.in_words(loaded)}"
        if self._limit is None:
            available = memory.available_bytes()
            limit = memory.default_limit(loaded, available)
            embedded.limit_memory(self._link, limit)
            self._limit = limit
            if limit > memory.default_limit(0, available):
                tell(
                    f"{holds}, so its memory limit is raised to {memory.in_words(limit)}, "
                    f"of the {memory.in_words(available)} here. --redis-memory sets another."
                )
        elif 0 < self._limit < loaded:
            tell(
                f"{holds}, more than its limit of {memory.in_words(self._limit)}. Nothing is "
                "dropped, but changes get 503s; raise --redis-memory or QUATRO_REDIS_MEMORY."
            )

    def _failure(self, what_happened: str) -> Failure:
        words = "\n".join(self._output.last_words())
        if embedded.blames_the_disk(words) or data_folder.is_full(self._folder):
            what_happened = data_folder.no_room(self._folder)
        return Failure(f"{what_happened}. Its last words:\n{words}" if words else what_happened)


def _choose_program() -> str:
    found = programs.find_program()
    passed_over = "; ".join(found.passed_over)
    if not found.program:
        fault = (
            f"No usable Redis was found ({passed_over})" if passed_over else "No Redis was found"
        )
        raise CommandError(f"{fault}; install redis-server 7.0 or later, or give --redis-url")
    if passed_over:
        print_notice(f"{passed_over}; using {found.program} instead.")
    return found.program


def redis_url_for(folder: Path) -> str:
    """Of the Redis that is running on this folder."""
    path = folder.absolute() / SOCKET
    return f"unix://{quote(str(path.readlink() if path.is_symlink() else path))}"


def _socket_path(folder: Path, cleanup: ExitStack) -> Path:
    path = folder / SOCKET
    if len(bytes(path)) <= LONGEST_SOCKET_PATH:
        return path
    try:
        short = Path(
            cleanup.enter_context(tempfile.TemporaryDirectory(prefix="quatro-")), path.name
        )
        path.unlink(missing_ok=True)
        path.symlink_to(short)  # for `quatro admin`
        cleanup.callback(path.unlink, missing_ok=True)
        return short
    except OSError as error:
        raise CommandError(f"Cannot make a folder for Redis's socket: {error}") from None
