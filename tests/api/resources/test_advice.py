"""Analysis of a Game as it comes, and reviews."""

import pytest

from tests.support.api import ok, play_out, refused
from tests.support.positions import columns, move

NO_TWO = "G1|B3|Y1|G4|B5|Y3|G3"  # no red 2 fits


def analysis_of(api, game):
    seats = game["seats"]
    others = [s for s in seats[game["turn"] + 1 :] + seats[: game["turn"]] if not s["out"]]
    position = {name: game[name] for name in ("board", "hand", "phase")}
    return ok(api.post("/v1/analysis", {**position, "next_holds": others[0]["tiles"]}))["moves"]


def test_a_games_own_tiles_need_no_conversion(api):
    ada, _ = api.position("R2 G1 / Y5", "R0|R4|R5")
    game = ada.get()
    by_code = {"board": columns("R0|R4|R5"), "hand": ["R2", "G1"], "next_holds": 1}
    assert analysis_of(api, game) == ok(api.post("/v1/analysis", by_code))["moves"]
    copy = api.create(
        setup={"board": game["board"], "hands": [game["hand"], ["B0"]]}, bots=["random"]
    )
    assert copy.game["hand"] == game["hand"]
    assert ada.play({"type": "place", "tile": game["hand"][0], "column": 3})["result"]


@pytest.mark.parametrize(
    ("tile", "said"),
    [
        ({"code": "R2", "color": "blue"}, 'color of R2 is the text "red", not'),
        ({"color": "red"}, "its `code`"),
    ],
)
def test_a_tile_that_is_not_one_is_refused(api, tile, said):
    answer = api.post("/v1/analysis", {"board": columns(""), "hand": [tile]})
    assert said in refused(answer, 422, "invalid_request")["detail"]


def test_an_owed_swap_is_analysed_even_with_an_empty_hand(api):
    ada, _ = api.position("R1S / Y5", "R0|R4|R5")
    turns = analysis_of(api, ada.play("R1S 6"))
    assert [turn["steps"] for turn in turns] == [[legal] for legal in ada.game["legal_moves"]]
    assert [turn["swap"] for turn in turns if turn["wins"]] == [[3, 6]]
    assert ada.play(move("3 6"))["result"]["winners"] == [0]
    empty = api.post("/v1/analysis", {"board": columns(""), "hand": []})
    assert list(refused(empty, 422, "invalid_request")["errors"]) == ["hand"]


def test_a_review_names_a_risk_a_missed_win_and_a_win(api):
    ada, bo = api.position("R5 B0 G1 / R2 Y5 Y1", "R0|R4", draws="R1P G3")
    for seat, step in ((ada, "R5 2"), (bo, "Y5 6"), (ada, "R1P 3")):
        refused(api.get(f"{ada.path}/review"), 409, "not_finished")
        seat.play(step)
    review = ok(api.get(f"{ada.path}/review"))
    risky, missed, won = review["turns"]
    assert [(t["version"], t["seat"], t["verdict"]) for t in review["turns"]] == [
        (3, 0, "risky"),
        (4, 1, "missed_win"),
        (5, 0, "sound"),
    ]
    assert risky["risk"] >= risky["best"]["risk"] + 0.15
    assert missed["best"]["steps"] == [move("R2 3")]
    assert (won["risk"], won["steps"]) == (0, [move("R1P 3")])
    text = api.get(f"{ada.path}/review", format="text").text
    assert (
        "missed a win: R2 in column 3" in text
        and "1 sound, 1 risky, 0 losing, 0 missed wins" in text
    )


def test_even_a_small_risk_is_losing_if_it_hands_over_the_win(api):
    margins = []
    for seed in range(12):
        seats = api.start(seed=str(seed))
        assert play_out(seats, seed)["result"]["reason"] == "line"
        *earlier, last, _ = ok(api.get(f"{seats[0].path}/review"))["turns"]
        assert "losing" not in [turn["verdict"] for turn in earlier]
        assert last["before"] == last["version"] - 1
        if last["best"] and not last["best"]["wins"]:
            margin = last["risk"] - last["best"]["risk"]
            assert last["verdict"] == ("losing" if margin else "cornered")
            margins.append(margin)
    assert any(0 < margin < 0.15 for margin in margins)


@pytest.mark.parametrize(("draws", "steps"), [("G1S", 3), ("B0", 2), ("R2M", 1)])
def test_an_exchange_and_what_follows_it_are_one_turn(api, draws, steps):
    ada, bo = api.position("R2 / Y5", NO_TWO, draws)
    game = ada.play("R2")
    while game["legal_moves"]:
        game = ada.play(game["legal_moves"][0])
    bo.act("leave")
    (turn,) = ok(api.get(f"{ada.path}/review"))["turns"]
    assert (turn["version"], len(turn["steps"])) == (3, steps)
    assert (turn["best"] is None) == (steps == 1)


def test_a_review_agrees_with_analysis_of_what_each_seat_saw(api):
    seats = api.start(players=3, rounds=2, seed="review")
    play_out(seats)
    reviews = [ok(api.get(f"{seats[0].path}/review", round=number)) for number in (1, 2)]
    assert ok(api.get(f"{seats[0].path}/review")) == reviews[1]
    turns = [turn for review in reviews for turn in review["turns"]]
    assert [s for t in turns for s in t["steps"]] == [m["move"] for m in seats[0].replay()["moves"]]
    for turn in turns:
        placing = [step for step in turn["steps"] if step["type"] != "exchange"]
        if placing:
            before = turn["version"] - 1 + len(turn["steps"]) - len(placing)
            offers = analysis_of(api, seats[turn["seat"]].get(version=before))
            assert turn["best"] == min(offers, key=lambda o: (not o["wins"], o["risk"]))
            assert [turn["risk"]] == [o["risk"] for o in offers if o["steps"] == placing]
    assert (
        "round 2"
        in refused(api.get(f"{seats[0].path}/review", round=3), 422, "invalid_request")["detail"]
    )


def test_a_game_that_never_began_has_no_review(api):
    host = api.create()
    host.act("leave")
    assert refused(api.get(f"{host.path}/review"), 409, "not_started")["params"] == {
        "reason": "abandoned"
    }
