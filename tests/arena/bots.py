"""Bots written for one test, and a way to play them."""

import shlex
import sys
from contextlib import closing
from textwrap import dedent

import psutil

from quatro.arena.model import ArenaConfig, ScheduledGame
from quatro.arena.pool import play_games
from tests.support.servers import is_running

READ_LINES = "import json, os, sys, time\nfor line in sys.stdin:\n    asked = json.loads(line)\n"


def function(folder, code, name="bot.py"):
    (folder / name).write_text(dedent(code))
    return str(folder / name)


def program(folder, each_line, before=""):
    """`each_line` has `game`, and `move`: the first legal one as JSON, or None."""
    body = "".join(f"    {line}\n" for line in dedent(each_line).strip().splitlines())
    given = """\
    game = asked['game']
    move = json.dumps(game['legal_moves'][0]) if game['legal_moves'] else None
"""
    (folder / "program.py").write_text(f"{before}\n{READ_LINES}{given}{body}")
    return f"exec:{shlex.join([sys.executable, '-I', '-S', str(folder / 'program.py')])}"


def play(bot, games=3, jobs=1, rival="random", **options):
    plan = ArenaConfig(entrants=(bot, rival), seed="a secret", **options)
    fixtures = [ScheduledGame(number, (0, 1)) for number in range(games)]
    with closing(play_games(plan, fixtures, jobs)) as playing:
        return list(playing)


def faults(played):
    return {fault.game: fault.why for game in played for fault in game.faults}


def left_in(folder):
    """The running processes whose command names this folder."""
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if str(folder) in " ".join(process.info["cmdline"] or ()) and is_running(process)
    ]
