"""The last release's code, to run beside today's."""

import io
import os
import subprocess
import tarfile
import tempfile
from functools import cache
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.servers import ROOT

RELEASE = "08c3130"

_FOLDER = tempfile.TemporaryDirectory(prefix="quatro-")


@cache
def code():
    """A value for PYTHONPATH."""
    command = [needs.program("git"), "archive", RELEASE, "service", "sdk", "openapi.yaml"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing(f"This checkout's history does not have the release {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(_FOLDER.name)
    return os.pathsep.join(str(Path(_FOLDER.name, part)) for part in ("service", "sdk"))
