"""The game that boardgame.io serves in the `peer` benchmark is the game that Quatro serves."""

import asyncio
import json
import subprocess
from dataclasses import astuple
from pathlib import Path
from random import Random

import httpx2
import pytest

from benchmarks import peer
from quatro.rules import Round
from tests.support import needs
from tests.support.servers import Launcher

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def installed():
    needs.program("node")
    needs.program("npm")
    peer.install_peer()


def as_peers_move(move):
    return [move.to_dict()["type"], *astuple(move)]


def record_game(seed, players):
    """Play a random round. Return what the peer needs to repeat it, and what it should then see."""
    random, numbers, moves, positions = Random(seed), [], [], []

    def chance(below):
        numbers.append(random.randrange(below))
        return numbers[-1]

    state = Round.deal(players, 0, chance)
    while legal := state.legal_moves():
        turn, move = state.turn, random.choice(legal)
        state.play(move)
        moves.append(as_peers_move(move))
        positions.append(
            {
                "turn": turn,
                "legal": [*map(as_peers_move, legal)],
                "board": [*map(list, state.board.columns)],
                "hands": [*map(list, state.hands)],
                "end": {"winner": state.winner} if state.over else None,
            }
        )
    return {"players": players, "moves": moves, "numbers": numbers}, positions


def test_the_peers_game_agrees_with_the_rules_after_every_move():
    games, expected = zip(*(record_game(seed, 2 + seed % 3) for seed in range(300)), strict=True)
    assert {move[0] for game in games for move in game["moves"]} == {"place", "swap", "exchange"}
    assert {positions[-1]["end"]["winner"] for positions in expected} == {None, 0, 1, 2, 3}

    command = ["node", Path(__file__).with_name("replay_in_peer.js")]
    replayed = json.loads(subprocess.check_output(command, input=json.dumps(games), text=True))

    for positions, expected_positions in zip(replayed, expected, strict=True):
        assert positions == expected_positions


def test_the_driver_plays_the_peers_games_to_their_ends():
    with Launcher() as launch:
        running = peer.start_peer(launch, warm_up_games=0)
        moves = asyncio.run(peer.play_on_peer(running, games=5, at_once=2))
        url = f"http://127.0.0.1:{running.server.port}/games/quatro"
        matches = httpx2.get(url, trust_env=False).json()["matches"]

        assert [list(match["gameover"]) for match in matches] == [["winner"]] * 5
        assert moves >= 4 * 5  # A line takes four tiles.
        assert "ERROR" not in running.server.log
