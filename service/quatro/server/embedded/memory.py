"""Works out how much memory the embedded Redis may use when no limit is given."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MB = 1024**2
MAX_DEFAULT_BYTES = 1024 * MB
MIN_DEFAULT_BYTES = 32 * MB
# Rewriting its log can double Redis's memory, and the service needs memory too.
MACHINE_FRACTION = 0.25
# Loaded data may fill this much of the limit. New games start to be refused at 75%.
MAX_LOADED_FRACTION = 0.6


def default_limit(loaded: int, available: int) -> int:
    """Return the default memory limit in bytes, given Redis's data and the machine's memory.

    The limit is a quarter of what is available, from 32 MB to 1 GB, or more if the data needs it.
    """
    usual = max(MIN_DEFAULT_BYTES, min(MAX_DEFAULT_BYTES, available * MACHINE_FRACTION))
    return math.ceil(max(usual, loaded / MAX_LOADED_FRACTION) / MB) * MB


def available_bytes(root: Path = Path("/")) -> int:
    """Return the machine's memory, or this process's cgroup limit if that is less."""
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *_cgroup_limits(root)])


def _cgroup_limits(root: Path) -> Iterator[int]:
    """Yield the memory limit, in bytes, of each cgroup that this process is in or under."""
    try:
        memberships = (root / "proc/self/cgroup").read_text(errors="replace").splitlines()
    except OSError:
        return
    for membership in memberships:
        _, controllers, group = membership.split(":", 2)
        if not controllers:  # Only cgroups of version 2 list no controllers.
            mount, names = root / "sys/fs/cgroup", ["memory.max", "memory.high"]
        elif "memory" in controllers.split(","):
            mount, names = root / "sys/fs/cgroup/memory", ["memory.limit_in_bytes"]
        else:
            continue
        # A parent's limit binds too, and in a container the top may be all that is mounted.
        own = Path(group.lstrip("/"))
        for level in (own, *own.parents):
            for name in names:
                with suppress(OSError, ValueError):  # The file may be missing, or say "max".
                    yield int((mount / level / name).read_text())


def format_size(size: int) -> str:
    """Format a size in bytes as megabytes, such as "1.5 MB"."""
    return f"{size / MB:,.1f} MB".replace(".0 ", " ")
