import os
import shutil

import pytest


def program(*names):
    """The first that is installed. With none, the test is skipped; in CI it fails instead."""
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])
    if found := next(filter(None, (shutil.which(name, path=path) for name in names)), None):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
