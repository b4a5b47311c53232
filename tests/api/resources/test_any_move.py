"""The one route that takes any move."""

import pytest

from tests.support.api import new_key, ok, refused
from tests.support.positions import NO_RED


def post(api, seat, body, **options):
    return api.post(f"{seat.path}/moves", body, seat.token, **options)


@pytest.mark.parametrize(
    ("hands", "board", "kinds"),
    [("G1S / Y5", "", ["place", "swap"]), ("R0 / Y5", NO_RED, ["exchange"])],
)
def test_an_entry_of_legal_moves_does_what_it_does_on_its_own_route(api, hands, board, kinds):
    ada, twin = (api.position(hands, board, seed="twins")[0] for _ in range(2))
    for kind in kinds:
        move = ada.get()["legal_moves"][0]
        assert move["type"] == kind
        game = ok(post(api, ada, move))
        expected = ok(api.post(f"{twin.path}/moves/{kind}", move, twin.token))
        for field in ("version", "board", "hand", "turn", "legal_moves"):
            assert game[field] == expected[field]


def test_it_takes_a_version_a_form_and_a_retry(api):
    ada, bo = api.position("R2 / Y5")
    move, key = {"type": "place", "tile": "R2", "column": 0}, new_key()
    refused(post(api, ada, {**move, "version": 1}), 409, "stale_version")
    for _ in range(2):
        assert ok(post(api, ada, {**move, "version": 2}, key=key))["version"] == 3
    refused(post(api, ada, {**move, "column": 1}, key=key), 422, "idempotency_mismatch")
    form = "type=place&tile=y5&column=6"
    assert ok(api.post(f"{bo.path}/moves", token=bo.token, content=form))["version"] == 4


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"tile": "R2", "column": 0}, "type: This field is required"),
        ({"type": "bid"}, "type: Give one of place, swap, exchange"),
        ({"type": "place", "tile": "R2"}, "column: This field is required"),
        ({"type": "swap", "columns": None}, "columns: This field is required"),
        ({"type": "exchange", "tile": "R2", "column": 0}, "`exchange` has only tile"),
        ({"type": "place", "tile": "R2", "column": 0, "columns": [0, 1]}, "only tile and column"),
    ],
)
def test_a_move_with_the_wrong_fields_is_refused_by_name(api, body, said):
    ada, _ = api.position("R2 / Y5")
    assert said in refused(post(api, ada, body), 422, "invalid_request")["detail"]
    assert ada.get()["version"] == 2
