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
MAX_SOCKET_PATH_BYTES = 100
REDIS_STOP_TIMEOUT_SECONDS = 30
QUIET_SECONDS = 2.0  # A wait that is shorter than this is not reported.
REPEAT_SECONDS = 30.0  # A longer wait is reported again this often.
# Redis is given up on if it is neither usable nor loading for this long.
MAX_UNUSABLE_SECONDS = 60.0
DISK_CHECK_SECONDS = 1.0  # A full disk is checked this often.
MAX_LAST_LINES = 3  # This many lines of Redis's output are kept, to explain its death.
_CRASH = "BUG REPORT START"

log = logging.getLogger(__name__)


class RedisFailure(Exception):
    """Redis has died, or cannot be used. The message says why."""


class DamagedLog(CommandError):
    """Redis refuses to load the log in a data folder."""

    def __init__(self, folder: Path, damage: str) -> None:
        super().__init__(
            f"Redis's log in {folder} is damaged ({damage}), and is left as it is. Restore your "
            "last backup with `quatro admin restore FILE --data-dir NEW`, and serve that folder. "
            'With no backup, see "A damaged log" in docs/reference/failures.md'
        )


class RedisOutput:
    """Copies what Redis prints to a log file, and remembers the last few lines.

    The output comes through a pipe, because the log file's disk may be full.
    """

    def __init__(self, log: Path) -> None:
        self._log = log
        self._reader, self.writer = os.pipe()
        os.set_blocking(self._reader, False)
        self._lines: deque[str] = deque(maxlen=MAX_LAST_LINES)
        self.forget()

    def forget(self) -> None:
        """Discard the remembered lines, which would not explain a later death."""
        self._lines.clear()
        self._unfinished = b""
        self._crashed = False

    def collect(self) -> None:
        """Read what is waiting in the pipe, append it to the log file, and remember its lines.

        Call this often, because Redis blocks while the pipe is full.
        """
        with suppress(BlockingIOError):
            printed = os.read(self._reader, 1024 * 1024)  # This is more than a pipe holds.
            with suppress(OSError), open(self._log, "ab", opener=data_folder.open_private) as log:
                log.write(printed)
            *lines, self._unfinished = (self._unfinished + printed).split(b"\n")
            for line in lines:
                self._remember(line.decode(errors="replace").strip())

    def _remember(self, line: str) -> None:
        """Keep a line among the last few. After a crash, keep only the report's first two."""
        # A crash report names the fault first. Further down it can quote a hand.
        if _CRASH in line:
            self._lines.clear()
            self._crashed = True
        elif line and not (self._crashed and len(self._lines) >= 2):
            self._lines.append(line)

    def last_words(self) -> list[str]:
        """Return the last few lines that Redis printed, which may explain why it died."""
        self.collect()
        self._remember(self._unfinished.decode(errors="replace").strip())
        self._unfinished = b""
        return list(self._lines)

    def close(self) -> None:
        """Collect any remaining output, and close the pipe."""
        self.collect()
        os.close(self._reader)
        os.close(self.writer)


class EmbeddedRedis:
    """A private Redis server on a data folder, which this process starts and supervises."""

    def __init__(
        self, settings: Settings, folder: Path, cleanup: ExitStack, options: Sequence[str] = ()
    ) -> None:
        """Choose the program and lock the folder. `cleanup` stops Redis and frees the lock."""
        self._program, self._options = _choose_program(), options
        self._folder = folder.expanduser().absolute()
        self._lock = data_folder.lock(self._folder, cleanup)
        data_folder.make_private(self._folder)
        data_folder.refuse_snapshot(self._folder)
        self._socket = _socket_path(self._folder, cleanup)
        url = f"unix://{quote(str(self._socket))}"
        self.settings = replace(settings, redis_url=url, redis_mode="standalone")
        self._connection = topology.connect(self.settings)
        self._limit = settings.redis_memory  # This is None until the default is known.
        self._output = RedisOutput(self._folder / embedded.LOG_FILE)
        self._backoff = Backoff()
        self._child: ChildProcess | None = None
        self._usable_since: float | None = None
        self._last_progress_at = self._next_report_at = self._restart_at = 0.0
        cleanup.callback(self._output.close)
        cleanup.callback(self._stop)

    def start(self, stop: threading.Event) -> None:
        """Start Redis, and wait until it is usable or `stop` is set.

        This raises CommandError if Redis cannot start.
        """
        try:
            with zero_tail.removed(self._folder):
                self._load(stop)
        except (RedisFailure, OSError) as failure:
            if damage := embedded.log_damage(str(failure)):
                raise DamagedLog(self._folder, damage) from None
            raise CommandError(
                f"{self._program} could not start in {self._folder}: {failure}"
            ) from None
        if data_folder.is_full(self._folder):
            print_notice(f"Expect 503s: {data_folder.disk_full_message(self._folder)}.")

    def _load(self, stop: threading.Event) -> None:
        """Start Redis on its log, and let it drop half a change only from the log's very end.

        Left to itself, Redis would also cut short a damaged earlier file, and only then refuse it.
        """
        try:
            self._launch(embedded.KEEP_CUT_OFF_FILES)
            self._wait_until_usable(stop)
        except RedisFailure as failure:
            if not embedded.ends_in_half_a_change(self._folder, str(failure)):
                raise
            self._launch()
            self._wait_until_usable(stop)

    def _wait_until_usable(self, stop: threading.Event) -> None:
        """Poll Redis until it is usable or `stop` is set. Raise RedisFailure if it fails."""
        while self._usable_since is None and not stop.wait(0.05):
            self._poll(print_notice)

    def supervise(self) -> None:
        """Check on Redis, and restart it after a pause if it has failed.

        Call this a few times a second.
        """
        try:
            if self._child:
                self._poll(log.warning)
            elif time.monotonic() >= self._restart_at:
                self._restart()
        except RedisFailure as failure:
            now = time.monotonic()
            pause = self._backoff.next_pause(served=now - (self._usable_since or now))
            self._stop()
            self._usable_since = None
            self._restart_at, self._next_report_at = now + pause, now + REPEAT_SECONDS
            facts = {"folder": str(self._folder), "cause": str(failure), "pause_seconds": pause}
            log.error("The embedded Redis has stopped", extra={"facts": facts})

    def _restart(self) -> None:
        """Launch Redis again, or put that off while the disk is full."""
        # On a full disk Redis would load its whole log, only to die at the first write.
        if data_folder.is_full(self._folder):
            self._restart_at = time.monotonic() + DISK_CHECK_SECONDS
            self._report_if_due(
                log.error, f"Still waiting: {data_folder.disk_full_message(self._folder)}"
            )
            return
        self._launch()
        log.warning("Restarted a process that had died", extra={"facts": {"name": "Redis"}})

    def _launch(self, options: Sequence[str] = ()) -> None:
        """Start the Redis process with these extra options, without waiting for it to load."""
        command = embedded.command(self._program, self._folder, self._socket)
        command += [*embedded.supervision_arguments(self._limit or 0), *self._options, *options]
        self._output.collect()
        self._output.forget()
        try:
            # Redis holds the lock too, so that no second one can start on its files while it lives.
            self._child = ChildProcess(
                command, files=[self._lock], output=self._output.writer, umask=0o077
            )
        except OSError as error:
            raise RedisFailure(f"it cannot be run ({error.strerror})") from None
        self._last_progress_at = time.monotonic()
        self._next_report_at = self._last_progress_at + QUIET_SECONDS

    def _stop(self) -> None:
        """Stop the Redis process, if there is one, and wait for it to end."""
        if self._child:
            stop_all([self._child], REDIS_STOP_TIMEOUT_SECONDS)
        self._child = None

    def _poll(self, report: Callable[[str], None]) -> None:
        """Collect Redis's output and note if it has become usable. Raise RedisFailure if dead.

        Messages for the user are passed to `report`.
        """
        self._output.collect()
        if self._child and not self._child.is_alive:
            raise self._build_failure(f"it {self._child.exit_description}")
        if self._usable_since is not None:
            return
        try:
            self._apply_memory_limit(embedded.read_used_memory(self._connection), report)
        except StorageUnavailable as error:
            self._keep_waiting(error.cause, report)
        else:
            self._usable_since = time.monotonic()
            self._output.forget()

    def _keep_waiting(self, cause: str, report: Callable[[str], None]) -> None:
        """Report why Redis is not usable yet, or raise RedisFailure if it has taken too long.

        Time that Redis spends loading its data does not count.
        """
        if cause == embedded.LOADING_CAUSE:
            self._last_progress_at = time.monotonic()
            message = f"Redis is loading the games in {self._folder}; a big log may take minutes."
        elif time.monotonic() - self._last_progress_at > MAX_UNUSABLE_SECONDS:
            raise self._build_failure(
                f"it ran, but was of no use for {MAX_UNUSABLE_SECONDS:g} s ({cause})"
            )
        else:
            message = f"Waiting for {self._program}, which runs but cannot be used yet ({cause})."
        self._report_if_due(report, message)

    def _report_if_due(self, report: Callable[[str], None], message: str) -> None:
        """Pass a message to `report`, but at most once every REPEAT_SECONDS."""
        if time.monotonic() >= self._next_report_at:
            self._next_report_at = time.monotonic() + REPEAT_SECONDS
            report(message)

    def _apply_memory_limit(self, loaded_bytes: int, report: Callable[[str], None]) -> None:
        """Give Redis its default memory limit if none was chosen, now that its data is loaded.

        Tell the user if the data needed a higher default, or exceeds the limit that they chose.
        """
        holds = f"Redis holds {memory.format_size(loaded_bytes)}"
        if self._limit is None:
            available = memory.available_bytes()
            limit = memory.default_limit(loaded_bytes, available)
            embedded.limit_memory(self._connection, limit)
            self._limit = limit
            if limit > memory.default_limit(0, available):
                report(
                    f"{holds}, so its memory limit is raised to {memory.format_size(limit)}, "
                    f"of the {memory.format_size(available)} here. --redis-memory sets another."
                )
        elif 0 < self._limit < loaded_bytes:
            report(
                f"{holds}, more than its limit of {memory.format_size(self._limit)}. Nothing is "
                "dropped, but changes get 503s; raise --redis-memory or QUATRO_REDIS_MEMORY."
            )

    def _build_failure(self, what_happened: str) -> RedisFailure:
        """Return a RedisFailure with Redis's last output, which blames the disk if it is full."""
        words = "\n".join(self._output.last_words())
        if embedded.blames_the_disk(words) or data_folder.is_full(self._folder):
            what_happened = data_folder.disk_full_message(self._folder)
        return RedisFailure(
            f"{what_happened}. Its last words:\n{words}" if words else what_happened
        )


def _choose_program() -> str:
    """Return the path of the Redis server to run, or raise CommandError if none is usable."""
    found = programs.find_program()
    skipped = "; ".join(found.skipped)
    if not found.program:
        fault = f"No usable Redis was found ({skipped})" if skipped else "No Redis was found"
        raise CommandError(f"{fault}; install redis-server 7.0 or later, or give --redis-url")
    if skipped:
        print_notice(f"{skipped}; using {found.program} instead.")
    return found.program


def redis_url_for(folder: Path) -> str:
    """Return the URL of the embedded Redis that is running on this data folder."""
    path = folder.absolute() / SOCKET
    return f"unix://{quote(str(path.readlink() if path.is_symlink() else path))}"


def _socket_path(folder: Path, cleanup: ExitStack) -> Path:
    """Return the path for Redis's unix socket, which is in the data folder if that fits.

    If the path would be too long, the socket goes in a temporary folder, with a link to it.
    """
    path = folder / SOCKET
    if len(bytes(path)) <= MAX_SOCKET_PATH_BYTES:
        return path
    try:
        short = Path(
            cleanup.enter_context(tempfile.TemporaryDirectory(prefix="quatro-")), path.name
        )
        path.unlink(missing_ok=True)
        path.symlink_to(short)  # `quatro admin` finds the socket by this link.
        cleanup.callback(path.unlink, missing_ok=True)
        return short
    except OSError as error:
        raise CommandError(f"Cannot make a folder for Redis's socket: {error}") from None
