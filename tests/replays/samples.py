"""Replays of each kind, and `quatro replay` in this process."""

import io
from contextlib import redirect_stderr, redirect_stdout
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from quatro.cli.main import main
from quatro.model import Header, Options, Seat, Table
from quatro.rules import Setup
from quatro.views.projection import encode
from quatro.views.replay import build
from tests.support.positions import setup

ADA, BOT = Seat(name="Zoë 李", occupant="a"), Seat.for_bot("random")


def played(seats, leaver=None, position=None, **options):
    options = Options(players=len(seats), bots=("random",) * seats.count(BOT), **options)
    header = Header(options=options, seats=seats, seed="s", setup=position, custom=bool(position))
    table, chance = Table.open("0" * 26, header, now=0), Random(1)
    log = [table.last_entry]
    while not table.result:
        if not table.match:
            table.abandon(0)
        elif leaver is not None and table.version == 4:
            table.leave(leaver, 0, "timeout")
        else:
            table.play(table.turn, chance.choice(table.match.round.legal_moves()), 0)
        log.append(table.last_entry)
    return encode(build(table, log))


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
