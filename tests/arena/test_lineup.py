"""Labels, the check before the first game, `--skip-broken` and `--csv`."""

import csv
import json
import shlex

import pytest

from quatro.arena.entrants.command import find_shell_operator, split_command
from quatro.arena.lineup import split_label
from quatro.cli.main import main
from tests.arena.bots import function, left_in, program
from tests.support.receivers import Receiver, any_move

FIRST = "def choose(game): return game.legal_moves[0]"
MOVES = "if move: print(move, flush=True)"


@pytest.fixture(autouse=True)
def in_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def broken(tmp_path):
    late = program(tmp_path, MOVES, before="import time; time.sleep(0.7); import nowhere")
    return [f"typo={function(tmp_path, 'def choose(:', 'typo.py')}", "gone.py", f"late={late}"]


def test_every_broken_entrant_is_named_before_the_first_game(refusal, broken, tmp_path):
    said = refusal("random", "casual", *broken, "--replays", "run.jsonl")
    assert "3 of the 5 bots cannot start" in said and "--skip-broken" in said
    for part in ("\ntypo: ", "SyntaxError", "There is no file gone.py", "\nlate: "):
        assert part in said
    assert not (tmp_path / "run.jsonl").read_text() and not left_in(tmp_path)


def counting_starts(folder, name, source):
    """A Python bot that adds a character to the file `name` whenever it is imported."""
    return function(folder, f"with open({name!r}, 'a') as f: f.write('.')\n{source}", f"{name}.py")


def test_a_python_bot_is_imported_once_for_a_job(arena, tmp_path):
    arena(counting_starts(tmp_path, "good", FIRST), "random", "--games=2", "--jobs=1")
    assert (tmp_path / "good").read_text() == "."


@pytest.mark.parametrize("jobs", [1, 2])
def test_every_broken_python_bot_is_named_without_a_second_wait(refusal, tmp_path, jobs):
    bots = [f"{name}={counting_starts(tmp_path, name, '1 / 0')}" for name in ("one", "two")]
    said = refusal("random", *bots, "casual", f"--jobs={jobs}")
    assert "2 of the 4 bots cannot start" in said and "\none: " in said and "\ntwo: " in said
    assert len((tmp_path / "one").read_text()) <= jobs and not left_in(tmp_path)


def test_skipping_plays_and_resumes_as_if_they_had_not_been_given(arena, broken):
    report = arena(*broken, "Bo=casual", "random", "--skip-broken", "--games=4", "--replays=run")
    assert [each["name"] for each in report["skipped"]] == ["typo", "gone.py", "late"]
    assert "SyntaxError" in report["skipped"][0]["why"]
    assert [(row["name"], row["games"]) for row in report["entrants"]] == [("Bo", 4), ("random", 4)]
    assert arena("Bo=casual", "random", "--games=4", "--replays=run") == {**report, "skipped": []}


def test_the_text_report_lists_the_skipped(capsys):
    assert main(["arena", "random", "casual", "x=gone.py", "--skip-broken", "--games=1"]) == 0
    assert "cannot start:\nx: There is no file gone.py" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("random gone.py", "Too few bots are left for a game of 2"),
        ("random random gone.py --players 3", "a game of 3"),
        ("gone.py random casual --gauntlet", "The first bot cannot be skipped"),
        ("a=random a=casual", "Two bots have the label a"),
    ],
)
def test_a_lineup_that_cannot_play_is_refused(refusal, arguments, said):
    assert said in refusal(*arguments.split(), "--skip-broken")


def test_a_finished_run_is_reported_without_its_bots(arena, tmp_path):
    arguments = (function(tmp_path, FIRST), "random", "--games=2", "--replays=run")
    report = arena(*arguments)
    (tmp_path / "bot.py").unlink()
    assert arena(*arguments) == report


@pytest.mark.parametrize(
    "bot",
    ["a.py", "exec:./bot --depth=2", "http://127.0.0.1/?a=b", "runs/a=b.py", "depth=2.py:choose"],
)
def test_an_equals_sign_within_a_bot_makes_no_label(tmp_path, bot):
    (tmp_path / "depth=2.py").touch()
    assert split_label(bot) == (None, bot)
    assert split_label(f"Zoë B={bot}") == ("Zoë B", bot)


def test_a_label_is_the_name_everywhere_and_a_urls_path_is_in_no_replay(arena, tmp_path):
    wrong = function(tmp_path, "def choose(game): 1 / 0")
    with Receiver(any_move) as bot:
        report = arena(f"Zoë={bot.url}", f"Bo={wrong}", "--games=1", "--replays=run")
    assert [(row["name"], row["clock"]) for row in report["entrants"]] == [
        ("Zoë", "wall"),
        ("Bo", "cpu"),
    ]
    assert shlex.split(report["faults"][0]["reproduce"])[2:4] == [f"Zoë={bot.url}", f"Bo={wrong}"]
    saved = (tmp_path / "run").read_text()
    assert [seat["name"] for seat in json.loads(saved)["seats"]] == ["Zoë", "Bo"]
    assert "s3cret" in bot.url and "s3cret" not in saved


def test_csv_has_the_best_first_and_a_row_for_a_skipped_bot(arena, capsys):
    arguments = ["lost=lost.py", "@bo=random", "Zoë=careful", "--games=4", "--skip-broken"]
    bo, zoe = arena(*arguments)["entrants"]
    assert main(["arena", *arguments, "--jobs=1", "--csv", "--delimiter=semicolon"]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("\ufeffname;games;wins;")
    best, other, skipped = csv.DictReader(printed[1:].splitlines(), delimiter=";")
    for row, name, expected in ((best, "Zoë", zoe), (other, "'@bo", bo)):
        figures = [row[column] for column in ("score", "interval_low", "interval_high")]
        assert [float(cell.replace(",", ".")) for cell in figures] == [
            expected["score"],
            *expected["interval"],
        ]
        assert (row["name"], row["skipped"]) == (name, "")
    assert (skipped["name"], skipped["games"], skipped["score"]) == ("lost", "0", "")
    assert "lost.py" in skipped["skipped"]


@pytest.mark.parametrize("seed", [[], ["--seed=s3cret"]])
def test_the_report_is_sorted_and_warns_wherever_it_shows_a_chosen_seed(tmp_path, capsys, seed):
    bots = [f"bad={function(tmp_path, 'def choose(game): 1 / 0')}", "random", "careful"]
    assert main(["arena", *bots, "--players=2", "--games=6", "--jobs=1", *seed]) == 0
    printed = capsys.readouterr()
    table, cross = (part.splitlines() for part in printed.out.split("\n\n")[:2])
    scores = [float(line.split()[4].rstrip("%")) for line in table[1:]]
    assert scores == sorted(scores, reverse=True) and table[-1].startswith("bad")
    assert cross[-1].split() == ["3", "bad", "0.0%", "0.0%", "-"]
    for text in printed:
        assert text.count("Do not forward it.\nTo see that again: ") == len(seed)


def test_a_tilde_is_the_home_folder_unless_it_is_quoted(arena, tmp_path, monkeypatch):
    (home := tmp_path / "my home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    words = split_command(r"""~/bot ~ '~/a' "b ~/c" \~ d~""")
    assert words == [f"{home}/bot", str(home), "~/a", "b ~/c", "~", "d~"]
    function(home, FIRST)
    command = program(home, MOVES).replace(f"'{home}/program.py'", "~/program.py")
    assert "~" in command and arena(command, "a=~/bot.py", "--games=1")["faults"] == []


@pytest.mark.parametrize(
    ("command", "operator"),
    [
        ("./bot 2>log.txt", ">"),
        ("./bot|tee log", "|"),
        ("make && ./bot", "&&"),
        ("./bot $DEPTH", "$"),
        ("sh -c './bot 2>log.txt'", None),
        (r'./bot "a \" ; b" \; --depth=2', None),
    ],
)
def test_only_an_unquoted_operator_counts(command, operator):
    assert find_shell_operator(command) == operator


def test_an_operator_gets_one_warning(arena, tmp_path, caplog):
    arena(f"{program(tmp_path, MOVES)} 2>log.txt", "random", "--games=2")
    assert caplog.text.count("gets '>' as plain text. No shell runs it") == 1
