import json

import pytest

from quatro.cli.main import main


@pytest.fixture
def arena(capsys):
    """Runs `quatro arena` in this process, and gives its report."""

    def run(*arguments, jobs=1):
        assert main(["arena", *map(str, arguments), "--json", f"--jobs={jobs}"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def refusal(capsys):
    def run(*arguments):
        assert main(["arena", *map(str, arguments)]) == 1
        said = capsys.readouterr()
        assert not said.out
        return said.err

    return run
