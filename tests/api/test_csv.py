"""`?format=csv`."""

import codecs
import csv
import io

import pytest

from quatro.store import paging
from quatro.views import spreadsheet
from quatro_sdk import Quatro
from tests.support.api import ok, refused
from tests.support.ladder import Player, pages
from tests.support.servers import eventually
from tests.support.tournaments import Cup


def rows_in(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def export(api, path, token=None, **query):
    response = api.get(path, token, format="csv", **query)
    assert response.headers["content-type"] == "text/csv; charset=utf-8", response.text
    assert response.content.startswith(codecs.BOM_UTF8)
    assert "content-length" not in response.headers  # it is streamed
    return rows_in(response.content)


@pytest.fixture(autouse=True)
def short_pages(monkeypatch):
    monkeypatch.setattr(paging, "BATCH_SIZE", 2)


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *((f"{sign}1+1", f"'{sign}1+1") for sign in "=+-@"),
        (" =1", "' =1"),
        ("a;=1", "a;'=1"),
        ("\t=1\r\n\x1b", r"\t=1\r\n\x1b"),
        ('Zoë, "Z" a-b', 'Zoë, "Z" a-b'),
        ([{"name": "=a"}, {"name": "b"}], "'=a | b"),
        (-1.5, "-1.5"),
        (True, "true"),
        (None, ""),
    ],
)
def test_a_cell_is_never_a_formula(value, cell):
    content = spreadsheet.to_csv([{"x": value, "y": 0}])
    assert rows_in(content) == [{"x": cell, "y": "0"}]
    assert content.startswith(codecs.BOM_UTF8) != cell.isascii()


def test_the_leaderboard_has_every_row_whatever_the_limit(own):
    api = own(worker=False).api
    for name in ("-ada", "bo", "cleo", "dev"):
        Player(api, name)
    listed = list(pages(api, "/v1/leaderboard"))
    rows = export(api, "/v1/leaderboard", limit=1)
    assert [row["name"] for row in rows] == [p["name"].replace("-", "'-") for p in listed]
    assert list(rows[0]) == list(listed[0]) and len(rows) == 7
    assert len(export(api, "/v1/leaderboard", provisional=True)) == 4


def test_a_players_private_games_are_only_in_their_own_export(api):
    ada = Player(api)
    for _ in range(3):
        seat = api.create(ada.token)
        ok(api.join(seat.id, name="Zoë").act("leave"))
    eventually(lambda: len(ada.history()) == 3)
    path = f"/v1/players/{ada.name}/games"
    rows = export(api, path, ada.token)
    assert [row["id"] for row in rows] == [record["id"] for record in ada.history()]
    assert {(row["seats"], row["outcome"]) for row in rows} == {(f"{ada.name} | Zoë", "win")}
    assert export(api, path) == export(api, path, ada.token, rated=True) == []
    assert api.get(path, format="csv").text.endswith(",".join(ada.history()[0]) + "\n")


def test_a_tournaments_standings_and_games(api):
    ada = Player(api)
    cup = Cup(ada, bots=["random"], games=3)
    cup.begin([ada])
    standings = cup.play_out([ada])["standings"]
    rows = export(api, cup.path)
    assert list(rows[0]) == list(standings[0])
    assert [(row["name"], float(row["points"])) for row in rows] == [
        (each["name"], each["points"]) for each in standings
    ]
    games = export(api, f"{cup.path}/games", limit=1)
    assert [(row["game"], row["names"].split(" | ")) for row in games] == [
        (game["game"], game["names"]) for game in cup.games()
    ]
    assert len(games) == 3 and export(api, f"{cup.path}/games", round=2) == []
    with Quatro(api.url) as client:
        assert rows_in(client.tournaments.get_csv(cup.id)) == rows
        assert rows_in(client.tournaments.games_csv(cup.id, round=1)) == games


def test_what_has_no_csv_is_refused(api):
    refused(api.get("/v1/rules", format="csv"), 422, "invalid_request")
    refused(api.get("/v1/players/no-one-at-all/games", format="csv"), 404, "not_found")


def test_the_name_of_format_may_be_percent_escaped(api):
    assert api.get("/v1/rules?%66ormat=text").text == api.get("/v1/rules?format=text").text


def test_semicolons_come_with_decimal_commas_only_in_numbers():
    row = {"name": "J. Doe; a,=1", "points": -1.5, "games": 2}
    content = spreadsheet.to_csv([row], "semicolon")
    assert content == b'name;points;games\n"J. Doe; a,\'=1";-1,5;2\n'


def test_the_sdk_asks_for_semicolons(api):
    content = Quatro(api.url).players.leaderboard_csv(provisional=False, delimiter="semicolon")
    assert content.startswith(codecs.BOM_UTF8 + b"name;bot;rating;")
    assert b"\nexpert;true;2060,0;0,0;" in content
