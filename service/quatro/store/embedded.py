"""The private Redis that `quatro serve` starts when it is given none."""

import re
from pathlib import Path

from quatro.store import programs
from quatro.store.clock import Clock
from quatro.store.connection import Connection

LOG = "redis.log"  # in the data folder, since its lines are not JSON
LOADING = "BusyLoadingError"  # the cause of an Unavailable while it reads its log

# All that a Redis of any version leaves in its folder.
FILES = (
    "appendonlydir",
    "appendonlydir/*appendonly.aof*",
    "appendonly.aof",
    "temp-rewriteaof-*.aof",
    "dump.rdb",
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


def find_program() -> str | None:
    return programs.search().program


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


def blames_the_disk(last_words: str) -> bool:
    """The room may be back by the time that we look, as when a rewrite's file is removed."""
    return "No space left on device" in last_words or "quota exceeded" in last_words
