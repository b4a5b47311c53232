"""`?format=text`."""

import re
import subprocess

import pytest

from tests.support import needs
from tests.support.api import codes, ok
from tests.support.every_route import operations, request_for
from tests.support.ladder import Player
from tests.support.positions import columns, setup


@pytest.mark.parametrize("name", operations())
def test_every_route_answers_as_text(api, name):
    method, path, token, body = request_for(api, name)
    answer = api.request(method, path, token, json=body, params={"format": "text"})
    assert answer.is_success, answer.text
    if answer.status_code != 204:
        assert answer.headers["content-type"] == "text/plain; charset=utf-8"
        assert len(answer.text.split()) > 3 and answer.text.endswith("\n")
        assert not re.search(r"[{}]|\bNone\b|\d{4}-\d\d-\d\dT", answer.text), answer.text


@pytest.mark.parametrize(
    "name", ["games.events", "games.replay", "games.list", "rules.get", "me.get"]
)
def test_accept_asks_for_text_as_format_does(api, name):
    method, path, token, _ = request_for(api, name)
    as_text = api.request(method, path, token, headers={"Accept": "text/plain"})
    assert as_text.headers["content-type"].startswith("text/plain")
    assert ok(api.request(method, f"{path}?format=json", token, headers={"Accept": "text/plain"}))


def test_the_text_board_is_enough_to_play_from(api):
    ada, _ = api.position("R2 G1S / Y5", "B3 B0")
    text = api.get(ada.path, ada.token, format="text").text
    assert re.search(r"\| B0 .*\n\| B3 ", text)
    for part in (
        "Your hand: R2  G1S",
        "Your turn",
        "R2  fits columns 2 3 4 5 6",
        "-d tile=R2 -d column=2",
    ):
        assert part in text
    watching = api.get(ada.path, format="text").text
    assert "It is the turn of Guest (seat 0)" in watching
    assert "G1S" not in watching


def test_the_text_board_tells_what_happened_and_what_may_follow_the_end(api):
    ada, bo = api.position("R2M / Y5 G1S B0")
    ada.play("R2M 3")
    (lost,) = (" and ".join(codes(e["tiles"])) for e in bo.events() if e["type"] == "taken")

    def text(token):
        return api.get(ada.path, token, format="text").text

    assert f"R2M in column 3.\nGuest (seat 1) loses {lost} to" in text(bo.token)
    for token in (ada.token, None):
        assert "Guest (seat 1) loses 2 tiles to" in text(token)
    bo.act("leave")
    assert "For a rematch:" in text(ada.token)
    bo.act("rematch")
    assert "A rematch is offered" in text(ada.token)
    assert "rematch" not in text(None).split("Game over")[1]


def test_the_loser_of_a_round_sees_the_move_and_the_board_that_ended_it(api):
    ada, bo = api.position("B0 / R2", "R0|R4|R5", rounds=2)
    ada.play("B0 6")
    opening = bo.play("R2 3")["legal_moves"][0]
    bo.play(opening)
    text = api.get(ada.path, ada.token, format="text").text
    story = [
        "Guest (seat 1) places R2 in column 3.",
        "makes a line by colour, and scores 1.",
        "|[R0 ][R4 ][R5 ][R2 ]  .    .   B0  |",
        "Round 2 begins.",
        f"places {opening['tile']} in column",
    ]
    assert re.search(".*".join(map(re.escape, story)), text, re.S), text
    assert "places B0" not in text


def test_the_news_reaches_back_to_your_last_turn_however_much_came_since(api):
    host = api.create(players=3)
    for number in range(8):
        api.join(host.id, name=f"Visitor {number}").act("leave")
    text = api.get(host.path, host.token, format="text").text
    assert all(f"Visitor {number} (seat 1) leaves." in text for number in range(8))


def test_a_deadline_is_time_left_and_a_guest_cannot_pass_for_a_player(api):
    player = Player(api)
    host = api.create(player.token, turn_seconds=7230, public=True, setup=setup("R2 / Y5"))
    guest = api.join(host.id, name=player.name)
    host.play("R2 0")
    text = api.get(host.path, guest.token, format="text").text
    assert f"{player.name} (seat 0, registered) places R2" in text
    assert f"you, guest): {player.name}\n" in text
    assert "Your turn: place a tile, with 2 hours left." in text
    listed = api.get("/v1/me/games", player.token, format="text").text
    assert f"Seat 0 (registered): {player.name}" in listed and "Seat 1 (guest)" in listed
    assert f"the turn of {player.name} (seat 1), with 2 hours left" in listed


def test_a_list_gives_a_command_for_its_next_page(served):
    player = Player(served)
    older, newer = (served.create(player.token).id for _ in range(2))
    first = served.get("/v1/me/games", player.token, limit=1, format="text").text
    command = [needs.program("bash"), "-c", f"TOKEN={player.token}\n{first.splitlines()[-1]}"]
    needs.program("curl")
    second = subprocess.run(command, capture_output=True, text=True).stdout
    assert set(re.findall(r"^Game (\w+)", first + second, re.M)) == {older, newer}
    assert "next page" not in second


def test_a_stream_tells_each_move_as_it_comes_and_keeps_secrets(api):
    ada, bo = api.position("B0 / R2 Y1M", "R0|R4|R5")
    url = f"{api.url}{ada.get()['stream_url']}&format=text"
    with api.http.stream("GET", url) as response:
        lines = response.iter_lines()
        told = "\n".join(iter(lines.__next__, "For example:"))
        assert "(seat 0) draws B0." in told and "(seat 1) draws 2 tiles." in told
        ada.play("B0 6")
        bo.play("R2 3")
        told += "\n".join(lines)
    assert "(seat 1) wins with four in a row." in told and "Y1M" not in told
    assert "Y1M" in api.get(f"{ada.path}/replay", format="text").text


def test_analysis_puts_the_best_first(api):
    position = {"board": columns("R0|R4|R5"), "hand": ["G1S", "R2"]}
    text = api.post("/v1/analysis", position, params={"format": "text"}).text
    assert re.search(r"turn +risk\nR2 in column 3 +wins\n", text)


@pytest.mark.parametrize(
    ("accept", "media"),
    [
        ("text/plain", "text/plain"),
        ("application/json, text/plain, */*", "application/json"),
        ("application/json;q=0.5, text/*", "text/plain"),
        ("text/html,application/xhtml+xml,*/*;q=0.8", "application/json"),
        ("application/problem+json, text/plain;q=0.5", "application/json"),
        ("application/json; charset=utf-8, text/plain;q=0.5", "application/json"),
        ("text/event-stream, text/plain;q=0.5", "application/json"),
        ("text/;;q=x", "application/json"),
    ],
)
def test_accept_chooses_text_only_when_it_ranks_higher(api, accept, media):
    response = api.post("/v1/games", headers={"Accept": accept})
    assert response.headers["content-type"].startswith(media)
    problem = api.request("GET", "/v1/games/nope", headers={"Accept": accept})
    assert ("json" in problem.headers["content-type"]) == ("json" in media)


def test_a_problem_comes_as_text_too(api):
    response = api.get("/v1/games/nope", format="text")
    assert (response.status_code, response.text.splitlines()[0]) == (
        404,
        "There is no such thing (404 not_found).",
    )


def test_a_seats_note_does_not_repeat_its_name(api):
    player = Player(api)
    for name, note in [
        (player.name.upper(), "registered"),
        ("Mum", f"registered as {player.name}"),
    ]:
        seat = api.create(player.token, name=name, bots=["careful"], first_seat=0)
        text = api.get(seat.path, format="text").text
        assert f"score 0, {note}): {name}\n" in text
        assert f"the turn of {name} (seat 0, {note}) to" in text
        assert "score 0, bot): Careful bot\n" in text


def test_the_end_of_a_round_is_told_once(api):
    ada, bo = api.position("R2 / Y5", "R0|R4|R5", rounds=2)
    ada.play("R2 3")
    for route in ("", "/events"):
        text = api.get(bo.path + route, bo.token, format="text").text
        assert "and scores 1." in text and "went to" not in text
    text = api.get(f"{bo.path}/events", bo.token, after=3, format="text").text
    assert "Round 1 went to Guest (seat 0), who scored 1." in text
