"""How much memory the embedded Redis may use when no limit is given."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MB = 1024**2
USUAL = 1024 * MB
LEAST = 32 * MB
MACHINE_SHARE = 0.25  # rewriting its log can double Redis, and the service needs memory too
LOADED_SHARE = 0.6  # the service starts to refuse new games at 75%


def default_limit(loaded: int, available: int) -> int:
    usual = max(LEAST, min(USUAL, available * MACHINE_SHARE))
    return math.ceil(max(usual, loaded / LOADED_SHARE) / MB) * MB


def available_bytes(root: Path = Path("/")) -> int:
    """The machine's memory, or less if a cgroup that we are in says so."""
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *_cgroup_limits(root)])


def _cgroup_limits(root: Path) -> Iterator[int]:
    try:
        memberships = (root / "proc/self/cgroup").read_text(errors="replace").splitlines()
    except OSError:
        return
    for membership in memberships:
        _, controllers, group = membership.split(":", 2)
        if not controllers:  # version 2
            mount, names = root / "sys/fs/cgroup", ["memory.max", "memory.high"]
        elif "memory" in controllers.split(","):
            mount, names = root / "sys/fs/cgroup/memory", ["memory.limit_in_bytes"]
        else:
            continue
        # A parent's limit binds too, and in a container the top may be all that is mounted.
        own = Path(group.lstrip("/"))
        for level in (own, *own.parents):
            for name in names:
                with suppress(OSError, ValueError):  # no such file, or "max"
                    yield int((mount / level / name).read_text())


def in_words(size: int) -> str:
    return f"{size / MB:,.1f} MB".replace(".0 ", " ")
