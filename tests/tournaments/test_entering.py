"""Creating, entering, starting and listing."""

import pytest

from quatro.errors import Refusal
from quatro.tournaments.tournament import Tournament, TournamentOptions
from tests.support.api import at_once, new_key, ok, refused
from tests.support.ladder import Player, pages
from tests.support.servers import eventually
from tests.support.tournaments import Cup


def test_only_its_organiser_starts_it_and_only_with_two_entrants(api):
    host, ada = Player(api), Player(api)
    cup, key = Cup(host, bots=["random", "casual"]), new_key()
    assert refused(cup.start(), 409, "too_few_entrants")["params"] == {"entrants": 2}
    assert ok(cup.enter(ada)) == ok(cup.enter(ada))
    for answer in (cup.start(ada), cup.cancel(ada), cup.withdraw("Random bot", by=ada)):
        refused(answer, 403, "forbidden")
    assert ok(cup.withdraw("Casual"))["entrants"] == 2
    started = ok(cup.start(key=key))
    assert (started["status"], started["round"], started["rounds"]) == ("playing", 1, 1)
    ok(cup.start(key=key))
    refused(cup.start(), 409, "already_started")
    refused(cup.enter(host), 409, "already_started")
    assert ok(cup.cancel())["status"] == ok(cup.cancel())["status"] == "cancelled"


def test_entries_at_once_all_land_and_a_late_retry_does_not_enter_again(api):
    cup, players, key = Cup(Player(api)), [Player(api) for _ in range(12)], new_key()
    ok(cup.enter(players[0], key))
    at_once(*[lambda player=player: ok(cup.enter(player)) for player in players[1:]])
    ok(cup.withdraw(players[0].name, by=players[0]))
    assert ok(cup.enter(players[0], key))["entrants"] == 11
    assert set(cup.standings()) == {player.name for player in players[1:]}


def test_with_invite_only_they_and_the_organiser_may_enter_and_they_are_told(api):
    host, ada, other = Player(api), Player(api), Player(api)
    unwilling = Player(api)
    cup = Cup(host, invite=[ada.name.upper(), ada.name, unwilling.name])
    assert [each["id"] for each in pages(api, "/v1/tournaments", ada.token, mine=True)] == [cup.id]
    (notice,) = eventually(ada.notices)
    assert (notice["type"], notice["tournament"]) == ("tournament_invited", cup.id)
    text = api.get("/v1/me/notices", ada.token, format="text").text
    assert f"You are invited to tournament {cup.id}." in text
    assert ok(cup.enter(ada))["options"]["invite"] == [ada.name, unwilling.name]
    assert ok(cup.enter(host))["entrants"] == 2
    assert refused(cup.enter(other), 403, "forbidden")["params"] == {"reason": "not_invited"}
    ok(cup.cancel())
    assert [each["type"] for each in eventually(host.notices)] == ["tournament_finished"]
    assert [each["type"] for each in ada.notices()] == ["tournament_invited", "tournament_finished"]
    assert list(pages(api, "/v1/tournaments", unwilling.token, mine=True)) == []


def test_every_wrong_invitee_is_shown(api):
    wrong = ["no-one-at-all", "Zoë b", "", "a\x1b[2J", "x" * 31, "expert"]
    body = {"name": "Cup", "invite": [Player(api).name, *wrong]}
    problem = refused(api.post("/v1/tournaments", body, Player(api).token), 422, "invalid_request")
    shown = ["no-one-at-all", "'Zoë b'", "''", "'a\\x1b[2J'", "x" * 31, "expert"]
    assert all(a in b for a, b in zip(shown, problem["errors"]["invite"], strict=True))
    fields = [fault["field"] for fault in problem["params"]["faults"]]
    assert fields == [f"invite[{index}]" for index in range(1, 7)]


def test_one_who_left_may_enter_again_but_not_one_who_was_removed(api):
    host, ada = Player(api), Player(api)
    cup = Cup(host)
    for player in (host, ada):
        ok(cup.enter(player))
        ok(cup.withdraw(player.name, by=player))
        ok(cup.enter(player))
    ok(cup.withdraw(ada.name.upper()))
    assert refused(cup.enter(ada), 403, "forbidden")["params"] == {"reason": "removed"}
    assert cup.get()["barred"] == [ada.name]


@pytest.mark.parametrize("has_started", [False, True])
def test_one_who_is_removed_is_told_once_and_one_who_leaves_is_not(api, has_started):
    host, ada, bo = Player(api), Player(api), Player(api)
    cup = Cup(host, bots=["random"])
    for player in (host, ada, bo):
        ok(cup.enter(player))
    if has_started:
        ok(cup.start())

    def removals(player):
        return [n["tournament"] for n in player.notices() if n["type"] == "tournament_removed"]

    ok(cup.withdraw(bo.name, by=bo))
    for _ in range(2):
        ok(cup.withdraw(ada.name))
        eventually(lambda: removals(ada))
    ok(cup.cancel())
    eventually(lambda: "tournament_finished" in [each["type"] for each in host.notices()])
    assert (removals(ada), removals(bo)) == ([cup.id], [])


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "name"),
        ({"name": "a\x1b[2J"}, "name"),
        ({"name": "x", "rounds": 3}, "rounds"),
        ({"name": "x", "bots": ["random", "Random"]}, "bots"),
        ({"name": "x", "invite": ["no-one-at-all"]}, "invite"),
        ({"name": "x", "invite": []}, "invite"),
        ({"name": "x", "games": 201}, "games"),
    ],
)
def test_a_wrong_option_is_refused_by_name(api, body, field):
    answer = api.post("/v1/tournaments", body, Player(api).token)
    assert list(refused(answer, 422, "invalid_request")["errors"]) == [field]


@pytest.mark.parametrize(
    ("terms", "most"),
    [
        (TournamentOptions(), 64),
        (TournamentOptions(system="swiss"), 256),
        (TournamentOptions(games=200), 14),
    ],
)
def test_it_is_full_by_its_entrants_or_by_its_games(terms, most):
    cup = Tournament(id="", name="", organiser="", terms=terms, secret="", client="", created_at=0)
    with pytest.raises(Refusal) as raised:
        for number in range(300):
            cup.enter(f"name{number}")
    assert (str(raised.value.code), len(cup.entrants)) == ("tournament_full", most)


def test_an_organiser_has_ten_unfinished_and_a_retry_is_not_one_more(api):
    host, key = Player(api), new_key()

    def create(key=None):
        return api.post("/v1/tournaments", {"name": "Cup"}, host.token, key=key)

    assert len({ok(answer, 201)["id"] for answer in at_once(*[lambda: create(key)] * 3)}) == 1
    cups = [Cup(host) for _ in range(9)]
    assert refused(create(), 429, "rate_limited")["params"]["limit"] == "tournaments"
    ok(create(key), 201)
    ok(cups[0].cancel())
    ok(create(), 201)


def test_the_list_has_public_ones_and_mine_has_those_that_concern_me(own):
    api = own(worker=False).api
    host, ada = Player(api), Player(api)
    private, older, newer = Cup(host), Cup(host, public=True), Cup(host, public=True)
    for cup in (private, older):
        ok(cup.enter(ada))
    ok(older.withdraw(ada.name))
    ok(older.cancel())

    def listed(token=None, **query):
        return [each["id"] for each in pages(api, "/v1/tournaments", token, limit=1, **query)]

    assert listed() == listed(ada.token) == [newer.id, older.id]
    assert (listed(status="open"), listed(status="cancelled")) == ([newer.id], [older.id])
    assert listed(host.token, mine=True) == [newer.id, older.id, private.id]
    (mine,) = pages(api, "/v1/tournaments", ada.token, mine=True)
    assert mine == {**private.get(), "standings": []}
    refused(api.get("/v1/tournaments", mine=True), 401, "unauthorized")
