"""As Redis's memory runs short."""

import time

from quatro.games import quota
from quatro.store.memory import Memory
from tests.support.api import Api, new_key, ok, play_out, refused
from tests.support.ladder import Player


def test_the_allowance_shrinks_to_a_newcomers_and_then_to_nothing():
    allowances = [quota.allowance(Memory(used=share * 10**7, limit=10**9)) for share in range(101)]
    assert allowances == sorted(allowances, reverse=True)
    assert (allowances[74], allowances[75]) == (float("inf"), 5 * 10**7)
    assert (allowances[85], allowances[91], allowances[92]) == (200_000, 200_000, -1)


def test_the_heaviest_are_refused_first_and_running_games_finish(own):
    stack = own("--maxmemory", "100mb", worker=False, real=True)
    client = stack.redis.client
    heavy, middling, light, newcomer = (
        Api(stack.server.url, source=f"127.0.0.{n}") for n in range(2, 6)
    )
    running, key, name_key = heavy.start(), new_key(), new_key()
    first = ok(heavy.post("/v1/games", key=key), 201)
    token = ok(heavy.post("/v1/players", {"name": "heavy"}, key=name_key), 201)["token"]
    for api, games in ((heavy, 12), (middling, 2)):
        for _ in range(games):
            api.create(rounds=50)

    def fill_to(share):
        client.delete("ballast")
        size = int(share * 100 * 2**20) - client.info()["used_memory"]
        with client.pipeline(transaction=False) as pipeline:
            for _ in range(size // 2**19):
                pipeline.rpush("ballast", bytes(2**19 - 100)).execute()
        time.sleep(quota.FRESH_SECONDS)
        used, limit = (light.metric(f"quatro_redis_memory{m}_bytes") for m in ("", "_limit"))
        assert abs(used / limit - share) < 0.02

    def admitted():
        return [api.post("/v1/games").status_code == 201 for api in (heavy, middling, light)]

    fill_to(0.70)
    assert admitted() == [True, True, True]
    fill_to(0.79)
    assert admitted() == [False, True, True]
    fill_to(0.88)
    assert admitted() == [False, False, True]
    for answer in (
        heavy.post("/v1/players", {"name": "another"}),
        heavy.post("/v1/matchmaking", token=token),
        heavy.post(f"{light.create().path}/seats"),
    ):
        assert "is full for new games" in refused(answer, 503, "unavailable")["detail"]
    assert ok(heavy.post("/v1/games", key=key), 201) == first
    assert ok(heavy.post("/v1/players", {"name": "heavy"}, key=name_key), 201)["token"] == token
    Player(newcomer)
    assert play_out(newcomer.start())["status"] == "finished"
    fill_to(0.95)
    assert admitted() == [False, False, False]
    assert play_out(running)["status"] == "finished"
    refused(running[0].act("rematch"), 503, "unavailable")
    ok(heavy.get(f"/v1/games/{first['game']['id']}"))
