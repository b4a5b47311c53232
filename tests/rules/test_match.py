import hashlib
import hmac
import json
import pickle
from collections import Counter

import pytest

from quatro.rules import (
    ACTION,
    CODE,
    SWAPS,
    Draws,
    IllegalMove,
    Match,
    MatchOptions,
    Setup,
    choose_opener,
    parse_move,
)
from quatro.rules.tiles import tile_codes
from tests.support.positions import NEARLY_DRAWN, move, setup


def after(moves, hands, board="R0|R4|R5", **terms):
    chosen = Setup.from_dict(setup(hands, board))
    match = Match.start(MatchOptions(len(chosen.hands), **terms), 0, Draws("test"), chosen)
    for text in filter(None, moves.split(",")):
        match.play(parse_move(move(text)))
    return match


def test_the_44_tiles():
    assert len(set(CODE)) == 44
    assert Counter(ACTION) == {None: 16, "swap": 12, "push": 8, "minus_two": 8}


@pytest.mark.parametrize(
    ("terms", "scores", "result"),
    [
        ({}, [1, 0, 0], ([0], "line")),
        ({"scoring": "tiles"}, [10 + 5 + (3 + 5) + (0 + 5), 0, 0], ([0], "line")),
        ({"rounds": 50, "target_score": 1}, [1, 0, 0], ([0], "score")),
        ({"rounds": 50, "target_score": 2}, [1, 0, 0], None),
    ],
)
def test_scoring(terms, scores, result):
    match = after("R2 3", "R2 B5 / Y5 G3P / G0M", **terms)
    assert (match.scores, match.result) == (scores, result)


def test_the_next_round_starts_afresh_with_the_next_opener():
    match = after("R2 3", "R2 / Y5 / G1", rounds=2)
    state = match.round
    assert (match.round_number, state.turn, state.board.tiles(), state.bag_size) == (2, 1, b"", 35)


def test_only_drawn_rounds_make_a_draw():
    assert after("Y5 6", "Y5 / R0 R2", NEARLY_DRAWN).result == ([], "draw")


@pytest.mark.parametrize(
    ("scores", "out", "winners"), [([0, 1, 0], 2, [0, 1]), ([0, 0, 5], 2, [0])]
)
def test_the_best_score_among_those_still_in_wins(scores, out, winners):
    match = after("", "R2 / Y5 / G1", rounds=2)
    match.round_number, match.scores = 2, scores
    match.put_out(out)
    match.play(parse_move(move("R2 3")))
    assert match.result == (winners, "score")


def test_going_out_lapses_a_swap_and_returns_the_hand():
    match = after("G1S 6", "G1S B3 / Y5 / G1")
    match.put_out(0)
    assert (match.round.turn, match.round.phase, match.round.hands[0]) == (1, "place", [])
    assert "B3" in tile_codes(match.round.bag)
    match.put_out(2)
    assert match.result == ([1], "forfeit")


def test_bots_left_alone_share_the_win():
    match = after("", "R2 / Y5 / G1", bots=frozenset({1, 2}))
    match.put_out(0)
    assert match.result == ([1, 2], "forfeit")


@pytest.mark.parametrize(
    ("ages", "openers"),
    [
        ([30, 9, 12], {1}),
        ([None, 80], {1}),
        ([7, 30, 7], {0, 2}),
        ([None] * 3, {0, 1, 2}),
        ([5, 0], {1}),
    ],
)
def test_the_youngest_starts(ages, openers):
    assert {choose_opener(ages, str(seed)) for seed in range(40)} == openers


def test_draws_follow_the_documented_algorithm():
    key, bag, hands = hashlib.sha256(b"draws:example").digest(), list(CODE), []
    for counter in range(6):
        digest = hmac.new(key, str(counter).encode(), "sha256").hexdigest()
        hands.append(bag.pop(int(digest[:12], 16) % len(bag)))
    dealt = Match.start(MatchOptions(), 0, Draws("example")).round.hands
    assert tile_codes(dealt[0] + dealt[1]) == hands == ["G5P", "B3S", "B5", "G4M", "R2", "Y1"]


def test_nothing_can_follow_a_forfeit():
    match = after("G1S 6", "G1S R2 / Y5")
    match.put_out(1)
    events = list(match.events)
    for attempt in (
        lambda: match.play(SWAPS[0]),
        lambda: match.round.play(SWAPS[0]),
        lambda: match.put_out(0),
    ):
        with pytest.raises(IllegalMove) as refusal:
            attempt()
        assert refusal.value.code == "game_over"
    assert (match.result, match.events, match.round.legal_moves()) == (([0], "forfeit"), events, [])


def test_events_are_tuples_with_named_fields():
    match = after("R2 3", "R2 / Y5")
    placed = next(event for event in match.events if event[0] == "placed")
    assert placed == ("placed", 0, CODE.index("R2"), 3, 0, None)
    assert (placed.column, placed.row) == (3, 0)
    copies = pickle.loads(pickle.dumps(match.events))
    assert (copies, [*map(type, copies)]) == (match.events, [*map(type, match.events)])
    assert json.loads(json.dumps(match.events[-1])) == ["finished", [[0], "line"]]
