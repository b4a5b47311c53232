"""Whole games, with requests alternating between two servers."""

import hashlib

import pytest

from tests.support.api import codes, ok, play_out, refused
from tests.support.positions import NO_RED


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_game_is_played_to_its_end(api, players):
    seats = api.start(players=players, rounds=2)
    assert [seat.number for seat in seats] == list(range(players))
    game = play_out(seats)
    assert (game["status"], game["turn"], game["phase"], game["round"]) == (
        "finished",
        None,
        None,
        2,
    )
    assert sum(seat["score"] for seat in game["seats"]) == sum(r["points"] for r in game["rounds"])
    held = sum(seat["tiles"] for seat in game["seats"])
    assert held + game["bag"] + sum(map(len, game["board"])) == 44
    assert hashlib.sha256(seats[0].replay()["seed"].encode()).hexdigest() == game["commitment"]


def test_a_new_game_waits_with_its_defaults(api):
    seating = ok(api.post("/v1/games"), 201)
    game = seating["game"]
    assert (seating["seat"], game["version"], game["status"], game["bag"]) == (0, 1, "waiting", 44)
    assert game["options"] == {
        "players": 2,
        "bots": [],
        "public": False,
        "first_seat": None,
        "rounds": 1,
        "target_score": None,
        "scoring": "wins",
        "turn_seconds": None,
    }


@pytest.mark.parametrize(
    ("body", "option", "value"),
    [
        ({"public": True}, "turn_seconds", 300),
        ({"target_score": 3}, "rounds", 50),
        ({"bots": ["random", "random"]}, "players", 3),
        ({"setup": {"hands": [["R2"], ["G1"], ["B0"], ["Y1"]]}}, "players", 4),
    ],
)
def test_one_option_sets_the_default_of_another(api, body, option, value):
    assert api.create(**body).game["options"][option] == value


def test_the_same_seed_and_moves_give_the_same_game(api):
    one, two, other = (play_out(api.start(seed=seed)) for seed in ("a", "a", "b"))
    assert one["board"] == two["board"] != other["board"]
    assert (one["custom"], one["commitment"]) == (True, None)


@pytest.mark.parametrize(("first_seat", "turn"), [(None, 1), (2, 2)])
def test_the_youngest_opens_unless_a_seat_is_named(api, first_seat, turn):
    host = api.create(players=3, age=40, first_seat=first_seat)
    api.join(host.id, age=9)
    assert api.join(host.id).game["turn"] == turn


def test_each_kind_of_move(api):
    ada, bo = api.position("R0 / G1S", NO_RED, "B0")
    assert ada.get()["legal_moves"] == [{"type": "exchange", "tile": "R0"}]
    assert codes(ada.play("R0")["hand"]) == ["B0"]
    ada.play("B0 1")
    assert len(bo.play("G1S 0")["legal_moves"]) == 21
    game = bo.play("6 0")
    assert (codes(game["board"][6]), game["turn"], game["version"]) == (["G1", "G1S"], 0, 6)


def test_a_win_shows_its_line_and_keeps_the_last_hand(api):
    ada, _ = api.position("R2 B0 / Y5", "R0|R4|R5")
    game = ada.play("R2 3")
    line = {"match": "color", "cells": [{"column": column, "row": 0} for column in range(4)]}
    assert game["rounds"] == [{"winner": 0, "points": 1, "line": line, "reason": "line"}]
    assert (game["result"], codes(game["hand"])) == ({"winners": [0], "reason": "line"}, ["B0"])


def test_move_refusals_come_in_their_order_and_change_nothing(api):
    refused(
        api.create().send({"type": "swap", "columns": [0, 1], "version": 9}), 409, "not_started"
    )
    ada, bo = api.position("R2 G3 / Y5", "G1 B1 B3 Y3 Y2 G2||||||B0")
    before = ada.get()
    for seat, move, code in [
        (bo, {"type": "swap", "columns": [0, 1], "version": 1}, "stale_version"),
        (bo, "0 1", "not_your_turn"),
        (ada, "0 1", "wrong_phase"),
        (ada, "Y5", "tile_not_in_hand"),
        (ada, "R2", "must_place"),
        (ada, "R2 0", "column_full"),
        (ada, "R2 6", "no_match"),
    ]:
        refused(seat.send(move), 409, code)
    assert ada.get() == before
    bo.act("leave")
    refused(bo.send({"type": "swap", "columns": [0, 1], "version": 1}), 409, "game_over")


def test_a_started_game_is_full(api):
    ada, _ = api.start()
    refused(api.post(f"{ada.path}/seats"), 409, "game_full")


def test_rules(api):
    rules = ok(api.get("/v1/rules"))
    assert (rules["columns"], rules["rows"], len(rules["tiles"])) == (7, 6, 44)
    assert rules["bots"] == ["random", "casual", "careful", "expert"]
