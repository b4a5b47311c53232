"""Earlier versions and pictures."""

import io
import random
from xml.etree import ElementTree

import pygame
import pytest

from quatro.model import Game, GameHeader, GameOptions, Seat, history
from quatro.rules import Board, tile_of
from quatro.views import projection
from quatro.views.projection import encode_json
from tests.support.api import ok, refused
from tests.support.ladder import Player
from tests.support.positions import columns
from tests.support.stored import long_game


def step_at_random(game, chance, now):
    """Any transition that the game allows."""
    seated = [number for number, seat in game.header.occupied_seats if not seat.bot]
    roll = chance.random()
    if game.status == "waiting":
        if roll < 0.25:
            game.leave(chance.choice(seated), now)
        elif roll < 0.4:
            game.add_bot("casual", now)
        else:
            game.join(Seat(name=f"At {now}", occupant=str(now)), now)
    elif roll < 0.01:
        game.leave(chance.choice([n for n in seated if not game.is_out(n)]), now, "timeout")
    elif roll < 0.04:
        game.extend_turn(now + 5, now)
    else:
        game.play(game.turn, chance.choice(game.match.round.legal_moves()), now)


@pytest.mark.parametrize("seed", range(40))
def test_every_version_is_shown_as_it_was_to_every_seat(seed):
    chance = random.Random(seed)
    players = chance.choice([2, 3, 4])
    options = GameOptions(players=players, rounds=2, scoring="tiles", turn_seconds=60)
    seats = (Seat(name="Host", occupant="host"), *[None] * (players - 1))
    game = Game.open("0" * 26, GameHeader(options=options, seats=seats, seed=str(seed)), 0)
    log, shown = [], []

    def views_of(game):
        return [
            encode_json(projection.game_view(game, viewer)) for viewer in (None, *range(players))
        ]

    def note():
        log.append(game.last_entry)
        shown.append((views_of(game), game.header.seat_by_occupant))

    note()
    while not game.result:
        step_at_random(game, chance, now=1000 * game.version)
        note()
    for change in (lambda: game.offer_rematch("next", 0, 0), lambda: game.decline_rematch(0, 0)):
        change()
        note()
    for version, (views, seat_of) in enumerate(shown, 1):
        past = history.game_at_version(game, version, log)
        assert views_of(past.game) == views, version
        stayed = {n for who, n in seat_of.items() if game.header.seat_by_occupant.get(who) == n}
        assert past.unchanged_seats & set(game.header.seat_by_occupant.values()) == stayed


def test_an_earlier_version_has_your_hand_then_and_no_moves(api):
    ada, bo = api.position("R2 G1 / Y5 B0")
    before = ada.get()
    after = ada.play("R2 3")
    assert ada.get(version=2) == {**before, "legal_moves": []}
    assert ada.get(version=3) == after
    assert bo.get(version=3)["legal_moves"] == bo.get()["legal_moves"] != []
    assert ok(api.get(ada.path, version=2))["hand"] == []
    text = api.get(ada.path, ada.token, version=2, format="text").text
    assert "version 2 of 3" in text and "Your hand: R2  G1" in text and "curl" not in text


def test_before_you_sat_down_you_are_a_spectator(api):
    host, bo = api.create(players=3), Player(api)
    api.join(host.id, name="Cy").act("leave")
    seat = api.join(host.id, bo.token)
    assert [seat.get(version=v)["you"] for v in (1, 2, 3, 4)] == [None, None, None, 1]
    cy = seat.get(version=2)["seats"][1]
    assert (cy["name"], cy["player"]) == ("Cy", None)
    assert "key=" not in seat.game["stream_url"]


@pytest.mark.parametrize("query", [{"version": 2}, {"version": 0}, {"version": 1, "wait": "turn"}])
def test_a_version_must_exist_and_cannot_be_waited_on(api, query):
    problem = refused(api.get(api.create().path, **query), 422, "invalid_request")
    assert list(problem["errors"]) == ["version"]


def test_a_long_game_shows_its_middle(stack, api):
    path = f"/v1/games/{long_game(stack.redis, rounds=6)}"
    ended = [e for e in ok(api.get(f"{path}/events"))["events"] if e["type"] == "round_ended"]
    game = ok(api.get(path, version=ended[3]["version"]))
    assert (game["round"], game["rounds"]) == (5, ok(api.get(path))["rounds"][:4])


def board(text):
    return Board.from_columns(map(tile_of, stack) for stack in columns(text))


def test_the_picture_follows_the_last_move_and_shows_no_hand(api):
    ada, _ = api.position("G1S R2 / Y5", "R0", name="<script>")
    ada.play("G1S 3")
    ada.play("3 5")

    def drawn(token=None, **query):
        answer = api.get(f"{ada.path}/board.svg", token, **query)
        assert answer.headers["content-type"] == "image/svg+xml"
        assert "default-src 'none'" in answer.headers["content-security-policy"]
        assert ElementTree.fromstring(answer.text).tag.endswith("svg")
        return answer.text

    assert drawn(version=1) == board("").picture()
    assert drawn(version=3) == board("R0|||G1S").picture(last=[(3, 0)])
    swapped = board("R0|||||G1S").picture(last=[(5, 0)], swapped=[3, 5])
    assert drawn() == drawn(ada.token) == swapped
    refused(api.get(f"{ada.path}/board.svg", version=5), 422, "invalid_request")


def pixels(answer):
    assert answer.headers["content-type"] == "image/png"
    return pygame.image.load(io.BytesIO(answer.content))


def test_the_png_has_its_numbers_though_it_is_drawn_with_no_font(api):
    ada, _ = api.position("G1 / Y5", "R0|R1P|B2S|B3|G4|G5S")
    image = pixels(api.get(f"{ada.path}/board.png"))
    assert image.get_size() == (436, 402)

    def ink(x, y, color):
        box = [(across, down) for across in range(-7, 8) for down in range(-5, 10)]
        return frozenset(p for p in box if image.get_at((x + p[0], y + p[1])) == color)

    on_tiles = {ink(39 + 60 * column, 336, pygame.Color("#151a26")) for column in range(6)}
    under_columns = {ink(38 + 60 * column, 384, pygame.Color("#c3cadb")) for column in range(7)}
    assert (len(on_tiles), len(under_columns)) == (6, 7)
    assert all(on_tiles | under_columns)


def test_a_seat_can_have_its_own_hand_drawn_as_it_is_or_was(api):
    ada, bo = api.position("R2 G1 / Y5")
    path = f"{ada.path}/board.svg"
    ada.play("R2 0")
    assert "Hand: yellow 5." in api.get(path, bo.token, hand=True).text
    assert "Hand: red 2, green 1." in api.get(path, ada.token, hand=True, version=2).text
    assert "Hand" not in api.get(path, ada.token, hand=False).text
    png = f"{ada.path}/board.png"
    assert pixels(api.get(png, bo.token, hand=True)).get_at((200, 455)) == pygame.Color("#f6cd4c")
    assert api.get(png, bo.token, hand=True, format="text").text.endswith("Your hand: Y5\n")


@pytest.mark.parametrize("name", ["board.svg", "board.png"])
def test_a_picture_of_a_hand_is_for_nobody_else(api, name):
    ada, bo = api.position("R2 / Y5")
    path = f"{ada.path}/{name}"
    for token in (None, Player(api).token, api.create().token):
        refused(api.get(path, token, hand=True), 401, "unauthorized")
    hers = api.get(path, ada.token, hand=True)
    assert "private" in hers.headers["cache-control"]
    assert "Authorization" in hers.headers["vary"]

    def again(token, query):
        headers = {"If-None-Match": hers.headers["etag"], "Authorization": f"Bearer {token}"}
        return api.request("GET", path + query, headers=headers)

    assert again(ada.token, "?hand=true").status_code == 304
    for other in (again(bo.token, "?hand=true"), again(ada.token, "")):
        assert other.status_code == 200
        assert other.content != hers.content


def test_a_picture_is_sent_again_only_when_the_game_has_moved(api):
    ada, _ = api.position("R2 / Y5")
    path = f"{ada.path}/board.svg"
    known = {"If-None-Match": api.get(path).headers["etag"]}
    assert api.request("GET", path, headers=known).status_code == 304
    assert api.request("GET", f"{path}?version=1", headers=known).status_code == 200
    ada.play("R2 0")
    assert api.request("GET", path, headers=known).status_code == 200


def test_a_round_can_be_drawn_as_it_ended(api):
    ada, _ = api.position("R2 / Y5", "R0|R4|R5", rounds=2)
    path = f"{ada.path}/board.svg"
    refused(api.get(path, round=1), 422, "invalid_request")
    ada.play("R2 3")
    assert api.get(path).text == board("").picture()
    assert api.get(path, round=1).text == board("R0|R4|R5|R2").picture(last=[(3, 0)])
    assert "[R0 ][R4 ][R5 ][R2 ]" in api.get(path, round=1, format="text").text
