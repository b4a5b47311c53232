from random import Random

import pytest

from quatro.arena.model import ArenaConfig, ScheduledGame
from quatro.arena.referee import Referee
from quatro.bots import STRATEGIES, belief
from quatro.bots.lookahead import legal_turns
from quatro.bots.threats import legal_drops, swap_columns, tile_set, to_position, winning_tiles
from quatro.rules import CODE, SWAPS, TILES, Round, Sight, tile_of
from quatro.views import projection
from tests.support.games import game_after
from tests.support.positions import NO_RED


def sight_after(hands, board="", moves="", draws=""):
    game, log = game_after(hands, board, moves, draws)
    return game, log, projection.bot_sight(game, log)[0]


def test_threats_are_exactly_the_tiles_that_would_win():
    random, found = Random(1), 0
    for _ in range(12):
        state = Round.deal(2, 0, random.randrange)
        while not state.over:
            board, position = state.board, to_position(state.board)
            free = [tile for tile in TILES if tile not in board.tiles()]
            winners = [t for t in free if any(turn.wins for turn in legal_turns(board, [t]))]
            assert winning_tiles(position) & tile_set(free) == tile_set(winners), board
            for tile in free:
                placed = [(c, to_position(board.place(tile, c))) for c in board.legal_columns(tile)]
                assert list(legal_drops(position, tile)) == placed
            for swap in SWAPS:
                assert swap_columns(position, swap) == to_position(
                    board.swap(swap.left, swap.right)
                )
            found += len(winners)
            state.play(random.choice(state.legal_moves()))
    assert found > 500


@pytest.mark.parametrize("level", ["casual", "careful", "expert"])
@pytest.mark.parametrize(
    ("hand", "board"),
    [("B0 R2", "R0|R4|R5"), ("B0 G2S", "R0|R4|R5||||R2"), ("B2P Y1", "R0|R4|R5|G1 R2")],
)
def test_a_win_is_taken(level, hand, board):
    game, log, sight = sight_after(f"{hand} / Y5", board)
    while game.turn == 0:
        sight, random = projection.bot_sight(game, log)
        game.play(0, STRATEGIES[level](sight, random), 0)
    assert game.result == ([0], "line")


@pytest.mark.parametrize("level", ["careful", "expert"])
def test_a_threat_is_blocked(level):
    *_, sight = sight_after("G4 / Y5 Y3 B0", "R0 R5 R4")
    assert {repr(STRATEGIES[level](sight, Random(seed))) for seed in range(3)} == {
        "place G4 in column 0"
    }


@pytest.mark.parametrize("level", STRATEGIES)
def test_a_stuck_bot_exchanges(level):
    *_, sight = sight_after("R0 / Y5", NO_RED)
    assert repr(STRATEGIES[level](sight, Random())) == "exchange R0"


def test_a_sight_holds_nothing_hidden():
    one = sight_after("B0 G1 / Y5 Y3", moves="B0 0,Y5 6", draws="R0 R2 R4 R5")[2]
    two = sight_after("B0 G1 / Y5 B3", moves="B0 0,Y5 6", draws="R0 R2 G4 Y1")[2]
    assert one == two


def test_a_missed_win_tells_what_a_rival_does_not_hold():
    *_, sight = sight_after("B0 / Y5 Y3 G1", "R0|R4|R5", "B0 6,Y5 3", draws="B1 B3 B5")
    samples = belief.HandSamples(sight, 1, Random(0))
    red, other = (samples.full_hand[tile_of(code)].bit_count() for code in ("R2", "Y2"))
    assert 0 < red < other / 2  # only their one new tile can be red


def test_a_sampled_state_matches_what_the_seat_sees():
    game, _, _ = sight_after("G1S B0 / Y5 Y3 / R2", "R0", "G1S 3")
    state = Sight.of(projection.game_view(game, 0)).sample(Random(0))
    real = game.match.round
    assert (state.board, state.hands[0], state.legal_moves()) == (
        real.board,
        real.hands[0],
        real.legal_moves(),
    )
    assert ([len(hand) for hand in state.hands], state.bag_size) == ([1, 2, 1], real.bag_size)
    assert sorted(
        [*state.board.tiles(), *state.bag, *(t for hand in state.hands for t in hand)]
    ) == list(TILES)


@pytest.mark.slow
def test_expert_is_clearly_stronger_than_careful():
    """Seeded, so it always ends the same. An equal would get this far in under 1 run of 100."""
    referee = Referee(ArenaConfig(entrants=("expert", "careful"), seed="strength"))
    fixtures = [ScheduledGame(number, (number % 2, 1 - number % 2)) for number in range(20)]
    assert sum(referee.play(fixture).winner == 0 for fixture in fixtures) >= 16


def test_expert_keeps_its_action_tile_where_careful_does_not_care():
    *_, sight = sight_after("G1S B0 / Y5 Y3 R2")
    chosen = {
        level: {CODE[STRATEGIES[level](sight, Random(seed)).tile] for seed in range(6)}
        for level in ("careful", "expert")
    }
    assert "G1S" in chosen["careful"] - chosen["expert"]


def test_casual_plays_any_legal_move_when_it_cannot_win():
    game, _, sight = sight_after("R5 B0 / R2", "R0|R4")
    chosen = {STRATEGIES["casual"](sight, Random(seed)) for seed in range(300)}
    assert chosen == set(game.match.round.legal_moves())
