"""The guide "Running a contest"."""

import csv

import pytest

from tests.support import guides, needs
from tests.support.servers import free_port


@pytest.mark.slow
def test_its_commands_lead_from_a_roster_to_spreadsheets(launch, tmp_path):
    needs.program("curl"), needs.program("jq"), needs.program("openssl")
    log = guides.follow("docs/guides/contest.md", launch, tmp_path, {"8000": free_port()})
    assert "Games already in arena.jsonl: 60" in log
    assert "eve forfeited" in log.partition("Games: 10,")[0]

    def column(file, name):
        lines = (tmp_path / file).read_text("utf-8-sig").splitlines()
        return sorted(row[name] for row in csv.DictReader(lines))

    assert column("arena.csv", "name") == ["ada", "bo", "cleo", "dev", "eve"]
    assert column("standings.csv", "display_name") == ["Grace Hopper", "José García", "王伟"]
    assert sum(map(bool, column("games.csv", "game"))) == 6  # the other rows are byes
    assert len((tmp_path / "replays.jsonl").read_text().splitlines()) == 6
    assert "teacher" in column("players.csv", "name")
    assert "\nteacher,false," in log  # from the restored folder
