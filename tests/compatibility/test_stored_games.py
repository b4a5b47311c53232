"""What an earlier release stored opens whole and plays on. Never change a fixture: add one."""

import json
from pathlib import Path

import pytest

from quatro.players.attempts import Attempt
from quatro.players.credentials import digest
from quatro.replays.verification import verify
from quatro.store.packing import FORMAT
from tests.compatibility.snapshot import KEY, includes, restore
from tests.support.api import Seat, ok, play_out, refused
from tests.support.servers import Worker, eventually
from tests.support.stored import is_packed, service_on


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_stored_games_open_and_play_on(own, launch, version):
    fixture = json.loads(Path(__file__).with_name(f"format-{version}.json").read_text())
    stack = own(worker=False, keep_days=0)
    restore(stack.redis.client, fixture["redis"])
    games = {
        name: [Seat(stack.api, seating) for seating in seats]
        for name, seats in fixture["games"].items()
    }
    for seat in (seat for seats in games.values() for seat in seats):
        then = seat.game
        assert includes(seat.get(), then)
    assert includes(games["owes a swap"][0].events(), fixture["events"])
    assert includes(games["finished"][0].replay(), fixture["replay"])
    verify(fixture["replay"])
    if "packed" in games:
        assert includes(games["packed"][0].replay(), fixture["packed replay"])
        then = games["packed"][2]
        attempt = Attempt.from_key(KEY, f"{then.path}/leave {digest(then.token)}", b"{}")
        _, receipt = service_on(stack.redis).games.store.read(then.id, attempt.receipt_name)
        assert attempt.load_receipt(receipt, now=0).seat == 2
    assert len(ok(stack.api.get("/v1/games"))["items"]) == 2

    games["waiting"] += [stack.api.join(games["waiting"][0].id) for _ in range(2)]
    games["rematch"].append(Seat(stack.api, ok(games["finished"][1].act("rematch"), 201)))
    play_out(games["owes a swap"])  # before a worker starts its old clock again
    launch(Worker, stack.redis.url, keep_days=0)
    eventually(lambda: is_packed(stack.redis, games["finished"][0].id))
    assert includes(games["finished"][0].replay(), fixture["replay"])
    eventually(lambda: ok(stack.api.get("/v1/players/ada"))["wins"] == 1)
    for name in ("waiting", "rematch", "a bot to move", "owes a swap"):
        assert play_out(games[name])["result"]["reason"] in ("line", "score", "draw")
        verify(games[name][0].replay())


def test_a_newer_format_is_refused_and_left_alone(stack, api):
    game = api.create()
    key = f"quatro:{{{game.id[:2]}}}:game:{game.id}"
    header = json.loads(stack.redis.client.hget(key, "roster"))
    stack.redis.client.hset(key, "roster", json.dumps({**header, "format": FORMAT + 1}))
    assert "newer release" in refused(api.post(f"{game.path}/seats"), 503, "unavailable")["detail"]
    stack.redis.client.hset(key, "roster", json.dumps(header))
    assert game.get()["version"] == 1
