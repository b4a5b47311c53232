"""`quatro replay` on a file with a replay on each line."""

import json
import tracemalloc

import pytest

from quatro.replays.files import read_replays
from tests.replays.samples import REPLAYS, run
from tests.support.servers import ROOT

SAVED = ROOT / "tests/arena/saved"
LINES = [REPLAYS[kind].decode() for kind in ("custom", "forfeit", "abandoned")]


@pytest.fixture
def replay(tmp_path):
    def save_and_run(content, *flags, encoding="utf-8"):
        (tmp_path / "games").write_bytes(content.encode(encoding))
        return run(tmp_path / "games", *flags)

    return save_and_run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_many_or_one_in_any_encoding(replay, encoding):
    status, said = replay("\r\n\r\n".join(LINES), "--quiet", encoding=encoding)
    starts = [line.partition(":")[0] for line in said.splitlines()]
    assert (status, starts) == (0, ["Line 1", "Line 3", "Line 5", "Verified"])
    pretty = json.dumps(json.loads(LINES[1]), indent=2, ensure_ascii=False)
    assert replay(pretty, encoding=encoding) == (0, replay(LINES[1] + "\n\n")[1])


@pytest.mark.parametrize("flags", [[], ["--review"]])
def test_each_is_told_as_it_would_be_alone(replay, flags):
    _, said = replay("\n".join(LINES), *flags)
    for number, line in enumerate(LINES, 1):
        assert f"Line {number}:\n{replay(line, *flags)[1]}" in said.replace(f" --line {number}", "")


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    "damage", [lambda line: line[:-9], lambda line: line.replace('"format":1', '"format":9')]
)
def test_the_line_at_fault_is_named(replay, place, damage):
    lines = [damage(line) if index == place else line for index, line in enumerate(LINES)]
    status, said = replay("\n".join(lines), "--quiet")
    assert status == 1 and f"line {place + 1}" in said


def test_joined_files_keep_their_byte_order_marks(replay):
    assert replay("".join(f"\ufeff{line}\r\n" for line in LINES)) == replay("\n".join(LINES))


def test_the_line_that_is_not_utf_8_is_named():
    lines = [LINES[0].encode(), LINES[1].encode("cp1252", "replace")]
    assert "line 2, is not UTF-8" in run("-", stdin=b"\n".join(lines)).said


@pytest.mark.parametrize("name", ["loss-1.0.0.json", "run-1.1.0.jsonl"])
def test_what_a_release_saved_is_verified_and_reviewed(name):
    status, said = run(SAVED / name, "--review")
    assert status == 0 and "verdict" in said


def test_a_commitment_picks_its_game(replay):
    content, commitment = "\n".join(LINES[:2]), json.loads(LINES[1])["commitment"]
    status, said = replay(content, "--quiet", "--commitment", commitment.upper())
    assert status == 0 and said.startswith("Line 2:") and commitment in said
    status, said = replay(content, "--commitment", "0" * 64)
    assert status == 1 and "None of these 2" in said


def test_a_long_file_is_not_held_in_memory(tmp_path):
    file = tmp_path / "games"
    file.write_bytes((REPLAYS["forfeit"] + b"\n") * 1000)
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_replays(str(file))) == 1000
        assert tracemalloc.get_traced_memory()[1] < file.stat().st_size / 10
    finally:
        tracemalloc.stop()
