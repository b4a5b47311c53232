"""A Game from the API is encoded as the environment encodes the same position."""

import json
from random import Random

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from quatro.env import MOVES, QuatroEnv, move, observe, unpack
from quatro.model import Game, GameHeader, GameOptions, Seat
from quatro.views import projection
from quatro.views.projection import encode_json
from quatro_sdk import Game as GameView
from tests.support.games import game_after


def new_game(players, seed, free=0):
    seats = (Seat(name="x"),) * (players - free) + (None,) * free
    header = GameHeader(options=GameOptions(players=players, first_seat=0), seats=seats, seed=seed)
    return Game.open("0" * 26, header, now=0)


def as_json(game, seat):
    return json.loads(encode_json(projection.game_view(game, seat)))


def as_model(game, seat):
    return GameView.model_validate(as_json(game, seat))


@pytest.mark.parametrize(("players", "shown"), [(2, as_model), (3, as_json), (4, as_json)])
def test_whole_games_look_the_same_from_every_seat(players, shown):
    random, phases = Random(players), set()
    for number in range(100):
        if number >= 5 and "exchange" in phases:  # few games have one
            break
        game, env = new_game(players, f"seed-{number}"), QuatroEnv(players)
        env.reset()
        env.round = game.match.round.copy()
        env.round.chance = env.round.chance.copy()
        while True:
            for seat, agent in enumerate(env.agents):
                assert data_equivalence(observe(shown(game, seat)), env.observe(agent), exact=True)
            if game.result:
                break
            phases.add(env.round.phase)
            action = random.choice(np.flatnonzero(env.last()[0]["action_mask"]))
            game.play(game.turn, move(shown(game, game.turn), action), now=0)
            env.step(action)
        assert [seat for seat, agent in enumerate(env.agents) if env.rewards[agent] > 0] == (
            game.result.winners
        )
    assert phases == {"place", "swap", "exchange"}


def test_a_rival_who_left_is_left_out():
    three, _ = game_after("R0 / G1 / B1 B3")
    three.leave(1, 0)
    two, _ = game_after("R0 / B1 B3")
    assert data_equivalence(observe(as_json(three, 0)), observe(as_json(two, 0)))
    assert not unpack(observe(as_json(three, 1))["observation"]).hand.any()


def test_move_says_why_it_refuses():
    game, _ = game_after("R0 / G1")
    assert move(as_json(game, 0), 3).to_dict() == {"type": "place", "tile": "R0", "column": 3}
    with pytest.raises(ValueError, match=r"308 \(swap columns 0 and 1\).*action_mask is 0"):
        move(as_json(game, 0), 308)
    with pytest.raises(ValueError, match="not your turn"):
        move(as_json(game, 1), 3)
    for action in (-1, len(MOVES)):
        with pytest.raises(ValueError, match="from 0 to 372"):
            move(as_json(game, 0), action)


def test_observe_needs_a_seat_in_a_game_that_has_begun():
    for game in (as_json(new_game(2, "s"), None), as_json(new_game(2, "s", free=1), 0)):
        with pytest.raises(ValueError, match="has begun, as one of its seats"):
            observe(game)
