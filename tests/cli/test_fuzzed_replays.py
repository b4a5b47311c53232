"""Any file is verified or refused. FUZZ_EXAMPLES asks for a longer, random run."""

import io
import json
from argparse import Namespace
from contextlib import redirect_stdout
from random import Random
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quatro.cli import replay as command
from quatro.errors import CommandError
from quatro.model import Header, Options, Seat, Table
from quatro.rules import Setup
from quatro.views.projection import encode
from quatro.views.replay import build
from tests.support.fuzzing import damaged, fuzz, json_values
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
DELETE = object()


def run(raw, encoding="utf-8"):
    """What the command prints, to a stream that is as strict as a real one."""
    out = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    with patch("sys.stdin", io.TextIOWrapper(io.BytesIO(raw))), redirect_stdout(out):
        assert command.run(Namespace(source="-", commitment=None, quiet=False, review=False)) == 0
    return out.buffer.getvalue().decode(encoding)


def changed(kind, *changes):
    replay = json.loads(REPLAYS[kind])
    for (*parents, last), value in changes:
        holder = replay
        for step in parents:
            holder = holder[step]
        if value is DELETE:
            del holder[last]
        else:
            holder[last] = value
    return json.dumps(replay).encode()


def paths_in(value, path=()):
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield (*path, step)
            yield from paths_in(value[step], (*path, step))


@st.composite
def mutants(draw):
    kind = draw(st.sampled_from(list(REPLAYS)))
    replay, changes = json.loads(REPLAYS[kind]), []
    # By section, or nearly every change would fall among the events.
    for name in draw(st.lists(st.sampled_from(list(replay)), min_size=1, max_size=2, unique=True)):
        path = draw(st.sampled_from([(name,), *paths_in(replay[name], (name,))]))
        changes.append((path, draw(st.just(DELETE) | json_values)))
    return changed(kind, *changes)


def check(raw):
    try:
        said = run(raw)
        assert "Verified" in said
    except CommandError as refusal:
        said = str(refusal)
        assert "\n" not in said
    assert said.replace("\n", "").isprintable()


@pytest.mark.parametrize("kind", REPLAYS)
def test_the_samples_verify(kind):
    assert "Verified" in run(REPLAYS[kind])


@fuzz(120)
@given(mutants() | damaged(st.sampled_from(list(REPLAYS)).map(REPLAYS.get)))
def test_any_replay(raw):
    check(raw)


def test_a_target_score_that_no_game_can_have_is_refused():
    tampered = changed("match", (("options", "target_score"), 10**30))
    with pytest.raises(CommandError, match="target_score is 1 to 10,000"):
        run(tampered)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (changed("custom", (("seed",), None)), "at seed"),
        (changed("custom", (("seed",), 10**30)), "at seed"),
        (changed("match", (("result", "winners"), [10**30])), "at result: it has a huge number"),
        (REPLAYS["match"].decode().encode("cp1252", "replace"), "save the replay as UTF-8"),
        (b"\r\n", "it is empty"),
        (b"9" * 5000, "thousands of digits"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(raw, cause):
    with pytest.raises(CommandError, match=cause):
        run(raw)


def test_a_name_that_the_output_cannot_hold():
    assert "Zoë \\u674e (seat 0)" in run(REPLAYS["match"], "cp1252")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (f"http://127.0.0.1:{10**20}/v1/games/x", "port is out of range"),
        ("no\x1bfile", r"Cannot read no\\x1bfile"),
        ("-", "is closed"),
    ],
)
def test_a_source_that_cannot_be_read(source, cause):
    with patch("sys.stdin", None), pytest.raises(CommandError, match=cause):
        command.run(Namespace(source=source))
