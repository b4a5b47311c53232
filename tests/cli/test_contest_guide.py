"""The guide "Running a contest"."""

import csv
import os
import sys

import pytest

from tests.support import needs
from tests.support.servers import Process, environment, eventually, free_port
from tests.test_docs import blocks

GUIDE = "docs/guides/contest.md"
LEAVE_NO_JOBS = "trap 'kill $(jobs -p) 2> /dev/null || true' EXIT\n"


@pytest.mark.slow
def test_its_commands_lead_from_a_roster_to_spreadsheets(launch, tmp_path):
    needs.program("curl"), needs.program("jq"), needs.program("openssl")
    script = "".join(blocks(GUIDE, "bash")).replace("8000", str(free_port()))
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = {**environment(), "PATH": path, "XDG_CONFIG_HOME": str(tmp_path)}
    shell = launch(Process, ["bash", "-ec", LEAVE_NO_JOBS + script], env, tmp_path)
    eventually(lambda: shell.popen.poll() is not None, 240)
    assert shell.popen.returncode == 0, shell.log
    for quoted in (*blocks(GUIDE, "text"), "Games already in arena.jsonl: 60"):
        assert quoted in shell.log

    def column(file, name):
        lines = (tmp_path / file).read_text("utf-8-sig").splitlines()
        return sorted(row[name] for row in csv.DictReader(lines))

    assert column("arena.csv", "name") == column("standings.csv", "name") == ["ada", "bo", "cleo"]
    assert sum(map(bool, column("games.csv", "game"))) == 6  # the other rows are byes
    assert len((tmp_path / "replays.jsonl").read_text().splitlines()) == 6
    assert "teacher" in column("players.csv", "name")
    assert "\nteacher,false," in shell.log  # from the restored folder
