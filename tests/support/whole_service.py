"""A little of everything, to try on each kind of Redis."""

from tests.support.api import Api, new_key, ok, play_out
from tests.support.batches import batch, codes_of, entry
from tests.support.ladder import Player
from tests.support.servers import Gunicorn, Worker, eventually
from tests.support.tournaments import Cup


def service_on(launch, url, **settings):
    settings = {"rate_limit": "on", **settings}
    launch(Worker, url, **settings)
    return Api(*(launch(Gunicorn, url, **settings).url for _ in range(2)))


def everything_works(api):
    seats = api.start(public=True, players=3, bots=["careful"])
    assert seats[0].id in [
        game["id"] for game in ok(api.get("/v1/games", status="playing"))["items"]
    ]
    with api.stream(seats[0].get()["stream_url"]) as updates:
        play_out(seats)
        assert [event for update in updates if update for event in update["events"]] == seats[
            0
        ].events()
    assert len({ok(seat.act("rematch"), 201)["game"]["id"] for seat in seats}) == 1
    pairs = [api.position("R2 / Y5") for _ in range(8)]
    for _ in api.urls:
        assert batch(api, *(entry(bo, 2) for _, bo in pairs)) == []
    assert codes_of(batch(api, *(entry(ada, 2, "R2 0") for ada, _ in pairs))) == [None] * 8
    assert len(batch(api, *(entry(bo, 2) for _, bo in pairs), wait="turn", events=True)) == 8
    key = new_key()
    assert api.post("/v1/games", key=key).json() == api.post("/v1/games", key=key).json()
    timed, _ = api.start(turn_seconds=1)
    assert ok(api.get(timed.path, wait="turn"))["result"]["reason"] == "forfeit"
    ada, bo = Player(api), Player(api)
    seek = ada.seek()
    assert [game["id"] for game in ada.games()["items"]] == [seek.id]
    assert ada.beat(bo) == seek.id == bo.history()[0]["id"]
    assert seek.id in api.get(f"/v1/players/{ada.name}/replays").text
    assert ok(api.get(f"/v1/players/{ada.name}/versus/{bo.name}"))["wins"] == 1
    challenge = api.create(ada.token, invite=[bo.name])
    assert (
        bo.notices(after=2, wait="change")[0]["game"] == challenge.id == bo.invitations()[0]["id"]
    )
    assert bo.name in api.get("/v1/players", online=True, limit=100).text
    assert api.request("DELETE", "/v1/me", Player(api).token).status_code == 204
    cup = Cup(ada, bots=["random", "casual"], games=1, public=True)
    cup.begin([ada])
    assert [standing["games"] for standing in cup.play_out([ada])["standings"]] == [2, 2, 2]
    assert cup.id in api.get("/v1/tournaments", status="finished").text
    assert ok(Cup(ada).enter(bo)) and ok(Cup(ada, bots=["random"]).withdraw("Random bot"))
    ok(api.post("/v1/me/token", token=bo.token))
    assert ada.name in api.get("/v1/leaderboard").text
    assert api.metric("quatro_redis_writable") == 1 < api.metric("quatro_redis_memory_bytes")


def assert_got_its_time_back(seat):
    """Its clock ran out during an outage, and it still does not move."""
    eventually(lambda: seat.api.get(seat.path, wait="turn").json().get("result"), 40)
    *_, restarted, left, _ = seat.events(after=2)
    assert (restarted["type"], left["reason"]) == ("turn_started", "timeout")
    assert left["at"] >= restarted["deadline"]
