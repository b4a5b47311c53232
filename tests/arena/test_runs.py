"""Whole runs: schedules, `--sprt`, and going on from `--replays`."""

import json
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

from quatro.cli.main import main
from quatro.replays.files import read_replays
from tests.support.servers import ROOT, environment

PAIR = ("casual", "random")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "games.jsonl"


def untimed(report):
    return {**report, "entrants": [{**row, "ms_per_move": 0} for row in report["entrants"]]}


@pytest.mark.parametrize(
    "flags", [("--sprt", "0.5,0.6"), ("random", "casual", "RANDOM", "--players=3", "--games=70")]
)
def test_the_report_does_not_depend_on_the_jobs(arena, flags):
    assert untimed(arena(*PAIR, *flags)) == untimed(arena(*PAIR, *flags, jobs=3))


@pytest.mark.parametrize(
    ("arguments", "verdict"),
    [(PAIR, "better"), (PAIR[::-1], "not_better"), ((*PAIR, "--games", 4), "undecided")],
)
def test_the_verdicts(arena, arguments, verdict):
    report = arena(*arguments, "--sprt", "0.50,0.55")
    assert report["sprt"]["verdict"] == verdict
    assert report["games"] < 100


@pytest.mark.parametrize(
    "flag",
    [
        *(f"--sprt={bounds}" for bounds in ("0.5", "0.6,0.5", "0,0.5", "50,55", "nan,0.5", "a,b")),
        *(f"--move-seconds={seconds}" for seconds in ("-1", "nan", "inf", "0,5")),
        "--players=5",
    ],
)
def test_a_bad_value_is_refused_by_name(capsys, flag):
    with pytest.raises(SystemExit, match="2"):
        main(["arena", *PAIR, flag])
    assert f"argument {flag.partition('=')[0]}: give" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["careful", "--sprt=0.5,0.6"], "--sprt compares exactly 2"),
        (["--players=3"], "--players 3 needs"),
        (["--game=1", "--sprt=0.5,0.6"], "does not go with --sprt"),
        (["--game=0", "--replays=unused"], "does not go with --replays"),
        (["--replays=/dev/null"], "ordinary file"),
    ],
)
def test_flags_that_do_not_go_together(refusal, flags, cause):
    assert cause in refusal(*PAIR, *flags)


@pytest.mark.parametrize("flags", [["--gauntlet"], ["--players=3"], ["--gauntlet", "--players=3"]])
def test_reproduce_plays_the_same_game(arena, tmp_path, file, flags):
    bot = tmp_path / "bot.py"
    bot.write_text("def choose(game):\n    raise ValueError(game.you, game.hand, game.seats)\n")
    fault = arena(*PAIR, bot, "random", *flags, "--games=9", "--replays", file)["faults"][-1]
    assert arena(*shlex.split(fault["reproduce"])[2:])["faults"] == [fault]


@pytest.mark.parametrize("flags", [["--games=12"], ["--sprt=0.5,0.6"]])
@pytest.mark.parametrize(("whole", "extra"), [(0, 9), (0, 900), (5, 900), (5, 0), (5, -1)])
def test_a_run_goes_on_from_wherever_it_was_cut(arena, file, flags, whole, extra):
    unbroken = arena(*PAIR, *flags, "--replays", file)
    lines = file.read_bytes().splitlines(keepends=True)
    kept = b"".join(lines[:whole])
    file.write_bytes(b"".join(lines)[: len(kept) + extra])
    resumed = arena(*PAIR, *flags, "--replays", file)
    assert untimed(resumed) == untimed(unbroken)
    after = file.read_bytes()
    assert after.startswith(kept)
    numbers = [json.loads(line)["arena"]["number"] for line in after.splitlines()]
    assert numbers == list(range(unbroken["games"]))
    assert arena(*PAIR, *flags, "--replays", file) == resumed
    assert file.read_bytes() == after


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text + "\n",
        lambda text: text + "\r\n ",
        lambda text: "\ufeff" + text,
        lambda text: "\ufeff" + text[:-99],
        lambda text: "\n" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace(',"', ', "'),
    ],
)
def test_a_run_goes_on_from_a_file_that_an_editor_saved(arena, file, edit):
    unbroken = arena(*PAIR, "--games=5")
    arena(*PAIR, "--games=3", "--replays", file)
    file.write_bytes(edit(file.read_text()).encode())
    assert untimed(arena(*PAIR, "--games=5", "--replays", file)) == untimed(unbroken)
    assert [found.document["arena"]["number"] for found in read_replays(str(file))] == [*range(5)]


def test_a_run_that_1_1_0_began_goes_on_with_the_games_that_it_would_have_played(arena, file):
    shutil.copy(ROOT / "tests/arena/saved/run-1.1.0.jsonl", file)
    before, entrants = file.read_bytes(), ("random", "casual", "careful", "expert")
    arena(*entrants, "--games=2", "--replays", file)
    assert file.read_bytes().startswith(before) and file.read_bytes().count(b"\n") == 2

    file.unlink()
    arena(*entrants, "--games=1", "--replays", file)
    assert json.loads(file.read_bytes())["moves"] == json.loads(before)["moves"]


def test_a_run_can_be_made_longer_or_reported_in_part(arena, file, tmp_path):
    short = arena(*PAIR[::-1], "--games=4", "--replays", file)
    longer = arena(
        "Random", "Casual", "--games=9", "--replays", file, "--save-losses", tmp_path / "a"
    )
    assert untimed(longer) == untimed(
        arena("Random", "Casual", "--games=9", "--save-losses", tmp_path / "b")
    )
    saved = [{path.name for path in (tmp_path / name).iterdir()} for name in "ab"]
    assert saved[0] == saved[1] and len(saved[0]) == longer["entrants"][0]["losses"]
    assert arena(*PAIR[::-1], "--games=4", "--replays", file) == short
    assert len(file.read_bytes().splitlines()) == 9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([*PAIR, "careful"], "other entrants (casual random random)"),
        ([*PAIR, "random", "--seed=x"], "another seed"),
        ([*PAIR, "random", "--players=2"], "another schedule"),
        ([*PAIR, "random", "--gauntlet"], "another schedule"),
        ([*PAIR, "random", "--move-seconds=2"], "--move-seconds 10"),
    ],
)
def test_another_runs_file_is_refused_untouched(arena, refusal, file, arguments, cause):
    arena(*PAIR, "random", "--games=3", "--replays", file)
    file.write_bytes(before := file.read_bytes()[:-50])
    assert cause in refusal(*arguments, "--replays", file)
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: [b"my notes"], "line 1 is not JSON"),
        (lambda lines: [lines[0].partition(b',"arena":')[0], b"}"], "line 1 is not a game"),
        (lambda lines: [lines[0], lines[1][:99], b"\n", lines[2]], "line 2 is not JSON"),
        (lambda lines: [lines[0].decode().encode("utf-16")], "it is UTF-16"),
        (lambda lines: [lines[0], b"\n", lines[2]], "line 3 has game 2"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_untouched(arena, refusal, file, damage, cause):
    arena(*PAIR, "--games=3", "--replays", file)
    file.write_bytes(before := b"".join(damage(file.read_bytes().splitlines(keepends=True))))
    assert cause in refusal(*PAIR, "--replays", file)
    assert file.read_bytes() == before


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_in_progress_tells_of_a_fault_holds_its_file_and_can_be_ended(
    arena, refusal, tmp_path, file, ending
):
    (tmp_path / "bot.py").write_text("def choose(game):\n    1 / 0\n")
    arguments = [str(tmp_path / "bot.py"), "random", "--replays", str(file)]
    endless = ["--games=1000000000", "--jobs=2", "--json"]
    with subprocess.Popen(
        [sys.executable, "-m", "quatro", "arena", *arguments, *endless],
        env=environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            assert "forfeited game 0: it raised ZeroDivisionError" in process.stderr.readline()
            assert "Another run" in refusal(*arguments)
            process.send_signal(ending)
            printed, _ = process.communicate()
        finally:
            process.kill()
    games = file.read_bytes().count(b"\n")
    if ending == signal.SIGINT:
        assert process.returncode == 130
        assert json.loads(printed) == arena(*arguments, "--games", games)
    assert arena(*arguments, "--games", games + 2)["entrants"][0]["faults"] == games + 2
