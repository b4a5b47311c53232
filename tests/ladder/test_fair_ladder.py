"""What counts for a rating, who is ranked, and paging while ratings move."""

import pytest

from quatro.games.jobs import TO_LADDER
from quatro.store import keys
from tests.support.api import ok
from tests.support.ladder import Player, make_moves, pages
from tests.support.stored import do_job, service_on, set_standing


@pytest.fixture
def alone(own):
    return own(worker=False)


def test_those_who_never_move_feed_no_one_and_are_forgiven_three_times_a_day(alone):
    farmer, feeder = Player(alone.api), Player(alone.api)

    def no_show(seconds_later=0):
        alone.redis.client.delete(keys.ladder("no_shows", feeder.name.lower()))  # with no wait
        farmer.seek()
        seat = feeder.seek()
        service = service_on(alone.redis, seconds_later)
        service.games.change(seat.id, lambda game, now: game.leave(seat.number, now) or 0)
        assert do_job(alone.redis, TO_LADDER.kind, seat.id, seconds_later)

    for _ in range(4):
        no_show()
    no_show(seconds_later=86_500)
    assert [r["outcome"] for r in feeder.history()] == ["aborted", "loss", *["aborted"] * 3]
    assert feeder.record()["games"] == 1 and feeder.record()["rating"] < 1500
    assert {(r["outcome"], r["rating_after"]) for r in farmer.history()} == {("aborted", None)}
    assert (farmer.record()["games"], farmer.record()["rating"]) == (0, 1500)


@pytest.mark.parametrize(("moves", "outcome"), [(1, "aborted"), (2, "aborted"), (3, "win")])
def test_a_win_counts_once_the_loser_has_made_three_moves(alone, moves, outcome):
    ada, bo = Player(alone.api), Player(alone.api)
    seats = [ada.seek(), bo.seek()]
    make_moves(seats, by=seats[1], count=moves)
    assert ok(seats[1].act("leave"))["result"] == {"winners": [0], "reason": "forfeit"}
    do_job(alone.redis, TO_LADDER.kind, seats[0].id)
    assert [player.history()[0]["outcome"] for player in (ada, bo)] == [outcome, "loss"]


def test_the_ranked_come_first_then_the_provisional_and_then_those_who_have_not_played(alone):
    api, service = alone.api, service_on(alone.redis)
    Player(api, "absent")
    for name, mu, bot_mu, bot_games in (
        ("strong", 40, 40, 10),
        ("held", 60, 26, 10),
        ("weak", 4, 30, 10),
        ("lucky", 45, 45, 9),
        ("unlucky", 3, 25, 0),
    ):
        Player(api, name)
        set_standing(service, name, mu=mu, wins=12, bot_mu=bot_mu, bot_games=bot_games)

    def board(**query):
        found = pages(api, "/v1/leaderboard", limit=2, **query)
        return [(p["name"], p["rank"], p["provisional"]) for p in found]

    ranked = ["strong", "expert", "held", "careful", "random", "weak"]
    assert board(provisional=False) == [(name, n, False) for n, name in enumerate(ranked, 1)]
    assert board(provisional=True) == [(n, None, True) for n in ("lucky", "unlucky", "absent")]
    assert board() == [*board(provisional=False), *board(provisional=True)]
    set_standing(service, "lucky", bot_games=10)
    assert [ok(api.get(f"/v1/players/{n}"))["rank"] for n in ("lucky", "strong")] == [1, 2]


@pytest.mark.parametrize("query", [{}, {"provisional": False}])
def test_a_name_whose_rating_stays_shows_once_however_the_others_move(alone, query):
    api, service = alone.api, service_on(alone.redis)
    names = [Player(api, f"name{number:02}").name for number in range(30)]
    for number, name in enumerate(names):
        set_standing(service, name, mu=number // 2, wins=10, bot_games=10)
    shown = []
    for step, player in enumerate(pages(api, "/v1/leaderboard", limit=4, **query)):
        shown.append(player["name"])
        set_standing(service, names[step % 10 * 3], mu=step * 7 % 16)
    assert sorted(name for name in shown if name in names and names.index(name) % 3) == [
        name for number, name in enumerate(names) if number % 3
    ]


def test_players_are_listed_by_name_and_online_for_about_a_minute(alone):
    api = alone.api
    here, also, _ = (Player(api, name) for name in ("Zed", "abe", "Moe"))
    assert here.record()["online"] and also.record()["online"]
    everyone = [player["name"] for player in pages(api, "/v1/players", limit=2)]
    assert everyone == ["abe", "careful", "expert", "Moe", "random", "Zed"]
    assert [p["name"] for p in pages(api, "/v1/players", online=True, limit=1)] == ["abe", "Zed"]
    later = service_on(alone.redis, seconds_later=75).directory
    assert later.list_by_name(online=True, limit=9, cursor=None).items == []
    assert not later.get("zed").online


def test_a_move_in_mid_game_writes_nothing_to_the_ladder(alone):
    ada, bo = Player(alone.api), Player(alone.api)
    seats = [ada.seek(), bo.seek()]
    do_job(alone.redis, TO_LADDER.kind, seats[0].id)
    client = alone.redis.client
    before = {key: alone.redis.contents(key) for key in client.keys("*{ladder}*")}
    service_on(alone.redis, seconds_later=10).players.identify(ada.token)
    make_moves(seats, by=seats[1], count=2)
    assert {key: alone.redis.contents(key) for key in client.keys("*{ladder}*")} == before
