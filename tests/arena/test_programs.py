"""`exec:` bots."""

import json
import subprocess

import pytest

from quatro.arena.entrants import CannotStart
from tests.arena.bots import faults, left_in, play, program
from tests.support import contract, needs
from tests.support.servers import ROOT

STARTERS = ROOT / "examples/starters"
ANSWER = "if move: print(move, flush=True)"


@pytest.mark.parametrize("language", ["js", "c", "sh"])
def test_a_starter_plays(tmp_path, language, caplog):
    if language == "c":
        compiler = [needs.program("cc"), "-Wall", "-Wextra", "-Werror"]
        subprocess.run([*compiler, "-o", tmp_path / "bot", STARTERS / "bot.c"], check=True)
        command = tmp_path / "bot"
    elif language == "js":
        command = f"{needs.program('node')} '{STARTERS}/bot.js'"
    else:
        needs.program("jq")
        command = f"sh '{STARTERS}/bot.sh'"
    played = play(f"exec:{command}", games=2 if language == "sh" else 40)
    assert faults(played) == {} and not caplog.text
    assert all(game.moves[0] for game in played)


def test_it_is_started_once_and_told_each_event_once_and_each_end(tmp_path):
    record = f"log = open({str(tmp_path / 'lines')!r}, 'x', buffering=1)"
    played = play(program(tmp_path, f"log.write(line)\n{ANSWER}", record), replays="all")
    lines = [json.loads(line) for line in (tmp_path / "lines").read_text().splitlines()]
    assert faults(played) == {} and "a secret" not in json.dumps(lines)
    for game in played:
        *asked, last = own = [
            line for line in lines if line["game"]["id"] == f"arena-{game.number}"
        ]
        contract.check_shape("Update", {"game": last["game"], "events": last["events"]})
        assert last["game"]["result"] and last["game"]["legal_moves"] == []
        assert [(bool(a["game"]["legal_moves"]), a["seconds"]) for a in asked] == [
            (True, 10)
        ] * game.moves[0]
        hidden = [
            {**event, "tiles": None} if "tiles" in event and event["seat"] else event
            for event in json.loads(game.replay)["events"]
        ]
        assert [event for line in own for event in line["events"]] == hidden
    assert len({line["seed"] for line in lines}) == len(played)


def test_crlf_blank_lines_and_other_languages_numbers_are_fine(tmp_path):
    written = "json.dumps(json.loads(move.replace('place', 'Place'), parse_int=float))"
    bot = program(
        tmp_path, f"print('\\r\\n \\n' + ({written} if move else ''), end='\\r\\n\\n', flush=True)"
    )
    assert faults(play(bot)) == {}


@pytest.mark.parametrize(
    ("each_line", "why"),
    [
        ("if move: print(move)", "flush standard output"),
        ("if move: print(move, end='', flush=True)", "no newline"),
        (
            f"print('thinking...')\n{ANSWER}",
            "wrote 'thinking...', which is no move. Standard output",
        ),
        (f"{ANSWER}\nprint({{'depth': 3}}, flush=True)", "which is no move"),
        ("print(json.dumps({'type': 'place', 'tile': 'R2', 'column': 9}), flush=True)", "0 to 6"),
        ("while True: print('x' * 999, end='')", "a line with no end"),
        ("while True: print()", "took more than 0.5 s"),
        ("time.sleep(60)", "took more than 0.5 s for a move"),
        ("print(json.loads(move), flush=True)", "not JSON. Write a move as JSON"),
        ("sys.exit(4)", "exited with status 4"),
        ("os.close(1); time.sleep(60)", "took more than"),
    ],
)
def test_a_usual_mistake_is_named(tmp_path, each_line, why, monkeypatch):
    if "flush" in why:  # a busy CPU may be slow to run the bot's exit
        monkeypatch.setattr("quatro.arena.entrants.program.FLUSH_SECONDS", 1)
    games, seconds = 2, 10  # the second game shows that it is started again
    if "took" in why or "flush" in why:
        games, seconds = 1, 0.5
    elif "newline" in why:
        games, seconds = 1, 2
    found = faults(play(program(tmp_path, each_line), games=games, move_seconds=seconds))
    assert len(found) == games and all(why in each for each in found.values()), found
    assert ("flush" in found[0]) == ("flush" in why)
    assert left_in(tmp_path) == []


@pytest.mark.parametrize("slip", ["print(move, flush=True)", f"{ANSWER}\nelse: sys.exit(1)"])
def test_tripping_over_a_games_end_costs_no_game(tmp_path, slip, caplog):
    assert faults(play(program(tmp_path, slip))) == {}
    assert caplog.text.count("After a game's end") == 1


def test_a_slow_start_is_not_charged_to_the_first_move(tmp_path):
    bot = program(tmp_path, ANSWER, before="import time; time.sleep(1.3)")
    assert faults(play(bot, games=1, move_seconds=1)) == {}


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("no-such-bot --fast", "'no-such-bot' is not found"),
        ("cd bots && make", "No shell runs it"),
        ("./plain", "chmod +x"),
        ("./crlf", "ends in CRLF"),
        ("crlf", "write ./crlf"),
        ("sh missing.sh", "before it read a line"),
        ("sleep 60", "did not read its first line in 1 s"),
        ("node 'bot.js", "No closing quotation"),
        ("", "Give a command"),
    ],
)
def test_a_program_that_cannot_start_ends_the_run(tmp_path, monkeypatch, command, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plain").write_text("#!/bin/sh\n")
    (tmp_path / "crlf").write_bytes(b"#!/bin/sh\r\n")
    (tmp_path / "crlf").chmod(0o755)
    with pytest.raises(CannotStart) as raised:
        play(f"exec:{command}", start_seconds=1)
    assert said in str(raised.value)
