"""A tournament runs itself, and nothing that its entrants do can stall it."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import combinations, count
from types import SimpleNamespace

import pytest

from quatro.games.jobs import TO_LADDER, TO_TOURNAMENT, UPKEEP
from quatro.jobs.catalogue import delete_game
from quatro.replays.verification import verify
from quatro.store import keys
from quatro.store.failures import StorageUnavailable
from quatro.tournaments import reporting
from quatro.tournaments.repository import TOURNAMENT_STEP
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
        do_due_jobs(service, TO_LADDER.kind, TO_TOURNAMENT.kind, TOURNAMENT_STEP)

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


@pytest.mark.slow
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


def text_of(cup, part=""):
    return cup.api.get(cup.path + part, format="text").text


def test_two_who_never_turn_up_score_nothing_and_no_one_wins(api):
    cup = Cup(Player(api), turn_seconds=1, games=1)
    cup.begin([Player(api), Player(api)])
    ended = cup.until_over()
    assert (ended["winners"], ended["decided_by"]) == ([], None)
    assert [(each["points"], each["losses"]) for each in ended["standings"]] == [(0, 1)] * 2
    assert [(each["ending"], each["winner"]) for each in cup.games()] == [("no_show", None)]
    assert "It has no winner." in text_of(cup) and "a loss for both" in text_of(cup, "/games")


@pytest.mark.parametrize("path", ["/v1/games/{}", "/v1/games/{}/events", "/v1/me/games"])
def test_a_look_at_the_game_is_enough_to_score_when_the_opener_never_moves(hall, path):
    cup, players = hall.begin(2, games=1)
    (game,) = cup.games()
    opener, second = sorted(players, key=lambda player: game["names"].index(player.name))
    ok(hall.api.get(path.format(game["game"]), second.token))
    ok(hall.api.post(f"/v1/games/{game['game']}/leave", token=opener.token))
    hall.work()
    assert (cup.get()["winners"], cup.get()["decided_by"]) == ([second.name], "points")
    assert f"{second.name} wins." in text_of(cup)


def test_the_leader_does_not_win_once_removed(hall):
    cup, (ada, bo) = hall.begin(2, games=3)
    for loser in (ada, bo, bo):
        seats = [cup.seat_of(loser), cup.seat_of(bo if loser is ada else ada)]
        make_moves(seats, by=seats[0], count=1)
        if len(cup.games()) == 3:
            ok(cup.withdraw(ada.name))
            ok(cup.withdraw(ada.name, by=ada))
        ok(seats[0].act("leave"))
        hall.work()
    rows = [(e["rank"], e["name"], e["points"], e["removed"]) for e in cup.get()["standings"]]
    assert rows == [(1, bo.name, 1, False), (2, ada.name, 2, True)]
    assert cup.get()["winners"] == [bo.name] and "removed" in text_of(cup)


def test_after_a_withdrawal_the_present_game_counts_and_the_rest_are_walkovers(hall):
    cup, players = hall.begin(4, games=2)
    ok(cup.withdraw(players[0].name, by=players[0]))
    hall.work()
    (first,) = cup.games(player=players[0].name)
    assert first["status"] == "playing"
    cup.play_out(players, hall.work)
    own = cup.games(player=players[0].name)
    assert [each["game"] for each in own] == [first["game"], *[None] * 5]
    assert sum(each["points"] for each in cup.get()["standings"]) == 12


def test_a_game_between_two_who_have_withdrawn_ends_at_once_and_both_lose(hall):
    cup, players = hall.begin(2, games=2, turn_seconds=DAY)
    seats = [cup.seat_of(player) for player in players]
    make_moves(seats, by=seats[0], count=2)
    for player in players:
        ok(cup.withdraw(player.name, by=player))
    hall.work()
    ended = cup.get()
    assert (ended["status"], ended["winners"]) == ("finished", [])
    assert [(each["points"], each["losses"]) for each in ended["standings"]] == [(0, 2)] * 2
    shown = [(each["game"], each["winner"], each["counts"]) for each in cup.games()]
    assert shown == [(seats[0].id, None, True), (None, None, True)]
    assert [each["outcome"] for each in players[0].history()] == ["aborted"]

    do_due_jobs(hall.service, UPKEEP)  # which packs it
    path = f"/v1/games/{seats[0].id}"
    game = ok(hall.api.get(path))
    assert game["result"] == {"winners": [], "reason": "abandoned"}
    assert ok(hall.api.get(path, version=game["version"] - 1))["status"] == "playing"
    assert verify(ok(hall.api.get(f"{path}/replay")))[-1].view["board"] == game["board"]
    for part in ("", "/events", "/replay", "/review"):
        assert hall.api.get(path + part, format="text").status_code == 200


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


@pytest.mark.parametrize(("least_to_gather", "counted_at_once"), [(4, 0), (5, 2)])
def test_a_large_tournaments_results_wait_to_share_a_step(
    hall, monkeypatch, least_to_gather, counted_at_once
):
    monkeypatch.setattr(reporting, "MIN_ENTRANTS_TO_GATHER", least_to_gather)
    cup, players = hall.begin(4, games=1, pause_seconds=600)
    for player in players:
        if seat := cup.seat_of(player):
            ok(seat.act("leave"))
    service = service_on(hall.redis)
    interval_start = (service.clock.now() // reporting.GATHER_MS + 2) * reporting.GATHER_MS

    def counted_at(milliseconds):
        service.clock.now = lambda: interval_start + milliseconds
        hall.work(service=service)
        return sum(game["status"] != "playing" for game in cup.games())

    assert counted_at(1) == counted_at(reporting.GATHER_MS - 1) == counted_at_once
    assert counted_at(reporting.GATHER_MS) == 2


def test_it_rests_between_rounds(hall):
    cup, players = hall.begin(3, games=1, pause_seconds=600)
    assert cup.get()["next_round_at"] is None
    ok(next(filter(None, map(cup.seat_of, players))).act("leave"))
    before = hall.service.clock.now()
    hall.work()
    resumes = cup.get()["next_round_at"]
    began = round(1000 * datetime.fromisoformat(resumes).timestamp()) - 600_000
    assert before <= began <= hall.service.clock.now() and resumes in text_of(cup)
    hall.work(seconds_later=590)
    assert cup.get()["round"] == 1
    hall.work(seconds_later=601)
    assert (cup.get()["round"], cup.get()["next_round_at"]) == (2, None)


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
                    raise StorageUnavailable("Killed")
                return send(commands, is_durable)

            service.connection._exchange = dying
            try:
                return hall.work(service=service)
            except StorageUnavailable:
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
