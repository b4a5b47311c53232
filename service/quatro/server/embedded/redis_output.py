"""What the embedded Redis prints. It comes through a pipe, since its log's disk may be full."""

import os
from collections import deque
from contextlib import suppress
from pathlib import Path

from quatro.server.embedded.data_folder import open_private

LAST_LINES = 3
_CRASH = "BUG REPORT START"


class RedisOutput:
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
            with suppress(OSError), open(self._log, "ab", opener=open_private) as log:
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
