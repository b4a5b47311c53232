"""The private Redis that `quatro serve` starts when it is given none."""

import re
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from quatro.store.clock import Clock
from quatro.store.connection import Connection

LOG_FILE = "redis.log"  # in the data folder, since its lines are not JSON
LOADING = "BusyLoadingError"  # the cause of an Unavailable while it reads its log

LOG_FOLDER = "appendonlydir"
MANIFEST = f"{LOG_FOLDER}/appendonly.aof.manifest"  # It lists the files of the log.
SINGLE_LOG = "appendonly.aof"  # Redis moves it into LOG_FOLDER as it starts
SNAPSHOT = "dump.rdb"
DATA = (LOG_FOLDER, SINGLE_LOG, SNAPSHOT)

# Redis reads a snapshot only if it keeps no log.
GIVEN_SNAPSHOT = "given.rdb"
FROM_GIVEN_SNAPSHOT = ("--appendonly", "no", "--dbfilename", GIVEN_SNAPSHOT)

# Redis then refuses a file that ends within a change, and leaves that file as it is.
KEEP_CUT_OFF_FILES = ("--aof-load-truncated", "no")

# All that a Redis of any version leaves in its folder.
FILES = (
    *DATA,
    f"{LOG_FOLDER}/*appendonly.aof*",
    "temp-rewriteaof-*.aof",
    "temp-[0-9]*.rdb",
    LOG_FILE,
)

# No snapshots, and no snapshot at the head of the log: Redis 7.0 cannot read Valkey 9's, and a
# data folder must open whichever program is found next time. `everysec` could hold back a write
# that was acknowledged.
OPTIONS = {
    "port": "0",
    "unixsocketperm": "700",
    "appendonly": "yes",
    "appendfsync": "always",
    "aof-use-rdb-preamble": "no",
    "save": "",
    "maxmemory-policy": "noeviction",
    "loglevel": "warning",
    "logfile": LOG_FILE,
}

_LOG_DAMAGE = re.compile(
    r"(Bad file format|Unexpected end of file|Unknown command '.*') reading the append only file"
    r" [\w.]*\w|Invalid AOF manifest file format"
    r"|The AOF file \S+ doesn't exist"
)


def command(program: str, folder: Path, socket: Path) -> list[str]:
    options = {"dir": str(folder), "unixsocket": str(socket), **OPTIONS}  # `dir` before `logfile`
    return [program, *(part for name, value in options.items() for part in (f"--{name}", value))]


def supervised(memory_limit: int) -> list[str]:
    """More arguments, for a parent that reads what Redis prints and writes its log for it."""
    return ["--logfile", "", "--maxmemory", str(memory_limit)]


def memory_when_usable(connection: Connection) -> int:
    """The bytes that it uses. Raises Unavailable until it has loaded and runs our scripts."""
    Clock(connection).synchronise()
    return int(re.findall(rb"\bused_memory:(\d+)", connection.call("INFO", "memory"))[0])


def limit_memory(connection: Connection, limit: int) -> None:
    connection.call("CONFIG", "SET", "maxmemory", limit)


def log_files(folder: Path) -> list[Path]:
    """In order: the base, and then the increments. Type `h` is what a rewrite has outdated."""
    manifest = (folder / MANIFEST).read_text()
    names = re.findall(r"^file (\S+) .*\btype [bi]\b", manifest, re.MULTILINE)
    return [folder / LOG_FOLDER / name for name in names]


def newest_log_file(folder: Path) -> Path | None:
    """Return the file that Redis last appended to, or None if the folder has no such file."""
    paths = log_files(folder) if (folder / MANIFEST).exists() else [folder / SINGLE_LOG]
    return paths[-1] if paths and paths[-1].is_file() else None


def copy_log(parts: Sequence[BinaryIO], folder: Path) -> None:
    """Give an empty folder a log made of these files: a base, and then its increments.

    The files stay apart, because Redis forgives a cut-off end only in the last one.
    """
    (folder / LOG_FOLDER).mkdir()
    with open(folder / MANIFEST, "w") as manifest:
        for index, part in enumerate(parts):
            with open(folder / LOG_FOLDER / f"copy{index}.aof", "wb") as copy:
                shutil.copyfileobj(part, copy)
            manifest.write(f"file copy{index}.aof seq {index + 1} type {'i' if index else 'b'}\n")


def rewrite_log(connection: Connection) -> bool:
    """Waits for the end, and says whether it worked."""
    connection.call("BGREWRITEAOF")
    while True:
        state = connection.call("INFO", "persistence")
        if not re.search(rb"aof_rewrite_(in_progress|scheduled):1", state):
            return b"aof_last_bgrewrite_status:ok" in state
        time.sleep(0.05)


def blames_the_disk(last_words: str) -> bool:
    """The room may be back by the time that we look, as when a rewrite's file is removed."""
    return "No space left on device" in last_words or "quota exceeded" in last_words


def log_damage(last_words: str) -> str | None:
    """Return the part of Redis's last words which says that its log is damaged, if they do.

    The rest of such a line advises a repair program that may not be installed.
    """
    found = _LOG_DAMAGE.search(last_words)
    return found[0] if found else None


def ends_in_half_a_change(folder: Path, last_words: str) -> bool:
    """Return True if Redis's only complaint is that the log's newest file ends too soon."""
    newest = newest_log_file(folder)
    complaint = "Unexpected end of file reading the append only file"
    return newest is not None and log_damage(last_words) == f"{complaint} {newest.name}"
