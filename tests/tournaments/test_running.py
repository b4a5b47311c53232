"""A tournament runs itself, and nothing that its entrants do can stall it."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, count
from types import SimpleNamespace

import pytest

from quatro.games.jobs import TO_LADDER, TO_TOURNAMENT
from quatro.jobs.catalogue import delete_game
from quatro.replays.verification import verify
from quatro.store import keys
from quatro.store.failures import Unavailable
from quatro.tournaments.repository import STEP
from tests.support.api import Api, ok, refused
from tests.support.ladder import Player, make_moves
from tests.support.servers import Gunicorn, Launcher, RedisServer, eventually
from tests.support.stored import SKEW, do_due_jobs, service_on
from tests.support.tournaments import Cup

DAY = 86_400


@pytest.fixture(scope="module")
def servers():
    with Launcher() as launch:
        redis = launch(RedisServer)
        yield redis, Api(launch(Gunicorn, redis.url).url)


@pytest.fixture
def hall(servers):
    """No worker runs here. `work` does what is due, so that no test waits for one."""
    redis, api = servers
    redis.client.flushall()
    now = service_on(redis, SKEW)

    def work(seconds_later=0, service=None):
        service = service or (service_on(redis, seconds_later) if seconds_later else now)
        do_due_jobs(service, TO_LADDER.kind, TO_TOURNAMENT.kind, STEP)

    def begin(entrants, **options):
        players = [Player(api, f"name{number}") for number in range(entrants)]
        cup = Cup(Player(api, "host"), **options)
        cup.begin(players)
        work()
        return cup, players

    return SimpleNamespace(redis=redis, api=api, service=now, work=work, begin=begin)


def recount(cup):
    points = Counter()
    for replay in map(json.loads, cup.api.get(f"{cup.path}/replays").text.splitlines()):
        verify(replay)
        for seat in replay["seats"]:
            winners = replay["result"]["winners"]
            points[seat["name"]] += seat["seat"] in winners if winners else 0.5
    return dict(points)


def test_a_round_robin_with_bots_on_real_workers(api):
    host, ada = Player(api), Player(api)
    cup = Cup(host, name="<b>Été", bots=["random", "casual"], games=2)
    version = ok(cup.enter(ada))["version"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(cup.get, after=version, wait="change")
        ok(cup.start())
        assert waiting.result()["status"] == "playing"
    game = eventually(lambda: cup.seat_of(ada)).game
    assert (game["rated"], game["custom"], game["options"]["public"]) == (False, False, False)
    seen_by_host = api.get(f"/v1/games/{game['id']}/events", host.token).json()
    assert {str(e["tiles"]) for e in seen_by_host["events"] if "tiles" in e} == {"None"}
    assert game["id"] not in api.get(f"{cup.path}/replays", host.token).text

    ended = cup.play_out([ada])
    assert (ended["status"], ended["round"], ended["rounds"]) == ("finished", 3, 3)
    assert {name: each["points"] for name, each in cup.standings().items()} == recount(cup)
    played = [tuple(each["names"]) for each in cup.games(limit=2) if each["game"]]
    assert len(played) == len(set(played)) == 6
    assert cup.games(player="casual") == cup.games(player="Casual bot") != []
    assert [len(cup.games(round=2)), len(cup.games(player=ada.name.upper()))] == [3, 5]
    assert [notice["type"] for notice in eventually(host.notices)] == ["tournament_finished"]
    eventually(lambda: len(ada.notices()) == 9)
    assert {each["tournament"] for each in ada.notices() + ada.history()} == {cup.id}
    text = api.get(cup.path, format="text").text
    assert "Sonneborn-Berger" in text and "against that column's entrant" in text


def test_a_swiss_gives_byes_and_its_standings_outlive_its_games(hall):
    cup, players = hall.begin(5, system="swiss", games=1, rounds=3)
    ended = cup.play_out(players, hall.work)
    byes = [each["names"][0] for each in cup.games() if each["ending"] == "bye"]
    assert len(set(byes)) == ended["rounds"] == 3
    points = {
        each["name"]: each["points"] - 0.5 * (each["name"] in byes) for each in ended["standings"]
    }
    assert points == recount(cup)
    assert hall.api.get(cup.path, format="text").text.count("bye") == 3

    hall.redis.client.delete(*hall.redis.client.keys("*:game:*"))
    hall.work(seconds_later=364 * DAY)
    assert (cup.get()["standings"], recount(cup)) == (ended["standings"], {})
    hall.work(seconds_later=366 * DAY)
    assert [
        key for key in hall.redis.client.keys(f"*{cup.id}") if hall.redis.client.ttl(key) < 0
    ] == []


def test_one_that_never_starts_lapses_and_says_so(hall):
    cup, ada = Cup(Player(hall.api), public=True), Player(hall.api)
    ok(cup.enter(ada))
    hall.work(seconds_later=29 * DAY)
    assert cup.get()["status"] == "open"
    hall.work(seconds_later=31 * DAY)
    refused(hall.api.get(cup.path), 404, "not_found")
    assert [notice["type"] for notice in ada.notices()] == ["tournament_finished"]
    assert hall.redis.client.keys("*:lobby:*") == []


def test_the_second_no_show_in_a_row_withdraws_and_a_move_in_between_forgives(hall):
    cup, (ada, bo) = hall.begin(2, games=7)
    for moves in (0, 1, 0, 0):
        assert not cup.standings()[ada.name]["withdrawn"]
        seats = [cup.seat_of(ada), cup.seat_of(bo)]
        make_moves(seats, by=seats[0], count=moves)
        ok(seats[0].act("leave"))
        hall.work()
    assert [each["ending"] for each in cup.games()] == [
        "no_show",
        "win",
        "no_show",
        "no_show",
        *["walkover"] * 3,
    ]
    winner, loser = cup.get()["standings"]
    assert (winner["points"], loser["losses"], loser["withdrawn"]) == (7, 7, True)
    assert (cup.get()["status"], len(bo.history())) == ("finished", 4)


def test_entrants_who_never_connect_run_out_of_time(api):
    cup = Cup(Player(api), turn_seconds=1, games=4, bots=["random"])
    cup.begin([absent := Player(api)])
    assert (
        cup.until_over()["standings"][1].items() >= {"name": absent.name, "withdrawn": True}.items()
    )


def test_after_a_withdrawal_the_present_game_counts_and_the_rest_are_walkovers(hall):
    cup, players = hall.begin(4, games=2)
    first = cup.games()[0]
    gone = [player for player in players if player.name in first["names"]]
    for player in gone:
        ok(cup.withdraw(player.name, by=player))
    hall.work()
    assert cup.games()[0]["status"] == "playing"
    cup.play_out(players, hall.work)
    own = cup.games(player=gone[0].name)
    assert [each["game"] for each in own] == [first["game"], *[None] * 5]
    assert own[1]["winner"] is None
    assert sum(cup.standings()[player.name]["points"] for player in gone) == 1
    assert sum(each["points"] for each in cup.get()["standings"]) == 11


def test_a_closed_account_and_a_deleted_game_do_not_stall_it(hall):
    cup, (ada, bo) = hall.begin(2, games=3)
    unstarted = Cup(bo)
    delete_game(hall.service, deleted := cup.seat_of(ada).id)
    hall.work(seconds_later=11)
    assert cup.seat_of(ada).id != deleted and not hall.redis.client.exists(keys.game(deleted))
    hall.api.request("DELETE", "/v1/me", bo.token)
    hall.work(seconds_later=12)
    assert [each["ending"] for each in cup.games()] == ["aborted", "no_show", "walkover"]
    assert [(each["points"], each["games"]) for each in cup.get()["standings"]] == [(2, 2), (0, 2)]
    assert (cup.get()["status"], unstarted.get()["status"]) == ("finished", "cancelled")


@pytest.mark.parametrize("lost", ["the game", "its report"])
def test_what_a_failover_lost_is_found_again(hall, lost):
    cup, players = hall.begin(2, games=1)
    seat = cup.seat_of(players[0])
    if lost == "the game":
        hall.redis.client.delete(*hall.redis.client.keys(f"*{seat.id}"))
    else:
        ok(seat.act("leave"))
        job = TO_TOURNAMENT.kind.job(seat.id)
        assert hall.redis.client.zrem(job.key, job.name)
    hall.work(seconds_later=11)
    assert cup.play_out(players, lambda: hall.work(12))["standings"][0]["games"] == 1
    assert [each["game"] for each in cup.games()] == [seat.id]


def test_after_a_cancel_a_game_plays_out_and_does_not_count(hall):
    cup, (ada, bo) = hall.begin(2)
    standings = ok(cup.cancel())["standings"]
    ok(cup.seat_of(ada).act("leave"))
    hall.work()
    assert [(each["status"], each["counts"]) for each in cup.games()] == [("finished", False)]
    assert not cup.seat_of(bo) and hall.api.get(cup.path, format="text").text.count("…") == 2
    assert cup.get()["standings"] == standings
    assert [notice["type"] for notice in bo.notices()].count("tournament_finished") == 1


def test_it_rests_between_rounds(hall):
    cup, players = hall.begin(3, games=1, pause_seconds=600)
    ok(next(filter(None, map(cup.seat_of, players))).act("leave"))
    hall.work()
    hall.work(seconds_later=590)
    assert cup.get()["round"] == 1
    hall.work(seconds_later=601)
    assert cup.get()["round"] == 2


def test_its_games_are_its_organisers_and_wait_while_that_allowance_is_spent(hall):
    cup = Cup(Player(hall.api), games=1, bots=["random"])
    cup.begin([Player(hall.api) for _ in range(5)])
    for seconds_later, made in ((SKEW, 2), (20, 2), (31, 3)):  # two a minute
        hall.work(service=service_on(hall.redis, seconds_later, rate_limit_factor=2 / 1200))
        assert len(cup.games()) == made
    owners = {hall.service.games.get(each["game"]).header.client for each in cup.games()}
    assert owners == {hall.service.games.get(hall.api.create().id).header.client}


@pytest.mark.parametrize("reply_is_lost", [False, True])
def test_a_worker_may_die_at_any_call_to_redis(hall, reply_is_lost):
    """It dies at its first call, then at its second, and so on, until a step gets through."""
    players = [Player(hall.api) for _ in range(3)]
    cup, later = Cup(players[0], games=2), count(6, 6)
    cup.begin(players)

    def work_and_die():
        for allowed in count():
            service, calls = service_on(hall.redis, next(later)), count()
            send = service.connection._exchange

            def dying(commands, is_durable, send=send, calls=calls, allowed=allowed):
                is_work = not str(commands[0][0]).startswith(("TIME", "ZRANGEBYSCORE"))
                if is_work and next(calls) >= allowed:
                    if reply_is_lost:
                        send(commands, is_durable)
                    raise Unavailable("Killed")
                return send(commands, is_durable)

            service.connection._exchange = dying
            try:
                return hall.work(service=service)
            except Unavailable:
                continue

    def resign():
        work_and_die()
        for seat in filter(None, map(cup.seat_of, players)):
            rival = next(
                p for p in players if p.name == seat.game["seats"][1 - seat.number]["name"]
            )
            make_moves([seat, cup.seat_of(rival)], by=seat, count=1)
            return ok(seat.act("leave"))

    cup.until_over(resign)
    work_and_die()
    games = [each for each in cup.games() if each["game"]]
    assert len(hall.redis.client.keys("*:game:*")) == len(games) == 6
    pairs = Counter(frozenset(each["names"]) for each in games)
    assert pairs == {frozenset(pair): 2 for pair in combinations(cup.standings(), 2)}
    assert {name: each["points"] for name, each in cup.standings().items()} == recount(cup)
    for player in players:
        told = Counter(notice["type"] for notice in player.notices())
        assert told == {"game_started": 4, "game_finished": 4, "tournament_finished": 1}
