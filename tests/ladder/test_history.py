"""Records, head-to-head, and the download of replays."""

import json
from itertools import islice

import httpx2
import pytest

from quatro.ladder import history
from quatro.replays.verification import verify
from quatro.store import keys, records
from quatro.store.write_batch import WriteBatch
from quatro_sdk import Quatro
from tests.support.api import ok, refused
from tests.support.ladder import Player, make_moves, pages
from tests.support.positions import setup
from tests.support.servers import RedisServer, Worker, eventually, quatro
from tests.support.stored import a_record, long_game, service_on


def resign_to(winner, loser, **options):
    """An unrated game. Returns its id once it has its Records."""
    host = winner.api.create(winner.token, **options)
    ok(winner.api.join(host.id, loser.token, name="<b>Bo").act("leave"))
    eventually(lambda: host.id in [record["id"] for record in winner.history()])
    return host.id


def test_a_record_has_the_ratings_and_outlives_its_game(own):
    stack = own()
    ada, bo = Player(stack.api), Player(stack.api)
    game_id = ada.beat(bo)
    (won,), (lost,) = ada.history(), bo.history()
    assert won == {
        "id": game_id,
        "finished_at": ok(stack.api.get(f"/v1/games/{game_id}/replay"))["events"][-1]["at"],
        "seat": 0,
        "seats": [{"name": p.name, "player": p.name, "bot": None} for p in (ada, bo)],
        "outcome": "win",
        "reason": "forfeit",
        "custom": False,
        "rated": True,
        "rating_before": 1500,
        "rating_after": ada.record()["rating"],
        "tournament": None,
        "replay": True,
    }
    assert (lost["outcome"], lost["rating_after"]) == ("loss", bo.record()["rating"])
    stack.redis.client.delete(keys.game(game_id))
    assert ada.history() == [{**won, "replay": False}]
    assert stack.api.get(f"/v1/players/{ada.name}/replays").text == ""


def test_a_private_games_id_shows_to_no_one_else(api):
    ada, bo = Player(api), Player(api)
    ids = [resign_to(ada, bo, public=public) for public in (True, False, True, False)]
    path = f"/v1/players/{ada.name}"
    assert [r["id"] for r in pages(api, f"{path}/games", ada.token, limit=1)] == ids[::-1]
    for token in (None, bo.token, api.create().token):
        assert [r["id"] for r in pages(api, f"{path}/games", token, limit=1)] == ids[2::-2]
        for route in ("games?limit=1", "games?format=text", "replays", "replays?format=text"):
            text = api.get(f"{path}/{route}", token).text
            assert ids[2] in text and ids[1] not in text and ids[3] not in text
    assert ids[3] not in ok(api.get(f"{path}/games", ada.token, limit=1))["next_cursor"]


def test_filters_and_head_to_head(api):
    ada, bo, cy = (Player(api) for _ in range(3))
    won, lost = resign_to(ada, bo, public=True), resign_to(bo, ada, public=True)
    resign_to(ada, bo, public=True)
    resign_to(ada, bo)
    resign_to(ada, bo, public=True, setup=setup("R2 / Y5"))
    other = resign_to(ada, cy, public=True)
    ok(api.create(ada.token).act("leave"))  # it never began
    assert [record["id"] for record in ada.history(opponent=cy.name.upper())] == [other]
    assert [r["id"] for r in ada.history(opponent=bo.name, rated=False)][-2:] == [lost, won]
    assert (len(ada.history()), ada.history(rated=True), ada.history(opponent=ada.name)) == (
        6,
        [],
        [],
    )
    for one, two, wins in ((ada, bo, 2), (bo, ada, 1)):
        tally = ok(api.get(f"/v1/players/{one.name}/versus/{two.name}"))
        assert tally == {"games": 3, "wins": wins, "draws": 0, "losses": 3 - wins}
        path = f"/v1/players/{one.name}/versus/{two.name}"
        assert ok(api.get(path, cy.token)) == tally
        with_private = {"games": 4, "wins": wins + (one is ada), "losses": 3 - wins + (one is bo)}
        assert ok(api.get(path, ada.token)) == ok(api.get(path, bo.token)) == tally | with_private
    refused(api.get(f"/v1/players/{ada.name}/versus/no-one-at-all"), 404, "not_found")


def test_the_services_bots_have_records_of_rated_games_only(own):
    api = own().api
    ada = Player(api)
    ok(api.create(ada.token, bots=["careful"], public=True).act("leave"))
    seat = ada.seek(bot_after=0)
    level = seat.get(wait="turn")["seats"][1]["bot"]
    ok(seat.act("leave"))
    eventually(lambda: len(ada.history()) == 2)
    of_bots = [
        r["id"] for name in {level, "careful"} for r in pages(api, f"/v1/players/{name}/games")
    ]
    assert (
        of_bots == [seat.id] == [record["id"] for record in ada.history(opponent=level, rated=True)]
    )


def test_all_replays_come_as_one_download_that_can_be_checked(api):
    ada, bo = Player(api), Player(api)
    ids = [resign_to(ada, bo, public=True) for _ in range(3)][::-1]
    download = api.get(f"/v1/players/{ada.name}/replays")
    assert download.headers["content-type"].startswith("application/x-ndjson")
    replays = [*map(json.loads, download.text.splitlines())]
    assert replays == [ok(api.get(f"/v1/games/{game_id}/replay")) for game_id in ids]
    assert all(map(verify, replays))
    assert quatro("replay", "-", "--quiet", stdin=download.text).returncode == 0
    assert [r.id for r in Quatro(api.url).players.replays(ada.name, limit=2)] == ids[:2]


def test_a_download_that_loses_its_token_breaks_off_visibly(stack, api):
    ada, game_id, plan = Player(api), long_game(stack.redis, rounds=10), WriteBatch()
    for number in range(300):
        records.add(plan, ada.name, a_record(game_id, number), public=False)
    plan.execute(service_on(stack.redis).connection)
    url, headers = (
        f"{api.url}/v1/players/{ada.name}/replays",
        {"Authorization": f"Bearer {ada.token}"},
    )
    with api.http.stream("GET", url, headers=headers) as response:
        lines = response.iter_lines()
        assert json.loads(next(lines))["id"] == game_id
        ok(api.post("/v1/me/token", token=ada.token))
        with pytest.raises(httpx2.TransportError):
            list(lines)


def test_the_last_ten_thousand_are_kept_and_a_filtered_page_reads_under_a_thousand(
    launch, monkeypatch
):
    service = service_on(launch(RedisServer))
    numbers = iter(range(records.MAX_RECORDS + 50))
    while batch := list(islice(numbers, 500)):
        plan = WriteBatch()
        for number in batch:
            records.add(plan, "ada", a_record(keys.make_game_id(), number), public=number % 3 > 0)
        plan.execute(service.connection)
    stored = list(
        service.records.newest_first("ada", include_private=True, before=None, first_batch_size=100)
    )
    assert [records.load(each).finished_at for each in stored] == list(range(10_049, 49, -1))

    call, read = service.connection.call, []
    monkeypatch.setattr(
        service.connection, "call", lambda *command: read.append(call(*command)) or read[-1]
    )
    search = history.HistoryFilter(name="ada", include_private=True, opponent="no-one")
    page = history.list_games(service.records, service.games, search, limit=100, cursor=None)
    assert page.items == [] and page.next_cursor and 500 < sum(map(len, read)) <= 1000


def test_games_that_piled_up_are_rated_in_the_order_of_their_ends(own, launch):
    stack = own(worker=False)
    ada, bo = Player(stack.api), Player(stack.api)
    for loser in (0, 1, 1, 0, 1, 0):
        seats = [ada.seek(), bo.seek()]
        make_moves(seats, by=seats[loser], count=3)
        ok(seats[loser].act("leave"))
    launch(Worker, stack.redis.url)
    oldest_first = eventually(lambda: len(found := ada.history()) == 6 and found)[::-1]
    afters = [record["rating_after"] for record in oldest_first]
    assert [record["rating_before"] for record in oldest_first] == [1500, *afters[:-1]]


def test_one_s_own_score_against_a_bot_has_unrated_games_too(api):
    ada = Player(api)
    for public in (True, False):
        ok(api.create(ada.token, bots=["careful"], public=public).act("leave"))
    eventually(lambda: len(ada.history(opponent="careful")) == 2)
    path = f"/v1/players/careful/versus/{ada.name}"
    assert [ok(api.get(path, token))["wins"] for token in (None, ada.token)] == [0, 2]
