"""Gives pytest the fixture `quatro_url`, which is a throwaway Quatro service.

pytest loads this plugin in every run on a machine that has Quatro. So it adds no hook and no
option, and imports nothing of Quatro until a test asks for a sandbox.
"""

import re
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

__all__ = ["quatro_url", "sandbox"]

MAX_START_SECONDS = 60


@contextmanager
def sandbox(*flags: str) -> Iterator[str]:
    """Run `quatro serve --sandbox` with these further flags for a block, and give its URL.

    Raises RuntimeError, with what the command printed, if it does not start.
    """
    from quatro.server.embedded.processes import ChildProcess, stop_all

    command = [sys.executable, "-P", "-m", "quatro", "serve", "--sandbox", "--port", "0", *flags]
    # A pipe would fill up with the log of requests, and then stall the service.
    with tempfile.NamedTemporaryFile(prefix="quatro-sandbox-", suffix=".log") as log:
        service = ChildProcess(command, output=log.fileno())
        try:
            deadline = time.monotonic() + MAX_START_SECONDS
            while True:
                has_failed = not service.is_alive or time.monotonic() > deadline
                printed = Path(log.name).read_text(errors="replace")
                if found := re.search(r"is running at (\S+) ", printed):
                    break
                if has_failed:
                    raise RuntimeError(f"Quatro's sandbox did not start:\n{printed}")
                time.sleep(0.02)
            yield found[1]
        finally:
            stop_all([service])


@pytest.fixture(scope="session")
def quatro_url() -> Iterator[str]:
    """Give the URL of a Quatro sandbox, which starts on first use and lasts for the test run."""
    with sandbox() as url:
        yield url
