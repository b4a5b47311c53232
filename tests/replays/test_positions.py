"""A position is what the bot was given then, and a bot can be asked it again."""

import json
import shlex
import subprocess
import sys
from random import Random

import pytest

from quatro.cli.main import main
from quatro.model import Game, GameHeader, GameOptions, Seat
from quatro.replays import position
from quatro.rules import Setup
from quatro.views import projection
from quatro.views.projection import encode_json
from quatro.views.replay import build_replay
from quatro_sdk import Quatro, Update, run_bot
from tests.arena.bots import function, program
from tests.replays.samples import REPLAYS, run
from tests.support.api import ok
from tests.support.ladder import Player
from tests.support.positions import NO_RED, setup
from tests.support.servers import ROOT, environment

RECORDS = """
    print(line, end="", file=open(__file__ + ".lines", "a"), flush=True)
    if move:
        print(json.dumps(chance.choice(game["legal_moves"])), flush=True)
    """


@pytest.fixture
def recorder(tmp_path):
    return program(tmp_path, RECORDS, "import random; chance = random.Random(1)")


def recorded(folder):
    """Each line that asked for a move, with all of its game's events so far."""
    events = {}
    for line in map(json.loads, (folder / "program.py.lines").read_text().splitlines()):
        so_far = events[line["game"]["id"]] = events.get(line["game"]["id"], []) + line["events"]
        if line["game"]["legal_moves"]:
            yield {**line, "events": so_far}


def parsed(given):
    """As the SDK reads it, and without the seat's key to its stream, which no replay has."""
    update = Update.model_validate(given)
    update.game.stream_url = update.game.stream_url.partition("?")[0]
    return update.model_dump()


def rows(said):
    lines = (line.split() for line in said.splitlines())
    return {words[0]: " ".join(words[1:]) for words in lines if words}


@pytest.fixture
def lost(api, tmp_path):
    """At version 2 Ada takes a risk, and at 3 Bo misses a win."""
    ada, bo = api.position("R5 B0 G1 / R2 Y5 Y1", "R0|R4", draws="R1P G3")
    for seat, step in ((ada, "R5 2"), (bo, "Y5 6"), (ada, "R1P 3")):
        seat.play(step)
    (file := tmp_path / "my game.json").write_text(json.dumps(ada.replay()))
    return file


def test_the_line_is_the_one_that_a_program_read_in_the_arena(recorder, tmp_path):
    file = tmp_path / "run.jsonl"
    flags = ["--games=6", "--jobs=1", "--seed=a-b", f"--replays={file}"]
    assert main(["arena", recorder, "random", "random", *flags]) == 0
    lines = list(recorded(tmp_path))
    for line in lines:
        place = int(line["game"]["id"].removeprefix("arena-")) + 1
        _, said = run(file, "--line", place, "--position", line["game"]["version"])
        assert json.loads(said) == line
    assert {"place", "swap"} <= {line["game"]["phase"] for line in lines}


@pytest.mark.slow
def test_a_position_is_what_a_program_read_on_the_ladder(stack, api, recorder, tmp_path):
    player = Player(api)
    command = ["bot", recorder, "--name", player.name, "--bot-after=0", "--games=2"]
    env = environment(url=stack.url, token=player.token)
    subprocess.run([sys.executable, "-m", "quatro", *command], env=env, check=True)
    lines = list(recorded(tmp_path))
    assert lines and all(line["game"]["rated"] and line["game"]["deadline"] for line in lines)
    with Quatro(stack.url) as client:
        for line in lines:
            then = position(client.games.replay(line["game"]["id"]), line["game"]["version"])
            assert parsed(then) == parsed(line)


@pytest.mark.slow
def test_a_position_is_what_a_function_got_in_a_match(stack, api):
    given, chance = [], Random(1)

    def choose(game, context):
        given.append({"game": game, "events": context.events[:]})
        return chance.choice(game.legal_moves)

    terms = {"bots": ["random"], "rounds": 4, "seed": "match", "first_seat": 0, "turn_seconds": 60}
    game = run_bot(choose, stack.url, setup=setup("R0 / Y5", NO_RED), **terms)
    replay = ok(api.get(f"/v1/games/{game.id}/replay"))
    for then in given:
        assert parsed(position(replay, then["game"].version)) == parsed(then)
    assert given[-1]["game"].round > 2
    assert {move.type for then in given for move in then["game"].legal_moves} == {
        "place",
        "swap",
        "exchange",
    }


def test_every_version_of_a_match_with_exchanges_a_leaver_and_restarted_clocks():
    options = GameOptions(players=3, rounds=2, turn_seconds=30)
    start = Setup.from_dict(setup("R0 / G1S Y3M B0 / Y0S Y1M G2S", NO_RED))
    header = GameHeader(
        options=options,
        seats=(Seat(name="a"), None, None),
        seed="s",
        created_at=5,
        setup=start,
        custom=True,
    )
    game, chance, given = Game.open("0" * 26, header, now=5), Random(1), {}
    log = [game.last_entry]
    while not game.result:
        now = 1234 * game.version
        if game.match:
            events = projection.event_views(log, game.turn)
            given[game.version] = encode_json(
                {"game": projection.game_view(game, game.turn), "events": events}
            )
        if not game.match:
            game.join(Seat(name="b"), now)
        elif game.version % 13 == 0:
            game.extend_turn(now + 30_000, now)
        elif game.version == 20:
            game.leave((game.turn + 1) % 3, now)
        else:
            legal = game.match.round.legal_moves()
            game.play(game.turn, chance.choice(legal), now)
        log.append(game.last_entry)
    replay = json.loads(encode_json(build_replay(game, log)))
    assert {"exchanged", "swapped", "taken", "left"} <= {e["type"] for e in replay["events"]}
    for version, then in given.items():
        assert position(replay, version) == json.loads(then)


def test_the_reviews_commands_ask_a_bot_again(api, lost, tmp_path):
    bot = function(
        tmp_path, "def choose(game): return {'type': 'place', 'tile': 'R2', 'column': 3}"
    )
    path = f"/v1/games/{json.loads(lost.read_text())['id']}"
    served = api.get(f"{path}/review", format="text").text
    assert f"quatro replay {api.urls[0]}{path} --position 3 --bot BOT  # seat 1, missed" in served
    (many := tmp_path / "many").write_bytes(REPLAYS["abandoned"] + b"\n" + lost.read_bytes())
    for file in (lost, many):
        lines = [line for line in run(file, "--review").said.splitlines() if "--position" in line]
        risky, missed = (shlex.split(line, comments=True)[2:-1] for line in lines)
        said = rows(run(*missed, bot).said)
        assert said["bot"] == said["best"] == "R2 in column 3 wins"
        assert said["played"].startswith("Y5 in column 6 ") and said["played"].endswith("%")
        assert rows(run(*missed, "careful").said)["bot"].endswith("wins")
        assert "tried to" in run(*risky, bot).said


def test_a_review_as_json_is_the_services(api, lost):
    review = ok(api.get(f"/v1/games/{json.loads(lost.read_text())['id']}/review"))
    assert json.loads(run(lost, "--review", "--json").said) == review
    both = lost.read_bytes() + b"\n" + REPLAYS["match"]
    lines = run("-", "--review", "--json", stdin=both).said.splitlines()
    assert [json.loads(line)["round"] for line in lines] == [1, 1, 2]


@pytest.mark.slow
def test_the_same_bot_takes_the_same_whole_turn_at_the_same_risk(tmp_path):
    bot = function(tmp_path, "def choose(game): return game.legal_moves[-1]")
    file = tmp_path / "run.jsonl"
    assert main(["arena", bot, bot, "--games=20", "--jobs=1", f"--replays={file}"]) == 0
    turns = {
        tuple(step["type"] for step in turn["steps"]): (line, turn["before"])
        for line, review in enumerate(run(file, "--review", "--json").said.splitlines(), 1)
        for turn in json.loads(review)["turns"]
    }
    for kind in (("place", "swap"), ("exchange", "place")):
        line, before = turns[kind]
        for version in (before, before + 1):
            said = rows(run(file, "--line", line, "--position", version, "--bot", bot).said)
            assert said["bot"] == said["played"] and ", " in said["bot"]


def test_a_turn_that_was_never_taken_and_a_game_that_was_called_off():
    game = Game.open(
        "", GameHeader(options=GameOptions(), seats=(Seat(name="a"),) * 2, seed="s"), 0
    )
    log = [game.last_entry]
    game.abort(0)
    replay = encode_json(build_replay(game, [*log, game.last_entry]))
    said = run("-", "--position=1", "--bot=random", stdin=replay).said
    assert rows(said)["played"] == "no move"
    assert "No move was made" in run("-", "--review", stdin=replay).said


def test_a_breakpoint_has_the_terminal_and_an_exception_its_traceback(lost, tmp_path):
    bot = function(tmp_path, "def choose(game):\n    breakpoint()\n    return 1 / 0")
    command = [sys.executable, "-m", "quatro", "replay", lost, "--position=3", "--bot", bot]
    typed = "p game.hand[0].code\nc\n"
    ran = subprocess.run(command, input=typed, env=environment(), capture_output=True, text=True)
    assert ran.returncode == 1 and "'R2'" in ran.stderr and "return 1 / 0" in ran.stderr


def test_what_1_0_0_saved_has_positions():
    replay = json.loads((ROOT / "tests/arena/saved/loss-1.0.0.json").read_text())
    last = replay["moves"][-1]
    assert last["move"] in position(replay, last["version"] - 1)["game"]["legal_moves"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--position=1"], "at version 1; the nearest is 2, and moves were owed from 2 to 4"),
        (["--position=5"], "the nearest is 4"),
        (["--position=2", "--line=2"], "no replay on line 2"),
        (["--position=2", "--bot=missing.py"], "no file missing.py"),
        (["--bot=careful"], "--bot needs --position"),
        (["--json"], "--json goes with --review"),
    ],
)
def test_a_refusal_names_its_cause(lost, flags, cause):
    status, said = run(lost, *flags)
    assert status == 1 and cause in said


def test_a_file_of_many_needs_a_line_and_a_game_that_never_began_has_no_position():
    assert "--line N" in run("-", "--position=1", stdin=b"\n".join(REPLAYS.values())).said
    assert "or any other" in run("-", "--position=1", stdin=REPLAYS["abandoned"]).said
