"""No client can tell that a game has been packed."""

from functools import partial
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from quatro.games.jobs import BOT_MOVE, CLOCK, TO_LADDER, UPKEEP
from quatro.store import keys
from quatro.store.packing import VERSIONS_PER_BLOCK, PackedGame
from tests.support.api import Api, Seat, new_key, ok, play_out, refused
from tests.support.ladder import Player
from tests.support.positions import setup
from tests.support.servers import Gunicorn, Launcher, RedisServer, eventually
from tests.support.stored import do_job, do_job_in, dying, is_packed, long_game, service_on

HOUR = 3600


@pytest.fixture(scope="module")
def still():
    """A Redis and a client, with no worker to pack anything unasked."""
    with Launcher() as launch:
        redis = launch(RedisServer)
        yield redis, Api(launch(Gunicorn, redis.url).url)


def pack(redis, game_id, hours_later=1):
    do_job(redis, TO_LADDER.kind, game_id)
    assert do_job(redis, UPKEEP, game_id, seconds_later=hours_later * HOUR)
    assert is_packed(redis, game_id)


OPTIONS = st.fixed_dictionaries(
    {"players": st.integers(2, 4), "turn_seconds": st.sampled_from([None, 60])},
    optional={
        "bots": st.just(["random"]),
        "public": st.booleans(),
        "rounds": st.integers(1, 4),
        "scoring": st.just("tiles"),
        "target_score": st.just(2),
        "seed": st.text(max_size=20),
        "age": st.integers(0, 150),
        "name": st.sampled_from(["Zoë", "100%d %% %s", "007 1798200000000", '"]]\\n']),
    },
)


def play_any_game(redis, api, options, chance):
    """Returns its seats, and each of its requests as a function that sends it again."""
    requests = []

    def post(path, body=None, token=None):
        requests.append(partial(api.post, path, body, token, key=new_key()))
        return requests[-1]().json()

    token = Player(api).token if chance.random() < 0.3 else None
    seats = [Seat(api, post("/v1/games", options, token), token)]
    path, leavers, rashness = seats[0].path, [], chance.choice([0, 0, 0.03, 0.3])
    while (game := ok(api.get(path)))["status"] != "finished":
        if game["status"] == "waiting" and chance.random() < rashness:
            leavers.append(seats.pop(chance.randrange(len(seats))))
            post(f"{path}/leave", token=leavers[-1].token)
        elif game["status"] == "waiting":
            seats.append(Seat(api, post(f"{path}/seats", {"name": "Bo"})))
        elif game["seats"][game["turn"]]["bot"]:
            assert do_job(redis, BOT_MOVE, game["id"], seconds_later=HOUR / 2 + game["version"])
        elif chance.random() >= rashness:
            (mover,) = (seat for seat in seats if seat.number == game["turn"])
            move = chance.choice(mover.get()["legal_moves"])
            post(f"{path}/moves/{move['type']}", move, mover.token)
        elif game["deadline"] and chance.random() < 0.5:
            do_job(redis, CLOCK, game["id"], seconds_later=HOUR / 2)
        else:
            post(f"{path}/leave", token=chance.choice(seats).token)
    return [*seats, *leavers], requests


def all_answers(api, seats, requests):
    path = seats[0].path
    last = ok(api.get(path))["version"]
    answers = [api.get(f"{path}/events", seats[0].token, after=n) for n in range(last + 2)]
    answers += [api.get("/v1/games", status="finished"), *(send() for send in requests)]
    answers += [
        api.post(send.args[0], {"age": 1}, send.args[2], **send.keywords) for send in requests[:2]
    ]
    for token in (None, *(seat.token for seat in seats)):
        answers += [api.get(path + route, token) for route in ("", "/events", "/stream", "/replay")]
        answers.append(api.get(path, token, format="text"))
    return [(a.status_code, a.headers.get("etag"), a.content) for a in answers]


def late_rematch(api, seats):
    """What follows, less what depends on the time or on the new game's seed."""
    answers = [seat.act("rematch").json() for seat in seats]
    update = ok(api.get(f"{seats[0].path}/events"))
    seatings = [(a.get("code"), a.get("token"), a.get("seat")) for a in answers]
    return seatings, update["game"], update["events"][:-1], {**update["events"][-1], "at": None}


@pytest.mark.slow
@settings(
    max_examples=6,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=HealthCheck,
)
@given(options=OPTIONS, chance=st.randoms(use_true_random=True))
def test_every_answer_is_the_same(still, options, chance):
    redis, api = still
    seats, requests = play_any_game(redis, api, options, chance)
    before = all_answers(api, seats, requests)
    go_back = redis.mark("quatro:{*")
    rematch = late_rematch(api, seats)
    statuses = [send().status_code for send in requests]
    go_back()

    pack(redis, seats[0].id)
    assert not redis.client.exists(keys.log(seats[0].id))
    assert all_answers(api, seats, requests) == before
    assert late_rematch(api, seats) == rematch
    assert is_packed(redis, seats[0].id)
    assert [send().status_code for send in requests] == statuses


def test_a_long_game_reads_the_same_across_its_blocks(still):
    redis, api = still
    game_id = long_game(redis, rounds=12)
    path = f"/v1/games/{game_id}"
    routes = [
        "/replay",
        *(
            f"/events?after={n}"
            for n in (0, VERSIONS_PER_BLOCK - 1, VERSIONS_PER_BLOCK, 2 * VERSIONS_PER_BLOCK + 1)
        ),
    ]
    before = [api.get(path + route).content for route in routes]
    pack(redis, game_id)
    assert [
        ok(api.get(path + route)) and api.get(path + route).content for route in routes
    ] == before


def test_receipts_stay_for_their_day_and_then_go(still):
    redis, api = still
    (ada, _), key = api.position("R2 / Y5", "R0|R4|R5"), new_key()
    ada.play("R2 3", key=key)
    pack(redis, ada.id)
    assert not do_job(redis, UPKEEP, ada.id, seconds_later=23.9 * HOUR)
    assert ada.play("R2 3", key=key)["result"]
    refused(ada.send("R2 4", key), 422, "idempotency_mismatch")
    pack(redis, ada.id, hours_later=24.1)
    refused(ada.send("R2 3", key), 409, "game_over")
    assert not do_job(redis, UPKEEP, ada.id, seconds_later=29 * 24 * HOUR)
    assert do_job(redis, UPKEEP, ada.id, seconds_later=31 * 24 * HOUR)
    assert not redis.client.keys(f"*{ada.id}")


def finished(api):
    ada, _ = api.position("R2 / Y5", "R0|R4|R5")
    ada.play("R2 3")
    return ada


def test_a_worker_that_dies_at_any_step_loses_nothing(still):
    redis, api = still
    for last_step in range(1, 30):
        ada = finished(api)
        before = ada.replay()
        worker = dying(service_on(redis, seconds_later=HOUR), after=last_step, calls_of="_once")
        try:
            do_job_in(worker, UPKEEP, ada.id)
            break
        except SystemExit:
            assert ada.replay() == before
            do_job(redis, UPKEEP, ada.id, seconds_later=2 * HOUR)
            assert (is_packed(redis, ada.id), ada.replay()) == (True, before)
    assert 5 < last_step < 29


def test_the_original_stays_unless_the_packed_form_reads_the_same(still):
    redis, api = still
    ada, log = finished(api), PackedGame.log
    before = ada.replay()
    with patch.object(PackedGame, "log", lambda packed: log(packed)[:-1]):
        assert do_job(redis, UPKEEP, ada.id, seconds_later=HOUR)
    assert (is_packed(redis, ada.id), ada.replay()) == (False, before)


def test_a_game_may_change_or_be_packed_under_someone_who_has_read_it(still):
    redis, api = still
    ada, service = finished(api), service_on(redis, seconds_later=HOUR)
    draft = service.games.load_draft(ada.id)
    whole = service.games.store.read_contents(ada.id, draft.stored)
    ok(ada.act("rematch"), 201)
    assert not service.games.store.replace_with_packed(
        ada.id, old=draft.stored, contents=whole, changes=[]
    )
    game = service.games.get(ada.id)
    log = service.games.read_log(game)
    pack(redis, ada.id)
    assert service.games.read_log(game) == log


def test_a_damaged_packed_game_harms_only_itself(still):
    redis, api = still
    ada, _ = api.start(public=True)
    ada.act("leave")
    pack(redis, ada.id)
    piece = redis.client.hget(keys.game(ada.id), "1")
    redis.client.hset(keys.game(ada.id), "1", piece[:-1] + bytes([piece[-1] ^ 1]))
    assert "damaged" in api.http.get(api.url + ada.path).json()["detail"]
    assert ada.id not in api.get("/v1/games").text


def test_a_worker_packs_games_as_they_end(own):
    stack = own()
    redis, api = stack.redis, stack.api
    ada, bo = Player(api), Player(api)
    seats = [ada.seek(), bo.seek()]
    running = api.create(setup=setup("R2 / Y5"))
    play_out(seats)
    eventually(lambda: is_packed(redis, seats[0].id))
    assert (ada.record()["games"], is_packed(redis, running.id)) == (1, False)
    assert not redis.client.keys("*:games:*")
