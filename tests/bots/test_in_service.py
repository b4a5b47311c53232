"""The service's bots, analysis, the SDK's runner, the examples and `quatro play`."""

import os
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest

from quatro.bots.levels import LEVELS
from quatro.games.jobs import BOT_MOVE
from quatro.jobs.catalogue import build_handlers
from quatro.rules import CODE
from quatro_sdk import Conflict, run_bot
from tests.support import needs, oracle
from tests.support.api import ok, play_out, refused
from tests.support.positions import NO_RED, columns, setup
from tests.support.servers import DURABLE, ROOT, eventually, quatro
from tests.support.stored import do_job, service_on


def test_seeded_games_with_bots_repeat(api):
    games = [api.start(seed="bots", bots=["random", "careful", "expert"]) for _ in range(2)]
    assert [seat["bot"] for seat in games[0][0].game["seats"]] == [
        None,
        "random",
        "careful",
        "expert",
    ]
    for seats in games:
        play_out(seats)
    assert games[0][0].replay()["moves"] == games[1][0].replay()["moves"]


def test_stalled_bots_delay_no_clock_and_lose_no_time(own):
    stack = own(real=True)
    (bot_process,) = eventually(lambda: stack.worker.family()[1:])
    bot_process.send_signal(signal.SIGSTOP)
    stalled = stack.api.create(bots=["expert"], first_seat=1, turn_seconds=1)
    ada, _ = stack.api.position("R2 / Y5", turn_seconds=1)
    assert ok(stack.api.get(ada.path, wait="turn"))["result"]["reason"] == "forfeit"
    assert (stalled.get()["version"], stalled.game["deadline"]) == (1, None)
    bot_process.kill()
    assert stalled.get(wait="turn")["turn"] == 0


def wins_at_once(board, tile):
    for column in oracle.fits(board, tile):
        after, _ = oracle.dropped(board, tile, column)
        swaps = combinations(range(7), 2) if tile.endswith("S") else []
        if any(map(oracle.has_line, [after, *(oracle.swapped(after, *pair) for pair in swaps)])):
            return True
    return False


def test_analysis_agrees_with_counting_by_hand(api):
    board, hand = columns("R0|R4|R5 G1||B3 B0||Y3"), ["R2M", "G3P"]
    turns = ok(api.post("/v1/analysis", {"board": board, "hand": hand, "next_holds": 2}))["moves"]
    assert [(t["tile"], t["column"]) for t in turns] == [
        (t, c) for t in hand for c in oracle.fits(board, t)
    ]
    unseen = [
        code for code in CODE if code not in hand and not any(code in stack for stack in board)
    ]
    for turn in turns:
        assert turn["board"] == oracle.dropped(board, turn["tile"], turn["column"])[0]
        assert turn["wins"] == oracle.has_line(turn["board"])
        winners = set() if turn["wins"] else {t for t in unseen if wins_at_once(turn["board"], t)}
        hands = list(combinations(unseen, 1 if turn["tile"] == "R2M" else 2))
        assert turn["risk"] == pytest.approx(
            sum(bool(winners & {*held}) for held in hands) / len(hands)
        )
    assert len({turn["risk"] for turn in turns}) > 2


def test_analysis_at_its_edges(api):
    def analyse(board, *hand):
        return api.post("/v1/analysis", {"board": columns(board), "hand": hand})

    assert ok(analyse(NO_RED, "R0")) == {"moves": []}
    assert len(ok(analyse("", "R1S", "G1S", "Y5S"))["moves"]) == 3 * 7 * 21
    assert "hand" in refused(analyse("R0", "r0"), 422, "invalid_request")["errors"]
    assert "board" in refused(analyse("R0|R2|R4|R5", "G1"), 422, "invalid_request")["errors"]


def test_the_runner_needs_one_request_a_move(own):
    stack, asked = own(real=True), []
    game = run_bot(
        lambda game: asked.append(1) or game.legal_moves[0], stack.server.url, first_seat=0
    )
    assert game.status == "finished"
    assert stack.server.log.count('"route":"/v1/') == 1 + len(asked)


@pytest.mark.slow  # it sits out every Retry-After
def test_the_runner_plays_through_restarts_and_429s(own):
    stack = own(*DURABLE, rate_limit="on", rate_limit_factor=0.005, real=True)
    while stack.api.post("/v1/games").status_code == 201:
        continue
    outages, restarts = [stack.redis, stack.server], []
    with ThreadPoolExecutor() as pool:

        def choose(game):
            if outages:
                outages[-1].kill()
                restarts.append(pool.submit(outages.pop().start))
            return random.Random(game.version).choice(game.legal_moves)

        assert run_bot(choose, stack.server.url, bots=["random"], rounds=2).status == "finished"
    assert [restart.result() for restart in restarts] == [None, None]
    assert stack.server.log.count('"status":429') >= 2


def test_the_bots_own_mistakes_surface(stack):
    with pytest.raises(ZeroDivisionError) as raised:
        run_bot(lambda game: 1 / 0, stack.url)
    assert raised.traceback[-1].name == "<lambda>"
    with pytest.raises(Conflict, match="must_place"):
        run_bot(lambda game: {"type": "exchange", "tile": "R2"}, stack.url, setup=setup("R2 / Y5"))


@pytest.mark.parametrize("example", ["random_bot.py", "searching_bot.py", "bot.sh"])
def test_an_example_plays_to_the_end(stack, example):
    if example.endswith(".sh"):
        needs.program("curl"), needs.program("jq")
    command = ["bash" if example.endswith(".sh") else sys.executable, ROOT / "examples" / example]
    run = subprocess.run(
        command, env={**os.environ, "QUATRO_URL": stack.url}, capture_output=True, text=True
    )
    assert (run.returncode, "winners" in run.stdout) == (0, True), run.stderr


def test_a_person_plays_and_another_watches_in_the_terminal(stack, api):
    host = api.create(
        name="[red]:cat:", setup=setup("B0 / G1S R2", "R0|R4|R5", "Y1 Y2 Y3"), first_seat=1
    )
    with ThreadPoolExecutor() as pool:
        watcher = pool.submit(quatro, "play", host.id, "--watch", url=stack.url)
        typed = "what?\nhm hm hm\ng1s 0\ng1s 6\n5,6\nr2 3\n"
        player = pool.submit(quatro, "play", host.id, "--name", "Bo", url=stack.url, stdin=typed)
        host.get(wait="turn")
        host.play("B0 0")
    shown = player.result().stdout
    for part in ("That is not a move", "would touch R0", "[red]:cat: (seat 0) places", "[▲R2 ]"):
        assert part in shown
    for output in (shown, watcher.result().stdout):
        assert output.endswith("Bo (seat 1) wins with four in a row.\n")
    assert "draws G1S" not in watcher.result().stdout


def test_a_person_quits_and_comes_back(stack):
    way_back = quatro(
        "play", "--bots", "random", url=stack.url, stdin="quit\n"
    ).stdout.splitlines()[-1]
    token, _, *arguments = way_back.partition("QUATRO_TOKEN=")[2].split()
    assert "by forfeit" in quatro(*arguments, token=token, stdin="resign\n").stdout


def test_the_prompt_notices_that_the_clock_ran_out(stack, api):
    host = api.create(first_seat=1, turn_seconds=1)
    command = [sys.executable, "-m", "quatro", "play", host.id, "--url", stack.url]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as player:
        assert "(seat 1) runs out of time" in player.stdout.read()


def test_bots_moves_in_bulk_are_those_that_they_would_make_singly(own):
    stack = own(worker=False)
    service = service_on(stack.redis)
    handlers = build_handlers(service)

    def bots_to_move():
        seats = [stack.api.create(bots=[level], first_seat=1, seed="a") for level in LEVELS[::-1]]
        owner = service.games.get(seats[0].id).header.client
        return seats, service.schedule.lease_many([BOT_MOVE.job(s.id, owner) for s in seats])

    singly, leases = bots_to_move()
    for lease in leases:
        handlers.run(lease)
    together, leases = bots_to_move()
    resigned, more_leases = bots_to_move()
    for seat in resigned:
        ok(seat.act("leave"))
    handlers.run_many(BOT_MOVE, [*leases, *more_leases])
    for seat in together:  # Those that a slow one has kept waiting are due again.
        if seat.get()["version"] == 1:
            assert do_job(stack.redis, BOT_MOVE, seat.id)
    assert [seat.get()["board"] for seat in together] == [seat.get()["board"] for seat in singly]
    assert [seat.get()["version"] for seat in (*together, *resigned)] == [2] * 8
