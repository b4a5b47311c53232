"""Removes the zeros that a power cut can leave at the end of the embedded Redis's log.

A file system may record a file's new length before its new bytes. Redis acknowledges a change only
once its bytes are on the disk, so those zeros stand for changes that no client was told of.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from quatro.server.embedded.processes import print_notice
from quatro.store import embedded

BLOCK_BYTES = 64 * 1024


@contextmanager
def removed(folder: Path) -> Iterator[None]:
    """Cut any zeros off the end of a folder's log, and put them back if the block fails.

    A log that Redis refuses for other damage is therefore left exactly as it was.
    """
    path = embedded.newest_log_file(folder)
    if path is None:
        yield
        return
    with open(path, "r+b") as log:
        size = os.fstat(log.fileno()).st_size
        kept = _size_without_zeros(log.fileno(), size)
        if kept == size:
            yield
            return
        log.truncate(kept)
        try:
            yield
        except Exception:
            log.truncate(size)
            raise
    print_notice(
        f"Redis's log ended in {size - kept:,} zero bytes, as it can after a power cut. "
        "They held no acknowledged change, and are left out."
    )


def _size_without_zeros(descriptor: int, size: int) -> int:
    """Return where a file's trailing zeros begin. A whole command never ends in a zero."""
    while size:
        start = max(0, size - BLOCK_BYTES)
        if block := os.pread(descriptor, size - start, start).rstrip(b"\0"):
            return start + len(block)
        size = start
    return 0
