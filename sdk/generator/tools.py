"""The programs that the generator runs."""

import subprocess
import sys
from pathlib import Path

SDK = Path(__file__).parents[1]


def run(arguments: list[str], *, stdin: str) -> str:
    """The output of `python -m` with these arguments."""
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, encoding="utf-8", check=True
    ).stdout


def tidied(code: str, file_name: str) -> str:
    options = [
        "--quiet",
        f"--stdin-filename={SDK / 'quatro_sdk' / file_name}",
        f"--config={SDK.parent / 'pyproject.toml'}",
    ]
    code = run(["ruff", "check", "--fix-only", *options], stdin=code)
    return run(["ruff", "format", *options], stdin=code)
