"""Knows the options, files and messages of the Redis that `quatro serve` starts for itself.

"The log" in this module is Redis's append-only file (AOF). What Redis prints goes to LOG_FILE.
"""

import re
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from quatro.store.clock import Clock
from quatro.store.connection import Connection

# Redis's messages go to a file in the data folder, because they are not JSON.
LOG_FILE = "redis.log"
# This is the `cause` of a StorageUnavailable while Redis loads its log.
LOADING_CAUSE = "BusyLoadingError"

LOG_FOLDER = "appendonlydir"
MANIFEST = f"{LOG_FOLDER}/appendonly.aof.manifest"  # It lists the files of the log.
SINGLE_LOG = "appendonly.aof"  # Redis moves this file into LOG_FOLDER as it starts.
SNAPSHOT = "dump.rdb"
DATA_FILES = (LOG_FOLDER, SINGLE_LOG, SNAPSHOT)

# Redis reads a snapshot only if it keeps no log.
GIVEN_SNAPSHOT = "given.rdb"
FROM_GIVEN_SNAPSHOT = ("--appendonly", "no", "--dbfilename", GIVEN_SNAPSHOT)

# Redis then refuses a file that ends within a change, and leaves that file as it is.
KEEP_CUT_OFF_FILES = ("--aof-load-truncated", "no")

# These patterns match every file that a Redis of any version leaves in its folder.
FILE_PATTERNS = (
    *DATA_FILES,
    f"{LOG_FOLDER}/*appendonly.aof*",
    "temp-rewriteaof-*.aof",
    "temp-[0-9]*.rdb",
    LOG_FILE,
)

# Snapshots are off, also at the head of the log: Redis 7.0 cannot read Valkey 9's, and a data
# folder must open with whichever program is found next time. `appendfsync` is `always`, because
# `everysec` could hold back a write that was acknowledged.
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
    """Return the command line that runs Redis on this data folder and unix socket."""
    # `dir` must come before `logfile`, which is relative to it.
    options = {"dir": str(folder), "unixsocket": str(socket), **OPTIONS}
    return [program, *(part for name, value in options.items() for part in (f"--{name}", value))]


def supervision_arguments(memory_limit_bytes: int) -> list[str]:
    """Return extra Redis arguments that set its memory limit and make it log to stdout.

    The parent process reads that output, and writes LOG_FILE itself.
    """
    return ["--logfile", "", "--maxmemory", str(memory_limit_bytes)]


def read_used_memory(connection: Connection) -> int:
    """Return the bytes of memory that Redis uses.

    This raises StorageUnavailable until Redis has loaded its data and can run our scripts.
    """
    Clock(connection).synchronise()
    return int(re.findall(rb"\bused_memory:(\d+)", connection.call("INFO", "memory"))[0])


def limit_memory(connection: Connection, limit_bytes: int) -> None:
    """Set a running Redis's `maxmemory`."""
    connection.call("CONFIG", "SET", "maxmemory", limit_bytes)


def log_files(folder: Path) -> list[Path]:
    """Return the paths of a data folder's append-only files: the base, and then the increments.

    Files of type `h`, which a rewrite has outdated, are left out.
    """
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
    """Make Redis compact its append-only log, wait for the end, and return True if it worked."""
    connection.call("BGREWRITEAOF")
    while True:
        state = connection.call("INFO", "persistence")
        if not re.search(rb"aof_rewrite_(in_progress|scheduled):1", state):
            return b"aof_last_bgrewrite_status:ok" in state
        time.sleep(0.05)


def blames_the_disk(last_words: str) -> bool:
    """Return True if a dead Redis's last output says that its disk was full.

    Testing the disk is not enough. It may have room again, as when a rewrite's file is removed.
    """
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
