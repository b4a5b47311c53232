"""The private Redis that `quatro serve` starts when it is given none."""

import re
import time
from pathlib import Path

from quatro.store.clock import Clock
from quatro.store.connection import Connection

LOG = "redis.log"  # in the data folder, since its lines are not JSON
LOADING = "BusyLoadingError"  # the cause of an Unavailable while it reads its log

LOG_FOLDER = "appendonlydir"
SINGLE_LOG = "appendonly.aof"  # Redis moves it into LOG_FOLDER as it starts
SNAPSHOT = "dump.rdb"
DATA = (LOG_FOLDER, SINGLE_LOG, SNAPSHOT)

# Redis reads a snapshot only if it keeps no log.
GIVEN_SNAPSHOT = "given.rdb"
FROM_GIVEN_SNAPSHOT = ("--appendonly", "no", "--dbfilename", GIVEN_SNAPSHOT)

# All that a Redis of any version leaves in its folder.
FILES = (
    *DATA,
    f"{LOG_FOLDER}/*appendonly.aof*",
    "temp-rewriteaof-*.aof",
    "temp-[0-9]*.rdb",
    LOG,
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
    "logfile": LOG,
}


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
    manifest = (folder / LOG_FOLDER / "appendonly.aof.manifest").read_text()
    names = re.findall(r"^file (\S+) .*\btype [bi]\b", manifest, re.MULTILINE)
    return [folder / LOG_FOLDER / name for name in names]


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
