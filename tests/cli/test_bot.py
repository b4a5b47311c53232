"""`quatro bot` runs its bot in processes of its own."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.arena.bots import function, left_in, program
from tests.support.api import play_out
from tests.support.ladder import Player
from tests.support.servers import environment, eventually


@pytest.fixture
def run(stack, api, tmp_path):
    player, started = Player(api), []

    def start(bot, *flags):
        command = [sys.executable, "-m", "quatro", "bot", bot, "--name", player.name]
        started.append(
            subprocess.Popen(
                [*command, "--bot-after=0", *flags],
                env=environment(url=stack.url, token=player.token),
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
        )
        return started[-1]

    start.player = player
    yield start
    for process in started:
        process.kill()
    eventually(lambda: not left_in(tmp_path))


def ended(process, status=0):
    said = process.communicate(timeout=100)[1]
    assert process.returncode == status, said
    return said


def test_a_program_gets_a_process_for_each_game_at_once_and_hears_each_end(run, tmp_path):
    log = "import os; log = open(f'{__file__}.{os.getpid()}.lines', 'w', buffering=1)"
    bot = program(tmp_path, "log.write(line)\nif move: print(move, flush=True)", log)
    assert "after 3 rated games" in ended(run(bot, "--games=3", "--parallel=2"))
    files = [[*map(json.loads, path.read_text().splitlines())] for path in tmp_path.glob("*.lines")]
    assert len(files) <= 2
    assert sum(bool(line["game"]["result"]) for lines in files for line in lines) == 3
    for lines in files:
        for before, line in zip([None, *lines], lines, strict=False):
            version = before["game"]["version"] if before and not before["game"]["result"] else 0
            assert line["events"][0]["version"] == version + 1
            assert line["game"]["result"] or 30 < line["seconds"] <= 61


def test_one_ctrl_c_finishes_the_game_of_a_bot_with_a_database_and_a_child(run, tmp_path):
    code = """
        import pathlib, sqlite3, subprocess, time
        book = sqlite3.connect(":memory:")
        child = subprocess.Popen(["cat"], stdin=-1, stdout=-1, text=True, bufsize=1)
        here = pathlib.Path(__file__).parent
        def choose(game):
            (here / "thinking").touch()
            while not (here / "pressed").exists():
                time.sleep(0.02)
            print(book.execute("select 0").fetchone()[0], file=child.stdin)
            return game.legal_moves[int(child.stdout.readline())]
        """
    process = run(function(tmp_path, code))
    eventually((tmp_path / "thinking").exists, 60)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    (tmp_path / "pressed").touch()
    said = ended(process)
    assert "after 1 rated game" in said and "running out of time or leaving" not in said


def test_a_crash_costs_one_game(run, tmp_path):
    code = """
        import os, pathlib
        def choose(game):
            if not (mark := pathlib.Path(__file__ + ".crashed")).exists():
                mark.touch()
                os.abort()
            return game.legal_moves[0]
        """
    said = ended(run(function(tmp_path, code), "--games=2"))
    assert "SIGABRT" in said and said.count("running out of time or leaving") == 1
    # The crash came before any move, and a player's first no-shows are not counted.
    assert said.count("counts as aborted") == 1 and run.player.record()["games"] == 1


@pytest.mark.parametrize(
    ("deed", "said"),
    [("1 / 0", "ZeroDivisionError"), ("__import__('os')._exit(1)", "3 games in a row")],
)
def test_a_bot_that_would_lose_for_ever_stops_the_run(run, tmp_path, deed, said):
    assert said in ended(run(function(tmp_path, f"def choose(game): {deed}")), status=1)
    assert len(run.player.games()["items"]) == 1  # which a mended bot can resume


@pytest.mark.parametrize("bot", ["exec:sh missing.sh", "exec:missing", "missing.py"])
def test_a_bot_that_cannot_start_seeks_no_game(run, bot):
    assert "missing" in ended(run(bot), status=1)
    assert run.player.games()["items"] == []


def test_it_takes_a_challenge_and_ctrl_c_stops_it_while_idle(run, api, tmp_path):
    host = Player(api)
    bot = function(tmp_path, "def choose(game): return game.legal_moves[0]")
    process = run(bot, "--accept", f"someone,{host.name}", "--no-seek")
    seat = api.create(host.token, invite=[run.player.name], turn_seconds=60)
    eventually(lambda: seat.get()["status"] == "playing", 60)
    assert play_out([seat])["result"]["reason"] != "forfeit"
    process.send_signal(signal.SIGINT)
    assert f"Accepted the challenge of '{host.name}'" in ended(process)
    assert run.player.record()["games"] == 0


@pytest.mark.slow
def test_short_clocks_in_challenges_do_not_stop_a_slow_bot(run, api, tmp_path):
    host = Player(api)
    bot = function(tmp_path, "def choose(game): __import__('time').sleep(60)")
    process = run(bot, "--accept=all", "--no-seek", "--parallel=3")
    terms = {"invite": [run.player.name], "turn_seconds": 10, "first_seat": 1}
    seats = [api.create(host.token, **terms) for _ in range(3)]
    eventually(lambda: all(seat.get()["result"] for seat in seats), 60)
    process.send_signal(signal.SIGINT)
    assert ended(process).count("took more than") == 3
