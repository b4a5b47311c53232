"""The code of an earlier release, or of any other commit, from this checkout's history."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from functools import cache
from pathlib import Path

from tests.support.servers import ROOT

COMMITS = {"1.0.0": "08c3130", "1.1.0": "9773d0f", "2.0.0": "f7c255d"}

_FOLDER = tempfile.TemporaryDirectory(prefix="quatro-")


@cache
def code(revision):
    """Unpack a release in COMMITS, or any git revision, and return a PYTHONPATH for its code.

    Exit if git cannot find it. Only scripts call this, because no test may need the history.
    """
    commit = COMMITS.get(revision, revision)
    command = ["git", "archive", "--end-of-options", commit, "service", "sdk", "openapi.yaml"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        reason = archive.stderr.decode(errors="replace").strip()
        sys.exit(f"Cannot get {revision} from this checkout's history: {reason}")
    folder = Path(tempfile.mkdtemp(dir=_FOLDER.name))
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder)
    return os.pathsep.join(str(folder / part) for part in ("service", "sdk"))
