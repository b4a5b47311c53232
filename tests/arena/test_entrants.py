"""Whatever a Python bot does costs it that game and no more."""

import json
import signal
import subprocess
import sys

import pytest

from quatro.arena.entrants import CannotStart
from tests.arena.bots import faults, function, left_in, play
from tests.support.servers import environment, eventually, quatro

SLEEPER = "[sys.executable, '-c', 'import time; time.sleep(120)', __file__]"
DAEMON = f"subprocess.Popen({SLEEPER}, start_new_session=True)"


def in_game_1(folder, deed):
    return function(
        folder,
        f"""
        import os, signal, subprocess, sys, time
        def swallow():
            while True:
                try: time.sleep(60)
                except BaseException: pass
        def choose(game):
            if game.id == "arena-1":
                {deed}
            return game.legal_moves[0]
        """,
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("deed", "why"),
    [
        ("os.kill(os.getpid(), signal.SIGSTOP)", "took more than 1.5 s"),
        ("os._exit(3)", "exited with status 3"),
        (f"{DAEMON}; os.abort()", "killed by SIGABRT"),
        ("raise KeyboardInterrupt", "raised KeyboardInterrupt"),
        ("raise SystemExit", "raised SystemExit"),
        ("raise ValueError('\\\\ud800' * 10**6)", "raised ValueError"),
        ("input()", "raised EOFError"),
        ("breakpoint()", "only `arena --game N`"),
        ("return {'type': 'place', 'tile': object()}", "returned no move"),
        ("return None", "returned no move"),
        ("return {'type': 'swap', 'columns': [0, 1]}", "(wrong_phase)"),
    ],
)
def test_a_fault_costs_one_game_and_leaves_no_process(tmp_path, deed, why):
    found = faults(play(in_game_1(tmp_path, deed), move_seconds=1.5))
    assert list(found) == [1] and why in found[1]
    assert left_in(tmp_path) == []


WORKING = {
    "numpy": """
        import numpy
        def choose(game):
            move = game.legal_moves[0].model_dump()
            return {k: v if isinstance(v, str) else numpy.array(v)[()] for k, v in move.items()}
        """,
    "async": """
        import asyncio
        loops = set()
        async def choose(game):
            await asyncio.sleep(0)
            loops.add(asyncio.get_running_loop())
            assert len(loops) == 1
            return game.legal_moves[0]
        """,
    "a pool of processes": """
        import multiprocessing
        pool = None
        def first(moves):
            return moves[0]
        def choose(game):
            global pool
            pool = pool or multiprocessing.get_context("spawn").Pool(1)
            return pool.apply(first, [[move.model_dump() for move in game.legal_moves]])
        """,
    "a fork that comes back": """
        import os
        def choose(game):
            if child := os.fork():
                os.waitpid(child, 0)
            return game.legal_moves[0]
        """,
    "a thread that never ends": """
        import threading, time
        threading.Thread(target=time.sleep, args=[120]).start()
        def choose(game):
            return game.legal_moves[0]
        """,
    "a pickle from a run as a script": """
        import pickle
        class Weights: first = 0
        weights = pickle.loads(b"c__main__\\nWeights\\n.")
        choose = lambda game: game.legal_moves[weights.first]
        """,
    "an optional second parameter": """
        def choose(game, depth=0):
            return game.legal_moves[depth]
        """,
}


@pytest.mark.parametrize("code", WORKING.values(), ids=WORKING)
def test_what_real_bots_do_works(tmp_path, code):
    assert faults(play(function(tmp_path, code), games=2)) == {}
    assert left_in(tmp_path) == []


def test_a_slow_import_is_not_charged_to_a_move_and_the_bot_may_save_its_work(tmp_path):
    code = """
        import atexit, pathlib, time
        time.sleep(1.2)
        atexit.register(pathlib.Path(__file__).with_name("saved").touch)
        choose = lambda game: game.legal_moves[0]
        """
    assert faults(play(function(tmp_path, code), games=1, move_seconds=1)) == {}
    assert (tmp_path / "saved").exists()


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("import no_such_library", 'bot.py", line 1.*No module named'),
        ("def choose(:", "SyntaxError"),
        ("import os; os.abort()", "killed by SIGABRT"),
        ("while True: pass", "took more than 0.5 s to start"),
    ],
)
def test_a_bot_that_cannot_start_ends_the_run_with_its_error(tmp_path, code, said):
    jobs, seconds = (1, 0.5) if "while" in code else (2, 30)
    with pytest.raises(CannotStart, match=f"(?s){said}"):
        play(function(tmp_path, code), games=1000, jobs=jobs, start_seconds=seconds)
    assert left_in(tmp_path) == []


def test_a_bot_that_is_too_slow_shows_where_it_was(tmp_path, capfd, monkeypatch):
    # A busy CPU may be slow to print the stack. The bot ends this wait once it has.
    monkeypatch.setattr("quatro.arena.process.SIGNAL_WAIT_MS", 20_000)
    code = """
        import os, time
        def ponder():
            while not os.fstat(2).st_size:
                time.sleep(0.01)
            os._exit(0)
        choose = lambda game: ponder()
        """
    played = play(function(tmp_path, code), games=1, move_seconds=1)
    assert faults(played) == {0: "took more than 1 s for a move"}
    assert "in ponder" in capfd.readouterr().err


def test_whatever_a_bot_prints_leaves_the_json_clean(tmp_path):
    bot = in_game_1(tmp_path, "os.system('echo hi'); print('x' * 200_000); os.write(1, b'{')")
    run = quatro("arena", bot, "random", "--games", 2, "--json", "--jobs", 1)
    assert json.loads(run.stdout)["faults"] == [] and "hi\n" in run.stderr


def test_other_sources_of_chance_repeat_whatever_the_jobs(tmp_path):
    code = """
        import random
        def choose(game):
            import numpy
            moves = list({move.model_dump_json(): move for move in set(game.legal_moves)}.values())
            return moves[(random.randrange(99) + numpy.random.randint(99)) % len(moves)]
        """
    bot = function(tmp_path, code)
    one, two = ([g.replay for g in play(bot, 6, jobs, replays="all")] for jobs in (1, 2))
    assert one == two


def test_a_context_has_what_expert_sees_and_nothing_that_gives_the_tiles_away(tmp_path):
    code = """
        import os, sys
        from quatro.rules import Sight
        def choose(game, context):
            before = context.memory.setdefault("before", [])
            assert context.events[: len(before)] == before and context.events[0].version == 1
            assert context.events[-1].version == game.version and context.seconds == 10
            assert context.memory.setdefault("game", game.id) == game.id
            context.memory["before"] = list(context.events)
            drawn = [event for event in context.events if event.type == "drew"]
            assert all((event.tiles is None) == (event.seat != game.you) for event in drawn)
            assert "a secret" not in repr([sys.orig_argv, os.environ, game, vars(context)])
            assert Sight.of(game, context.events).events[0].type == "round_started"
            return game.legal_moves[0]
        """
    assert faults(play(function(tmp_path, code))) == {}


def test_one_game_allows_a_breakpoint_and_stops_its_clock(tmp_path):
    bot = in_game_1(tmp_path, "game.version < 3 and breakpoint()")
    typed = "p game.id\n!time.sleep(1.2)\nc\n"
    run = quatro("arena", bot, "random", "--game", 1, "--move-seconds", 1, "--json", stdin=typed)
    assert "'arena-1'" in run.stderr and json.loads(run.stdout)["faults"] == []


@pytest.mark.slow
@pytest.mark.parametrize(("number", "jobs"), [(signal.SIGKILL, 1), (signal.SIGKILL, 2), (2, 2)])
def test_no_process_outlives_an_arena_that_is_stopped(tmp_path, number, jobs):
    deed = f"{DAEMON}; open(__file__ + '.on', 'w'); swallow()"
    command = [sys.executable, "-m", "quatro", "arena", in_game_1(tmp_path, deed), "random"]
    arena = subprocess.Popen([*command, f"--jobs={jobs}", "--move-seconds=0"], env=environment())
    try:
        eventually((tmp_path / "bot.py.on").exists, 60)
        arena.send_signal(number)
        arena.wait(30)
        eventually(lambda: not left_in(tmp_path))
    finally:
        arena.kill()
