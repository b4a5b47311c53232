"""A Game from the API is encoded as the environment encodes the same position."""

import json
from random import Random

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from quatro.env import MOVES, QuatroEnv, move, observe, unpack
from quatro.model import Header, Options, Seat, Table
from quatro.views import projection
from quatro.views.projection import encode
from quatro_sdk import Game
from tests.support.tables import table_after


def new_table(players, seed, free=0):
    seats = (Seat(name="x"),) * (players - free) + (None,) * free
    header = Header(options=Options(players=players, first_seat=0), seats=seats, seed=seed)
    return Table.open("0" * 26, header, now=0)


def as_json(table, seat):
    return json.loads(encode(projection.game(table, seat)))


def as_model(table, seat):
    return Game.model_validate(as_json(table, seat))


@pytest.mark.parametrize(("players", "shown"), [(2, as_model), (3, as_json), (4, as_json)])
def test_whole_games_look_the_same_from_every_seat(players, shown):
    random, phases = Random(players), set()
    for number in range(100):
        if number >= 5 and "exchange" in phases:  # few games have one
            break
        table, env = new_table(players, f"seed-{number}"), QuatroEnv(players)
        env.reset()
        env.round = table.match.round.copy()
        env.round.chance = env.round.chance.copy()
        while True:
            for seat, agent in enumerate(env.agents):
                assert data_equivalence(observe(shown(table, seat)), env.observe(agent), exact=True)
            if table.result:
                break
            phases.add(env.round.phase)
            action = random.choice(np.flatnonzero(env.last()[0]["action_mask"]))
            table.play(table.turn, move(shown(table, table.turn), action), now=0)
            env.step(action)
        assert [seat for seat, agent in enumerate(env.agents) if env.rewards[agent] > 0] == (
            table.result.winners
        )
    assert phases == {"place", "swap", "exchange"}


def test_a_rival_who_left_is_left_out():
    three, _ = table_after("R0 / G1 / B1 B3")
    three.leave(1, 0)
    two, _ = table_after("R0 / B1 B3")
    assert data_equivalence(observe(as_json(three, 0)), observe(as_json(two, 0)))
    assert not unpack(observe(as_json(three, 1))["observation"]).hand.any()


def test_move_says_why_it_refuses():
    table, _ = table_after("R0 / G1")
    assert move(as_json(table, 0), 3).to_dict() == {"type": "place", "tile": "R0", "column": 3}
    with pytest.raises(ValueError, match=r"308 \(swap columns 0 and 1\).*action_mask is 0"):
        move(as_json(table, 0), 308)
    with pytest.raises(ValueError, match="not your turn"):
        move(as_json(table, 1), 3)
    for action in (-1, len(MOVES)):
        with pytest.raises(ValueError, match="from 0 to 372"):
            move(as_json(table, 0), action)


def test_observe_needs_a_seat_in_a_game_that_has_begun():
    for game in (as_json(new_table(2, "s"), None), as_json(new_table(2, "s", free=1), 0)):
        with pytest.raises(ValueError, match="has begun, as one of its seats"):
            observe(game)
