"""Replays of each kind, and `quatro replay` in this process."""

import io
from contextlib import redirect_stderr, redirect_stdout
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from quatro.cli.main import main
from quatro.model import Game, GameHeader, GameOptions, Seat
from quatro.rules import Setup
from quatro.views.projection import encode_json
from quatro.views.replay import build_replay
from tests.support.positions import setup

ADA, BOT = Seat(name="Zoë 李", occupant="a"), Seat.for_bot("random")


def played(seats, leaver=None, position=None, **options):
    options = GameOptions(players=len(seats), bots=("random",) * seats.count(BOT), **options)
    header = GameHeader(
        options=options, seats=seats, seed="s", setup=position, custom=bool(position)
    )
    game, chance = Game.open("0" * 26, header, now=0), Random(1)
    log = [game.last_entry]
    while not game.result:
        if not game.match:
            game.abandon(0)
        elif leaver is not None and game.version == 4:
            game.leave(leaver, 0, "timeout")
        else:
            game.play(game.turn, chance.choice(game.match.round.legal_moves()), 0)
        log.append(game.last_entry)
    return encode_json(build_replay(game, log))


REPLAYS = {
    "match": played((ADA, ADA, BOT), leaver=1, rounds=2, target_score=500, scoring="tiles"),
    "forfeit": played((ADA, ADA), leaver=0),
    "custom": played((ADA, BOT), position=Setup.from_dict(setup("R2 / G1", "R0"))),
    "abandoned": played((ADA, None)),
}


class Run(NamedTuple):
    status: int
    said: str  # the refusal, or else the output


def run(*arguments, stdin=b"", encoding="utf-8"):
    """Its output is as strict as a real one. With None, standard input is closed."""
    given = None if stdin is None else io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin)))
    out, err = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True), io.StringIO()
    with patch("sys.stdin", given), redirect_stdout(out), redirect_stderr(err):
        status = main(["replay", *map(str, arguments)])
    return Run(status, err.getvalue() if status else out.buffer.getvalue().decode(encoding))
