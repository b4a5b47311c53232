"""Each rule as before, move, after."""

from typing import get_args

import pytest

from quatro.errors import Code
from quatro.rules import CODE, MAX_TURNS, Exchange, IllegalMove, Place, Swap, parse_move
from quatro.rules.moves import IllegalMoveCode
from quatro.rules.tiles import tile_codes
from tests.support.positions import NEARLY_DRAWN, NO_RED, columns, move, named, play, position

FULL = "G1 B1 B3 Y3 Y2 G2"

BOARDS = {
    "alone, anything goes": ("G1", "R2", "R2 2", "G1||R2"),
    "colour below": ("R4", "R2", "R2 0", "R4 R2"),
    "number beside": ("G2", "R2", "R2 1", "G2|R2"),
    "one match among several": ("G1|B3|R4", "R2", "R2 1", "G1|B3 R2|R4"),
    "diagonally up": ("G1 R4", "R2", "R2 1", "G1 R4|R2"),
    "swap": ("G1||B3 B4P", "G2S", "G2S 0,0 2", "B3 B4P||G1 G2S"),
    "swap with an empty column": ("", "G2S", "G2S 0,0 6", "||||||G2S"),
    "swap of two empty columns": ("", "G2S", "G2S 0,3 4", "G2S"),
    "push": ("G1 R4", "R3P", "R3P 0", "R4 R3P"),
    "push in an empty column": ("", "R3P", "R3P 5", "|||||R3P"),
    "push out a lone tile": ("G1", "R3P", "R3P 0", "R3P"),
    "push in a full column": (FULL, "G3P", "G3P 0", "B1 B3 Y3 Y2 G2 G3P"),
}


@pytest.mark.parametrize(("before", "hand", "moves", "after"), BOARDS.values(), ids=BOARDS)
def test_board_after_a_turn(before, hand, moves, after):
    state = play(position(f"{hand} / Y5", before), moves)
    assert named(state.board.columns) == columns(after)
    assert (state.turn, state.over, len(state.hands[0])) == (1, False, 3)


WINS = {
    "across": ("R0|R4|R5", "R2", "R2 3", "color", [(0, 0), (1, 0), (2, 0), (3, 0)]),
    "up": ("G2 B2S Y2", "R2", "R2 0", "number", [(0, 0), (0, 1), (0, 2), (0, 3)]),
    "rising": (
        "R0|G1 R4|B3 Y1 R5|Y2 G4 B1",
        "R2",
        "R2 3",
        "color",
        [(0, 0), (1, 1), (2, 2), (3, 3)],
    ),
    "falling": (
        "Y2 G4 B1|B3 Y1 R5|G1 R4|R0",
        "R2",
        "R2 0",
        "color",
        [(0, 3), (1, 2), (2, 1), (3, 0)],
    ),
    "by a swap": ("R0|R4|R5||||R2", "G2S", "G2S 6,3 6", "color", [(0, 0), (1, 0), (2, 0), (3, 0)]),
    "before the swap": ("R0|R4|R5", "R1S", "R1S 3", "color", [(0, 0), (1, 0), (2, 0), (3, 0)]),
    "away from a push": (
        "R0|R4|R5|G1 R2",
        "B2P",
        "B2P 3",
        "color",
        [(0, 0), (1, 0), (2, 0), (3, 0)],
    ),
    "before a minus two": ("R0|R4|R5", "R2M", "R2M 3", "color", [(0, 0), (1, 0), (2, 0), (3, 0)]),
}


@pytest.mark.parametrize(("before", "hand", "moves", "match", "cells"), WINS.values(), ids=WINS)
def test_a_line_wins_at_once(before, hand, moves, match, cells):
    state = play(position(f"{hand} / Y5 Y3 B0", before), moves)
    assert (state.over, state.winner, state.board.line()) == (True, 0, (match, tuple(cells)))
    assert [len(hand) for hand in state.hands] == [0, 3]


REFUSALS = {
    "no match": ("G1", "R2", "", "R2 1", "no_match", "touch G1 in column 1"),
    "judged after the push": ("R4 G1", "R3P", "", "R3P 0", "no_match", "touch G1"),
    "full": (FULL, "G3", "", "G3 0", "column_full", "it fits columns 1, 2"),
    "not held": ("", "R2", "", "Y5 0", "tile_not_in_hand", "you hold R2"),
    "needless exchange": ("", "R2", "", "R2", "must_place", "R2 fits columns"),
    "no swap owed": ("", "R2", "", "0 1", "wrong_phase", "place a tile"),
    "swap owed": ("", "R1S R2", "R1S 0", "R2 0", "wrong_phase", "swap two columns"),
    "stuck": (NO_RED, "R0", "", "R0 0", "no_match", "exchange one"),
}


@pytest.mark.parametrize("case", REFUSALS.values(), ids=REFUSALS)
def test_a_refusal_names_its_cause_and_changes_nothing(case):
    before, hand, earlier, attempt, code, advice = case
    state = play(position(f"{hand} / Y5", before), earlier)
    state.events.clear()
    untouched = state.copy()
    with pytest.raises(IllegalMove, match=advice) as refusal:
        state.play(parse_move(move(attempt)))
    assert refusal.value.code == code
    assert state == untouched


@pytest.mark.parametrize(
    ("draws", "turn", "hand"), [("G3", 0, ["G3"]), ("B0 G3 Y5S", 0, ["B0"])], ids=["green", "blue"]
)
def test_an_exchanged_tile_that_fits_must_be_placed(draws, turn, hand):
    state = play(position("R0 / Y5", NO_RED, draws), "R0")
    assert (state.turn, state.phase, tile_codes(state.hands[0])) == (turn, "place", hand)
    assert "R0" in tile_codes(state.bag)


def test_an_exchanged_tile_that_does_not_fit_ends_the_turn():
    state = play(position("R0 / Y5", "G1|B3|Y2|G4|B1|Y3|G2", "R5 G3 B0"), "R0")
    assert (state.turn, tile_codes(state.hands[0])) == (1, ["R5", "G3", "B0"])


@pytest.mark.parametrize(("victim", "left"), [("Y5 Y3 B0", 1), ("Y5 Y3", 1), ("Y5", 1)])
def test_minus_two_never_takes_the_last_tile(victim, left):
    state = play(position(f"R2M / {victim} / G1 G2"), "R2M 0")
    assert [len(hand) for hand in state.hands] == [3, left, 2]
    assert set(tile_codes(state.hands[1])) <= set(victim.split())
    play(state, f"{CODE[state.hands[1][0]]} 6")
    assert len(state.hands[1]) == 3


def test_minus_two_skips_a_seat_that_is_out_and_comes_before_the_draw():
    state = position("R2M / Y5 / G1 G2 G3")
    state.put_out(1)
    state.events.clear()
    play(state, "R2M 0")
    assert [event[:2] for event in state.events] == [
        ("placed", 0),
        ("taken", 2),
        ("drew", 0),
        ("turn_started", 2),
    ]


def test_a_pushed_tile_goes_into_the_bag():
    state = play(position("R3P / Y5", "G1", "B0 B1 B3"), "R3P 0")
    assert "G1" in tile_codes(state.bag)


def test_a_board_that_takes_no_tile_is_a_draw():
    state = play(position("Y5 / R0 R2", NEARLY_DRAWN), "Y5 6")
    assert (state.over, state.winner, state.bag_size) == (True, None, 0)


def test_an_empty_hand_passes_by_itself():
    state = position("R2 / Y5 / G1")
    state.bag, state.hands[1] = [], []
    assert (play(state, "R2 0").turn, state.turns_played) == (2, 2)


def test_the_last_allowed_turn_is_a_draw():
    state = position("R2 / Y5")
    state.turns_played = MAX_TURNS - 2
    assert not play(state, "R2 0").over
    assert (play(state, "Y5 6").over, state.winner) == (True, None)


@pytest.mark.parametrize(
    ("earlier", "impossible"),
    [
        ("", Place(CODE.index("R1S"), 7)),
        ("", Place(CODE.index("R1S"), -1)),
        ("", Place(44, 0)),
        ("", Exchange(-1)),
        ("R1S 0", Swap(0, 7)),
    ],
    ids=range(5),
)
def test_a_tile_or_a_column_that_does_not_exist_is_an_illegal_move(earlier, impossible):
    state = play(position("R1S / Y5"), earlier)
    state.events.clear()
    untouched = state.copy()
    with pytest.raises(IllegalMove) as refusal:
        state.play(impossible)
    assert (refusal.value.code, state) == ("invalid_request", untouched)


def test_the_api_has_every_code_of_the_rules():
    assert set(get_args(IllegalMoveCode)) <= {str(code) for code in Code}
