"""A player's display name shows wherever they do, stays text, and goes with their account."""

import csv

import pytest

from quatro.players.handles import handles_for
from quatro.players.registry import PLAYER_NAME
from quatro.views.text.layout import align_columns
from tests.support.api import new_key, ok, refused
from tests.support.ladder import Player
from tests.support.servers import eventually
from tests.support.tournaments import Cup


def named(api, display_name):
    body = {"name": new_key(), "display_name": display_name}
    return Player(api, body["name"], ok(api.post("/v1/players", body), 201)["token"])


def rename(player, display_name):
    return player.api.request("PUT", "/v1/me", player.token, json={"display_name": display_name})


def seat_names(game):
    return [seat["name"] for seat in game["seats"]]


def test_it_can_be_changed_and_erased(api):
    player = named(api, "José")
    assert ok(api.get(f"/v1/players/{player.name}"))["display_name"] == "José"
    assert ok(rename(player, "王伟"))["display_name"] == "王伟"
    assert api.get("/v1/me", player.token, format="text").text.startswith(
        f"王伟 ({player.name}) is"
    )
    assert ok(rename(player, None))["display_name"] is None
    assert seat_names(api.create(player.token).game) == [player.name]


@pytest.mark.parametrize("name", ["", " ", "x" * 41, "\x1b[2J", "a\nb", "\u202eada", "\u200b"])
def test_it_has_the_rules_of_a_seats_name(api, name):
    problem = refused(rename(Player(api), name), 422, "invalid_request")
    assert list(problem["errors"]) == ["display_name"]


def test_it_names_seats_and_a_rematch_has_the_present_one(api):
    ada, bo = named(api, "Ada L"), named(api, "Bo B")
    seat = api.create(ada.token, invite=[bo.name])
    for path in (seat.path, "/v1/me/games"):
        assert f"Waiting for Bo B ({bo.name})" in api.get(path, ada.token, format="text").text
    other = api.join(seat.id, bo.token, name="Alias")
    assert seat_names(other.game) == ["Ada L", "Alias"]
    ok(other.act("leave")), ok(rename(ada, "Ada K")), ok(seat.act("rematch"), 201)
    assert seat_names(ok(other.act("rematch"), 201)["game"]) == ["Ada K", "Alias"]


def test_a_tournament_shows_it_with_the_handle_and_never_as_a_formula(api):
    ada = named(api, "=1+1")
    poser = named(api, ada.name)
    cup = Cup(ada, games=1)
    cup.begin([ada, poser])
    seat = eventually(lambda: cup.seat_of(poser))
    assert sorted(seat_names(seat.game)) == sorted(["=1+1", ada.name])
    ok(seat.act("leave"))
    cup.until_over()
    assert cup.standings()[poser.name]["display_name"] == ada.name
    text = api.get(cup.path, format="text").text
    assert f"organiser is =1+1 ({ada.name})" in text
    assert text.count(f"{ada.name} ({poser.name})") == 2
    assert f"{ada.name} ({poser.name})" in api.get(f"{cup.path}/games", format="text").text
    assert "by =1+1 (" in api.get("/v1/tournaments", ada.token, mine=True, format="text").text
    rows = csv.DictReader(api.get(cup.path, format="csv").text.splitlines())
    assert {row["name"]: row["display_name"] for row in rows}[ada.name] == "'=1+1"


def test_closing_erases_it_from_others_records_and_from_standings(api, stack):
    shown = f"Zoë {new_key()}"
    zoe, rival = named(api, shown), Player(api)
    cup = Cup(rival, games=1)
    cup.begin([zoe, rival])
    ok(eventually(lambda: cup.seat_of(rival)).act("leave"))
    assert shown in seat_names(eventually(rival.history)[0])
    api.join(api.create(zoe.token).id, rival.token)  # The closing itself ends this game.

    assert api.request("DELETE", "/v1/me", zoe.token).status_code == 204
    eventually(lambda: len(rival.history()) == 2)
    assert [set(seat_names(record)) for record in rival.history()] == [{zoe.name, rival.name}] * 2
    assert cup.standings()[zoe.name]["display_name"] is None


def test_a_table_allows_for_wide_letters():
    assert align_columns([("王伟", 1), ("Ada", 2)]) == ["王伟  1", "Ada   2"]


@pytest.mark.parametrize(
    ("name", "handle"),
    [
        ("José García", "jose-garcia"),
        ("Søren O’Neil-Weiß", "soren-oneil-weiss"),
        ("Łukasz Işık Nguyễn", "lukasz-isik-nguyen"),
        ("王伟", "player"),
        ("=A", "player"),
        ("x" * 23 + " yyyy", "x" * 23),
    ],
)
def test_a_handle_is_made_from_any_name(name, handle):
    handles = handles_for(name)
    assert [next(handles), next(handles)] == [handle, f"{handle}-2"]
    assert PLAYER_NAME.fullmatch(f"{handle}-99999")
