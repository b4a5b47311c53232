"""The environment keeps PettingZoo's conventions, and shows no hidden tile."""

import copy
import pickle
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import api_test, seed_test

import quatro.env
from quatro.env import MOVES, QuatroEnv, unpack
from quatro.rules import CODE, IllegalMove, Place, Round, Setup, Swap, parse_move
from tests.support.positions import move, setup

every_size = pytest.mark.parametrize("players", [2, 3, 4])


def env_at(hands, board="", draws="", **options):
    position = Setup.from_dict(setup(hands, board, draws))
    env = quatro.env.env(len(position.hands), **options)
    env.reset()
    env.unwrapped.round = Round.deal(len(position.hands), 0, Random(0).randrange, setup=position)
    return env


def action(text):
    return MOVES.index(parse_move(move(text)))


def legal(env):
    return np.flatnonzero(env.last()[0]["action_mask"])


def last_rewards(env):
    rewards = {}
    for agent in env.agent_iter():
        observation, rewards[agent], terminated, _, _ = env.last()
        assert terminated
        assert not observation["action_mask"].any()
        env.step(None)
    return [rewards[agent] for agent in env.possible_agents]


@every_size
# PettingZoo gives this advice for any masked environment whose name is not in its own lists.
@pytest.mark.filterwarnings("ignore:Observation space for each agent probably should be")
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
def test_it_passes_pettingzoos_own_tests(players):
    api_test(quatro.env.env(players), num_cycles=1000)
    seed_test(lambda: quatro.env.env(players))


def redeal(state, seat, random):
    """Shuffles the tiles that this seat cannot see between the other hands and the bag."""
    others = [hand for other, hand in enumerate(state.hands) if other != seat]
    hidden = [*state.bag, *(tile for hand in others for tile in hand)]
    random.shuffle(hidden)
    for hand in others:
        hand[:] = [hidden.pop() for _ in hand]
    state.bag = sorted(hidden)


@every_size
def test_nothing_that_an_agent_gets_depends_on_a_hidden_tile(players):
    env, random, rival_phases = QuatroEnv(players, "ansi"), Random(players), set()

    def shown_to(agent):
        picture = env.render() if agent == env.agent_selection else None
        return env.observe(agent), env.infos[agent], picture

    for seed in range(15):
        env.reset(seed=seed)
        while not env.round.over:
            env.step(random.choice(legal(env)))
            true = env.round
            for seat, agent in enumerate(env.agents):
                before = shown_to(agent)
                env.round = true.copy()
                redeal(env.round, seat, random)
                assert data_equivalence(shown_to(agent), before, exact=True)
                rival_phases.add((true.phase, env.round.phase))
                env.round = true
    # Whether a rival is stuck is the easiest thing to leak, so the deals must have changed it.
    assert ("place", "exchange") in rival_phases


@every_size
def test_the_mask_is_the_legal_moves_of_the_agent_to_move(players):
    env, random = QuatroEnv(players), Random(0)
    for seed in range(10):
        env.reset(seed=seed)
        while not env.round.over:
            assert {MOVES[number] for number in legal(env)} == set(env.round.legal_moves())
            movers = [agent for agent in env.agents if env.observe(agent)["action_mask"].any()]
            assert movers == [f"player_{env.round.turn}"]
            env.step(random.choice(legal(env)))


def test_the_encoding_is_as_documented():
    assert (len(MOVES), MOVES[7 * 3 + 2], MOVES[308]) == (373, Place(3, 2), Swap(0, 1))
    assert MOVES[329 + 3].to_dict() == {"type": "exchange", "tile": CODE[3]}
    vector = env_at("R0 R2 / G1 / B0 B1 B3", "Y5 B4P").observe("player_1")["observation"]
    parts = unpack(vector)
    assert vector.shape == (655,)
    yellow_five, blue_four_push = [[0, 0, 3], [0, 0, 9]], [[0, 1, 2], [0, 1, 8], [0, 1, 11]]
    assert np.argwhere(parts.board).tolist() == yellow_five + blue_four_push
    assert [CODE[tile] for tile in np.flatnonzero(parts.hand)] == ["G1"]
    assert [CODE[tile] for tile in np.flatnonzero(parts.unseen == 0)] == ["G1", "B4P", "Y5"]
    assert parts.seats.tolist() == [[1, 0, 1, 0, 0], [1, 0, 1, 1, 1], [1, 1, 1, 1, 0], [0] * 5]
    assert not parts.owes_swap
    assert unpack(np.stack([vector, vector])).board.shape == (2, 7, 6, 13)


def test_changing_an_observation_changes_no_other():
    env = env_at("R0 / G1", "Y5")
    kept = copy.deepcopy(env.observe("player_0"))
    for array in env.observe("player_0").values():
        array[:] = 1
    assert data_equivalence(env.observe("player_0"), kept)


def test_a_swap_tile_lets_an_agent_act_twice():
    env = env_at("R1S / G1")
    env.step(action("R1S 0"))
    assert env.agent_selection == "player_0"
    assert unpack(env.last()[0]["observation"]).owes_swap
    assert legal(env).tolist() == list(range(308, 329))
    env.step(308)
    assert env.agent_selection == "player_1"


@pytest.mark.parametrize(("drawn", "then"), [("G2", "player_0"), ("R2M", "player_1")])
def test_an_exchange_lets_an_agent_act_twice_if_the_new_tile_fits(drawn, then):
    env = env_at("R0 / B0", "G1 | Y1 | G3 | Y3 | G4 | Y5 | B5", drawn)
    assert legal(env).tolist() == [329 + CODE.index("R0")]
    env.step(legal(env)[0])
    assert env.agent_selection == then


@every_size
def test_the_losers_share_the_cost_of_a_win(players):
    env = env_at(" / ".join(["R5", "G1", "B1", "Y1"][:players]), "R0 R2 R4")
    env.step(action("R5 0"))
    assert last_rewards(env) == [1] + [-1 / (players - 1)] * (players - 1)


def test_a_draw_gives_nothing():
    env = env_at("R5 / G1")
    env.unwrapped.round.turns_played = 499
    env.step(action("R5 0"))
    assert not any(env.truncations.values())
    assert last_rewards(env) == [0, 0]


def test_an_illegal_action_ends_the_episode_and_costs_only_its_agent():
    env = env_at("R5 / G1 / B1")
    env.step(action("R5 0"))
    env.step(action("Y1 3"))
    assert last_rewards(env) == [0, -1, 0]
    env.reset()
    assert legal(env).size


@pytest.mark.parametrize("wrong", [-1, 373, 1.5, None])
def test_what_is_no_action_is_refused(wrong):
    with pytest.raises(AssertionError, match="not in action space"):
        env_at("R5 / G1").step(wrong)
    with pytest.raises((ValueError, TypeError)):
        env_at("R5 / G1").unwrapped.step(wrong)


def test_without_wrappers_an_illegal_action_raises_and_play_goes_on():
    env = env_at("R5 / G1").unwrapped
    with pytest.raises(IllegalMove, match="Y1"):
        env.step(action("Y1 3"))
    env.step(action("R5 3"))
    assert env.agent_selection == "player_1"


@pytest.mark.parametrize("kind", [int, np.int64, np.int32, np.uint8, np.array])
def test_numpy_integers_are_actions_and_seeds(kind):
    env = env_at("R5 / G1")
    env.step(kind(action("R5 3")))
    assert env.agent_selection == "player_1"
    other = quatro.env.env()
    env.reset(seed=kind(7))
    other.reset(seed=7)
    assert data_equivalence(env.last(), other.last())


def test_one_seed_fixes_a_series_of_different_deals():
    def deals(seed):
        env = QuatroEnv()
        env.reset(seed=seed)
        first = env.round.hands
        env.reset()
        return first, env.round.hands

    assert deals(1) == deals(1) != deals(2)
    assert deals(1)[0] != deals(1)[1]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_draws_by_itself(clone):
    env = quatro.env.env()
    env.reset(seed=1)
    twin = clone(env)
    for one in (env, twin):
        for _ in range(5):
            one.step(legal(one)[0])
    assert twin.unwrapped.round is not env.unwrapped.round
    assert twin.unwrapped.round.hands == env.unwrapped.round.hands


def test_ansi_shows_the_board_and_the_selected_agents_hand():
    text = env_at("R5 R0 / G1", "Y5", render_mode="ansi").render()
    assert "| Y5 " in text
    assert text.endswith("player_0 holds R5 R0.\nplayer_1 holds 1 tile.\nplayer_0 is to move.\n")


@pytest.mark.parametrize("options", [{"players": 1}, {"players": 5}, {"render_mode": "video"}])
def test_wrong_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        quatro.env.env(**options)


def test_without_the_extra_the_import_says_how_to_install_it():
    code = "import sys; sys.modules['pettingzoo'] = None; import quatro.env"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install -e '.[rl]'" in run.stderr.splitlines()[-1]
