"""Hands, seeds, ages and tokens reach only their owners."""

import json
import re

import pytest

from tests.support.api import new_key, ok, refused
from tests.support.servers import eventually

VOLATILE = {"id", "at", "created_at", "stream_url", "phase", "deadline"}


def steady(value):
    if isinstance(value, dict):
        return {key: steady(inner) for key, inner in value.items() if key not in VOLATILE}
    return [steady(inner) for inner in value] if isinstance(value, list) else value


def test_games_that_differ_in_hidden_tiles_look_the_same(api):
    def as_seen_by_others(hands, draws):
        ada, bo, cy = api.position(hands, draws=draws)
        seen = []

        def look():
            for token in (cy.token, None):
                seen.append(steady(ok(api.get(f"{ada.path}/events", token))))
                text = api.get(ada.path, token, format="text").text
                seen.append(re.sub(r"http:\S+|Game \w+", "", text))
                seen.append(api.get(f"{ada.path}/replay", token).json())
            for probe in ("G1 0", "B5 0", "G4 0", "G1", "B5", "0 1"):
                seen.append(cy.send(probe).json())

        look()
        ada.play("R2M 0")
        look()
        bo.act("leave")
        look()
        return seen

    one = as_seen_by_others("R2M G1 G2 / B0 B1 B3 / Y5", "G4")
    assert one == as_seen_by_others("R2M B5 Y1 / R0 R4 R5 / Y5", "Y2")
    assert one != as_seen_by_others("R2M G1 G2 / B0 B1 B3 / Y3", "G4")


@pytest.mark.parametrize(
    ("scoring", "laid_down"),
    [("wins", []), ("tiles", [(1, ["Y5", "G1S"], 11), (2, ["B3"], 3)])],
)
def test_only_a_hand_that_is_counted_is_laid_face_up(api, scoring, laid_down):
    ada, bo, _ = api.position("R2 G4 / Y5 G1S / B3", "R0|R4|R5", rounds=2, scoring=scoring)
    ada.play("R2 3")
    for token, seat in ((ada.token, 0), (bo.token, 1), (None, None)):
        events = ok(api.get(f"{ada.path}/events", token))["events"]
        counted = [event for event in events if event["type"] == "counted"]
        told = [(e["seat"], [tile["code"] for tile in e["tiles"]], e["points"]) for e in counted]
        assert told == laid_down
        assert all(e["seat"] == seat for e in events if e.get("tiles") and e not in counted)
    text = api.get(f"{ada.path}/events", format="text").text
    assert ("is left with Y5 and G1S, worth 11." in text) == bool(laid_down)


@pytest.mark.parametrize("route", ["", "/events", "/stream", "/replay"])
def test_a_wrong_token_is_never_a_spectator(api, route):
    ada, other = api.create(), api.create()
    for header in (f"Bearer {other.token}", "Bearer x", "Bearer", f"Basic {ada.token}", ada.token):
        response = api.request("GET", ada.path + route, headers={"Authorization": header})
        assert ada.token not in refused(response, 401, "unauthorized")["detail"]


def test_a_stream_key_only_reads_its_own_game(api):
    ada, _ = api.position("R2 / Y5")
    key = ada.get()["stream_url"].partition("key=")[2]
    refused(
        api.post(f"{ada.path}/moves/place", {"tile": "R2", "column": 0}, key), 401, "unauthorized"
    )
    refused(api.get(f"{api.create().path}/stream", key=key), 401, "unauthorized")
    refused(api.get(f"{ada.path}/stream", key="é"), 401, "unauthorized")
    assert "key" not in ok(api.get(ada.path))["stream_url"]


def test_neither_logs_nor_redis_hold_secrets(own):
    stack = own(log_level="debug", real=True)
    api, key = stack.api, new_key()
    body = {"name": "Ada", "age": 137, "seed": "seed-of-ada", "bots": ["random"], "first_seat": 0}
    seating = ok(api.post("/v1/games", body, key=key), 201)
    game, token = seating["game"], seating["token"]
    with api.stream(game["stream_url"]) as updates:
        assert "137" not in json.dumps(next(filter(None, updates))["game"]["seats"])
    api.get(game["stream_url"] + "x")
    api.http.get(stack.server.url + game["stream_url"] + "&" + "x" * 5000)
    api.get(f"/v1/{token}")
    api.post(f"/v1/games/{game['id']}/moves/exchange", {"tile": "R2"}, token)
    eventually(lambda: "moves/exchange" in stack.server.log)

    logs = stack.server.log + stack.worker.log
    stream_key = game["stream_url"].partition("key=")[2]
    lines = [json.loads(line) for line in logs.splitlines()]
    assert all(line["request_id"] for line in lines if line["message"] == "request")
    for secret in (token, stream_key, key, "seed-of-ada", game["id"], game["hand"][0]["code"]):
        assert secret not in logs
    redis = stack.redis.client
    redis.config_set("rdbcompression", "no")
    stored = b"".join(name + redis.dump(name) for name in redis.scan_iter())
    assert b"seed-of-ada" in stored
    assert not any(secret.encode() in stored for secret in (token, stream_key, key))
