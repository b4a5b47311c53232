"""An earlier release's code, from this checkout's history."""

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

COMMITS = {"1.0.0": "08c3130", "1.1.0": "9773d0f"}
LAST = "1.1.0"

_FOLDER = tempfile.TemporaryDirectory(prefix="quatro-")


@cache
def code(release=LAST):
    """A value for PYTHONPATH."""
    command = [needs.program("git"), "archive", COMMITS[release], "service", "sdk", "openapi.yaml"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing(f"This checkout's history does not have release {release}")
    folder = Path(_FOLDER.name, release)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder)
    return os.pathsep.join(str(folder / part) for part in ("service", "sdk"))
