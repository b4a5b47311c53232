"""What an address stores is charged to it, and as memory runs short the heaviest are refused."""

import random
import time

import pytest

from quatro.games import reservations
from quatro.games.jobs import CLOCK, UPKEEP
from quatro.jobs.catalogue import delete_game
from quatro.jobs.migrations import MIGRATIONS
from quatro.store import keys, quota
from quatro.store.memory import MemoryUsage
from tests.support.api import Seat, new_key, ok, play_out, refused
from tests.support.every_route import operations, request_for
from tests.support.ladder import Player
from tests.support.servers import eventually, quatro
from tests.support.stored import do_job, do_job_in, service_on
from tests.support.tournaments import Cup

MB = 2**20
HEAVY = "127.0.0.2"
CHANGES = [name for name, (method, *_) in operations().items() if method != "GET"]
EXEMPT = {
    "games.decline",
    "games.decline_rematch",
    "games.delete_webhook",
    "games.leave",
    "matchmaking.cancel",
    "me.close",
    "me.delete_webhook",
    "me.rotate_token",
    "me.update",
    "tournaments.cancel",
    "tournaments.withdraw",
}
NEVER_REFUSED = EXEMPT | {"games.batch"} | {name for name in CHANGES if name.startswith("moves.")}


def share_of(stack):
    info = stack.redis.client.info()
    return info["used_memory"] / info["maxmemory"]


def fill_to(stack, share):
    client = stack.redis.client
    client.delete("ballast")
    limit = client.info()["maxmemory"]
    while (missing := int(share * limit) - client.info()["used_memory"]) > limit / 200:
        for _ in range(max(1, missing // 2**15)):
            client.rpush("ballast", bytes(2**14 - 100))
    time.sleep(quota.MEMORY_CHECK_SECONDS)


def stored_bytes(stack):
    """By Redis's own count, without the rate limits and the heartbeat, which do not grow."""
    client = stack.redis.client
    return sum(client.memory_usage(key, samples=0) for key in client.keys("quatro:{[0-9l]*"))


def client_id(stack, address):
    return stack.apps[0].extensions["quatro"].proxies.client_id_for(address, "")


def weight_key(stack, address):
    return keys.limit("weight", client_id(stack, address))


def reserved_for(stack, address):
    stored = stack.redis.client.get(keys.reserved(client_id(stack, address)))
    return int((stored or b"0").split()[0])


def weight_of(stack, address):
    stack.apps[0].extensions["quatro"].quota.flush()
    return int((stack.redis.client.get(weight_key(stack, address)) or b"0").split()[0])


def set_weight(stack, address, size):
    stack.redis.client.set(weight_key(stack, address), f"{size} {int(time.time() * 1000)}")


def test_the_allowances_shrink_and_running_games_keep_the_larger():
    new, running = (
        [
            quota.allowance_bytes(MemoryUsage(used=share * 10**7, limit=10**9), purpose)
            for share in range(101)
        ]
        for purpose in ("new", "running")
    )
    assert (new, running) == (sorted(new, reverse=True), sorted(running, reverse=True))
    assert (new[74], new[75], new[85], new[91], new[92]) == (float("inf"), 5e7, 2e5, 2e5, -1)
    assert (running[74], running[85], running[100]) == (float("inf"), 5e7, 2e5)
    assert all(map(float.__le__, map(float, new), map(float, running)))


def test_every_route_is_charged_for_what_it_stores(own, monkeypatch):
    monkeypatch.setattr(quota, "FLUSH_SECONDS", 3600)  # `weight_of` does it
    stack = own("--maxmemory", "100mb", worker=False)
    heavy, growths = stack.client(HEAVY), {}
    for name in CHANGES:
        method, path, token, body = request_for(heavy, name)
        before = stored_bytes(stack), weight_of(stack, HEAVY)
        assert heavy.request(method, path, token, new_key(), json=body).is_success, name
        growths[name] = stored_bytes(stack) - before[0]
        charge = weight_of(stack, HEAVY) - before[1]
        # Redis allocates in steps, of up to 256 bytes at these sizes, so a write can seem larger.
        assert growths[name] <= (2 * charge + 256 if charge > 0 else 100), name
    assert growths["games.create"] > 1000
    assert sum(growths.values()) <= 1.2 * weight_of(stack, HEAVY)


def test_no_route_lets_a_heavy_address_go_on_storing(own):
    stack = own("--maxmemory", "20mb", worker=False)
    heavy = stack.client(HEAVY)
    requests = {name: request_for(stack.api, name) for name in CHANGES}
    set_weight(stack, HEAVY, 10 * MB)
    fill_to(stack, 0.8)
    for name, (method, path, token, body) in requests.items():
        heavy.get("/v1/me", token)  # being online takes a few bytes, once
        sizes = [stored_bytes(stack)]
        for count in range(4):
            answer = heavy.request(method, path, token, new_key(), json=body)
            sizes.append(stored_bytes(stack))
            if name in NEVER_REFUSED:
                assert answer.is_success or count, name
            elif name not in ("analysis.run", "tournaments.enter"):  # they had entered
                assert "is full for" in refused(answer, 503, "unavailable")["detail"], name
            if name == "me.rotate_token":
                token = answer.json()["token"]
        assert sizes[-1] <= sizes[name in NEVER_REFUSED], name


def test_a_game_costs_its_address_little_once_it_is_packed(own):
    stack = own("--maxmemory", "100mb")
    # A migration packs games too, and gives nothing back.
    done = [b"done"] * len(MIGRATIONS)
    eventually(lambda: stack.redis.client.hmget(keys.MIGRATIONS, list(MIGRATIONS)) == done)
    set_weight(stack, "127.0.0.1", MB)  # since a credit can arrive before its charge
    for seed in range(5):
        play_out(stack.api.start(rounds=5), seed)
    eventually(lambda: not stack.redis.client.keys("*:log:*"))
    eventually(lambda: 0.6 < (weight_of(stack, "127.0.0.1") - MB) / stored_bytes(stack) < 1.7)


def test_the_creator_pays_for_a_whole_game_and_gets_it_all_back(own):
    stack = own("--maxmemory", "100mb", worker=False)
    creator, joiner = stack.client(HEAVY), stack.client("127.0.0.3")
    host = creator.create()
    seats = [host, joiner.join(host.id)]
    assert reserved_for(stack, HEAVY) == 120 * reservations.BYTES_PER_VERSION
    while not (game := host.get())["result"]:
        seat = seats[game["turn"]]
        seat.play(seat.get()["legal_moves"][0], key=new_key())
    unpacked = weight_of(stack, HEAVY)
    assert unpacked - 3000 < game["version"] * reservations.BYTES_PER_VERSION

    service = service_on(stack.redis, seconds_later=1)
    assert do_job_in(service, UPKEEP, host.id)
    service.quota.flush()
    assert 1000 < weight_of(stack, HEAVY) < unpacked - 1000
    assert reserved_for(stack, HEAVY) <= 1  # What fades is rounded.
    delete_game(service, host.id)
    service.quota.flush()
    assert weight_of(stack, HEAVY) <= 1 and weight_of(stack, "127.0.0.3") == 0


def test_one_address_cannot_be_promised_more_room_than_there_is(own):
    stack = own("--maxmemory", "10mb", worker=False)
    heavy = stack.client(HEAVY)
    while heavy.post("/v1/games", {"rounds": 10}).is_success:
        assert reserved_for(stack, HEAVY) < 10 * MB
    assert 0.7 < share_of(stack) + reserved_for(stack, HEAVY) / (10 * MB) < 0.8
    assert play_out(stack.api.start())["status"] == "finished"


def test_the_clock_of_a_very_long_game_waits_for_room_as_its_player_does(own, monkeypatch):
    monkeypatch.setattr(reservations, "FIRST_ROUND_VERSIONS", 2)
    stack = own("--maxmemory", "40mb", worker=False)
    ada, _ = stack.client(HEAVY).position("R2 / Y5", turn_seconds=60)
    deadline = service_on(stack.redis).games.get(ada.id).deadline
    set_weight(stack, HEAVY, 10 * MB)
    fill_to(stack, 0.8)
    refused(ada.send("R2 0"), 503, "unavailable")
    assert do_job(stack.redis, CLOCK, ada.id, seconds_later=600)
    assert ada.get()["version"] == 2

    fill_to(stack, 0.5)
    for seconds_later in (1000, 1000 + quota.RETRY_AFTER_SECONDS + 1):
        assert do_job(stack.redis, CLOCK, ada.id, seconds_later=seconds_later)
    given_back = service_on(stack.redis).games.get(ada.id).deadline - deadline
    assert 1010_000 <= given_back < 1030_000
    assert ada.play("R2 0")["turn"] == 1


def test_the_heaviest_are_refused_first_and_running_games_finish(own):
    stack = own("--maxmemory", "40mb", worker=False)
    heavy, middling, light, newcomer = (stack.client(f"127.0.0.{n}") for n in range(2, 6))
    running, key, name_key = heavy.start(), new_key(), new_key()
    others = middling.start()
    first = ok(heavy.post("/v1/games", key=key), 201)
    token = ok(heavy.post("/v1/players", {"name": "heavy"}, key=name_key), 201)["token"]
    set_weight(stack, HEAVY, 2 * MB)
    set_weight(stack, "127.0.0.3", 400_000)

    def admitted():
        return [api.post("/v1/games").status_code == 201 for api in (heavy, middling, light)]

    fill_to(stack, 0.70)
    assert admitted() == [True, True, True]
    fill_to(stack, 0.79)
    assert admitted() == [False, True, True]
    fill_to(stack, 0.88)
    assert admitted() == [False, False, True]
    assert play_out(running)["status"] == "finished"
    assert ok(heavy.post("/v1/games", key=key), 201) == first
    assert ok(heavy.post("/v1/players", {"name": "heavy"}, key=name_key), 201)["token"] == token
    Player(newcomer)
    assert play_out(newcomer.start())["status"] == "finished"
    fill_to(stack, 0.95)
    assert admitted() == [False, False, False]
    assert play_out(others)["status"] == "finished"
    assert 0.93 < light.metric("quatro_redis_memory_bytes") / (40 * MB) < 0.97


def seek_again_and_again(heavy):
    token = Player(heavy).token
    for _ in range(20_000):
        if not heavy.post("/v1/matchmaking", {"players": 4}, token, key=new_key()).is_success:
            return


def give_walkovers(heavy):
    players = [Player(heavy) for _ in range(14)]
    cups = [Cup(players[number % 3], games=200) for number in range(30)]
    for cup in cups:
        cup.begin(players)
    for player in players:
        assert heavy.request("DELETE", "/v1/me", player.token).status_code == 204
    eventually(
        lambda: all(t["stalled"] or t["status"] != "playing" for t in map(Cup.get, cups)), 90
    )
    assert "storage_full" in [cup.get()["stalled"] for cup in cups]


def play_long_games(heavy):
    """Creates as many games as it may, and only then lets them grow."""
    games = []
    while (created := heavy.post("/v1/games", {"rounds": 50})).is_success:
        host = Seat(heavy, created.json())
        games.append([host, heavy.join(host.id)])
    for seats in games:
        game = seats[0].get()
        while game["status"] == "playing":
            seat = seats[game["turn"]]
            answer = seat.send(random.choice(seat.get()["legal_moves"]), new_key())
            if answer.status_code == 503:
                break
            game = ok(answer)


@pytest.mark.slow
@pytest.mark.parametrize("attack", [seek_again_and_again, give_walkovers, play_long_games])
def test_one_address_cannot_fill_redis(own, attack):
    stack = own()
    heavy, running = stack.client(HEAVY), stack.api.start()
    room = 3 * MB if attack is give_walkovers else 1.5 * MB
    stack.redis.client.config_set("maxmemory", int(stack.redis.client.info()["used_memory"] + room))
    if attack is play_long_games:  # or the games would be packed faster than they fill it
        fill_to(stack, 0.70)
    attack(heavy)
    refused(heavy.post("/v1/games"), 503, "unavailable")
    assert share_of(stack) < quota.FULL_FRACTION
    assert play_out(running)["status"] == "finished"
    newcomer = stack.client("127.0.0.9")
    assert play_out([newcomer.create(Player(newcomer).token, bots=["random"])])["result"]


def test_on_a_full_redis_one_can_still_leave_and_delete(own):
    stack = own(worker=False)
    requests = {name: request_for(stack.api, name) for name in NEVER_REFUSED}
    doomed, cup = Player(stack.api), Cup(Player(stack.api), bots=["random"])
    cup.begin([doomed])
    games = [stack.api.create(doomed.token, bots=["random"]) for _ in range(2)]
    stack.redis.client.config_set("maxmemory", 1)
    for name, (method, path, token, body) in requests.items():
        assert stack.api.request(method, path, token, new_key(), json=body).is_success, name
    for command in (
        ("delete-game", games[0].id),
        ("reset-token", doomed.name),
        ("remove", doomed.name),
        ("delete-tournament", cup.id),
    ):
        done = quatro("admin", *command, redis_url=stack.redis.url)
        assert done.returncode == 0, done.stderr
    for path in (games[0].path, cup.path, f"/v1/players/{doomed.name}"):
        refused(stack.api.get(path), 404, "not_found")
    assert ok(stack.api.get(games[1].path))["status"] == "finished"
    ok(stack.api.get("/readyz"))


def test_a_tournament_makes_its_games_as_a_game_makes_its_moves_or_says_why_not(own):
    stack = own("--maxmemory", "40mb")
    ada, bo = Player(stack.api), Player(stack.api)
    cup = Cup(ada, games=3)
    cup.begin([ada, bo])
    seat = eventually(lambda: cup.seat_of(ada))
    fill_to(stack, 0.87)
    set_weight(stack, "127.0.0.1", 10 * MB)
    ok(seat.act("leave"))
    eventually(lambda: cup.get()["stalled"] == "storage_full")
    assert "wait for room" in stack.api.get(cup.path, format="text").text
    set_weight(stack, "127.0.0.1", MB)  # still too much to begin anything
    refused(stack.api.post("/v1/games"), 503, "unavailable")
    eventually(lambda: cup.get()["stalled"] is None)
    assert [standing["games"] for standing in cup.play_out([ada, bo])["standings"]] == [3, 3]


def test_nothing_can_be_added_past_the_charge(stack):
    with pytest.raises(ValueError, match="so that it is charged"):
        service_on(stack.redis).connection.call("ZADD", "quatro:x", 0, "x")
