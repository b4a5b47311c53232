import os
import re
import shutil
import subprocess

import pytest


def program(*names):
    """The first that is installed. With none, the test is skipped; in CI it fails instead."""
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])
    if found := next(filter(None, (shutil.which(name, path=path) for name in names)), None):
        return found
    return _missing(f"{names[0]} is not installed")


def file(path):
    """The path of a file or a folder that a package installs. It is needed as a program is."""
    return path if os.path.exists(path) else _missing(f"{path} is not installed")


def version(name, flag, at_least):
    said = subprocess.check_output([program(name), flag], stderr=subprocess.STDOUT, text=True)
    if tuple(map(int, re.search(r"\d+(\.\d+)+", said)[0].split("."))) < at_least:
        _missing(f"{name} is older than {'.'.join(map(str, at_least))}")


def _missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
