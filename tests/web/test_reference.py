"""The reference at /docs, used by someone who has nothing else."""

import json
import re
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect

from tests.support import positions
from tests.support.api import APP_KEY, Api
from tests.support.ladder import Player

SPEC = yaml.safe_load((Path(__file__).parents[2] / "openapi.yaml").read_text())
OPERATIONS = {
    operation["operationId"]: (method, path)
    for path, item in SPEC["paths"].items()
    for method, operation in item.items()
}
pytestmark = pytest.mark.slow  # Swagger UI takes seconds to draw so large a spec

MOVES = {"Place": "moves.place", "Swap": "moves.swap", "Exchange": "moves.exchange"}


class Reference:
    def __init__(self, page):
        self.page, self.bar = page, page.locator(".memory")

    def open(self, name):
        method, path = OPERATIONS[name]
        block = self.page.locator(f".opblock-{method}:has([data-path='{path}'])")
        if "is-open" not in block.get_attribute("class"):
            block.locator(".opblock-summary-control").click()
        expect(block.locator(".parameters").first).to_be_visible()
        return block

    def field(self, name, parameter):
        return self.open(name).locator(f"[data-param-name='{parameter}'] :is(input, select)")

    def press(self, name, body=None):
        """Presses Execute, and returns the response as soon as it begins."""
        block = self.open(name)
        if body is not None:
            block.locator("textarea").fill(json.dumps(body))
        method, path = OPERATIONS[name]
        address = re.compile(re.sub(r"\{\w+}", "[^/?]+", path) + r"(\?|$)")

        def is_executed(response):
            request = response.request
            from_swagger_ui = "accept" in request.headers  # the page's own reads name no type
            same_route = request.method == method.upper() and address.search(request.url)
            return from_swagger_ui and bool(same_route)

        with self.page.expect_response(is_executed) as sent:
            block.locator(".execute").click()
        assert not re.search(r"q[sp]_|key=", sent.value.url)
        return sent.value

    def execute(self, name, body=None):
        """Executes an operation that must succeed, and returns its JSON if it has any."""
        response, block = self.press(name, body), self.open(name)
        assert response.ok, f"{name}: {response.text()}"
        kind = response.headers.get("content-type", "")
        if name == "games.stream":
            block.get_by_role("button", name="Stop").click()
        expect(block.locator(".execute")).to_be_enabled()
        expect(shown_status(block)).to_have_text(str(response.status))
        return response.json() if kind.startswith("application/json") else None

    def next_move(self):
        """Waits for the bar to name a move. Returns None if the game is over."""
        expect(self.bar).to_contain_text(re.compile("Next: (Place|Swap|Exchange)|is over"))
        named = re.search(r"Next: (\w+)", self.bar.inner_text())
        return named and MOVES[named[1]]

    def move(self):
        return self.execute(self.next_move())

    def reload(self):
        self.page.reload()


def shown_status(block):
    return block.locator(".live-responses-table tbody .response-col_status")


@pytest.fixture
def reference(visit):
    return Reference(visit("/docs"))


def visit_with_spec(visit, change, anchor=""):
    def changed(route):
        spec = route.fetch().json()
        change(spec)
        route.fulfill(json=spec)

    page = visit("/healthz")
    page.route("**/openapi.json", changed)
    page.goto(page.url.replace("/healthz", f"/docs{anchor}"))
    return page


# The states in which operations can succeed. Each is reached through the page.


def fresh(reference):
    expect(reference.bar).to_contain_text("nothing yet")


def playing(reference):
    reference.execute("games.create")
    reference.next_move()


def waiting(reference):
    reference.execute("games.create", {"players": 2})


def finished(reference):
    playing(reference)
    reference.execute("games.leave")


def registered(reference):
    reference.execute("players.register")


def in_position(reference, hands, board=""):
    setup = positions.setup(hands, board)
    reference.execute("games.create", {"bots": ["random"], "first_seat": 0, "setup": setup})


def owing_a_swap(reference):
    in_position(reference, "G1S / Y5")
    reference.execute("moves.place")


def owing_an_exchange(reference):
    in_position(reference, "R0 / Y5", positions.NO_RED)


def invited(reference):
    name = reference.execute("players.register")["player"]["name"]
    api = Api(reference.page.url.partition("/docs")[0])
    api.create(Player(api).token, invite=[name])
    reference.execute("me.invitations")


def organising(reference):
    registered(reference)
    reference.execute("tournaments.create")
    reference.execute("tournaments.enter")


def with_a_webhook(reference):
    waiting(reference)  # it never begins, so nothing is sent to the example's URL
    reference.execute("games.set_webhook")


def registered_with_a_webhook(reference):
    registered(reference)
    reference.execute("me.set_webhook")


def with_the_app_key(reference):
    registered(reference)
    expect(reference.open("app.sign_in").locator(".obstacle")).to_contain_text("QUATRO_APP_KEY")
    page = reference.page
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(APP_KEY)
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()


# Name an operation here if `state_for` guesses wrongly.
STATES = {
    "app.sign_in": with_the_app_key,
    "games.join": waiting,
    "games.add_bot": waiting,
    "games.set_webhook": waiting,
    "games.webhook": with_a_webhook,
    "me.webhook": registered_with_a_webhook,
    "games.decline": invited,
    "games.replay": finished,
    "games.review": finished,
    "games.decline_rematch": finished,
    "games.rematch": finished,
    "moves.swap": owing_a_swap,
    "moves.exchange": owing_an_exchange,
}


def state_for(name):
    method, path = OPERATIONS[name]
    if name in STATES:
        return STATES[name]
    if path.startswith("/v1/games/{id}"):
        return playing
    if path.startswith("/v1/tournaments/{id}"):
        return organising
    security = SPEC["paths"][path][method].get("security")
    return registered if security and {} not in security else fresh


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_operation_succeeds_as_prefilled(visit, own, name):
    # On the shared servers, a seek could be paired with another test's.
    origin = own().api.url if name == "matchmaking.seek" else None
    reference = Reference(visit("/docs", origin=origin))
    state_for(name)(reference)
    expect(reference.open(name).locator(".obstacle")).to_have_count(0)
    reference.execute(name)


@pytest.mark.timeout(900)  # the deal decides how many moves there are
def test_a_whole_game_and_its_rematch_from_the_page_alone(reference):
    reference.bar.get_by_role("button", name="Next: Create a game").click()
    expect(reference.page.locator(".opblock.is-open")).to_be_in_viewport()
    first = reference.execute("games.create")["game"]["id"]
    while name := reference.next_move():
        reference.execute(name)
    assert reference.execute("games.replay")["result"]["reason"] in ("line", "draw")

    second = reference.execute("games.rematch")["game"]["id"]
    assert reference.move()["id"] == second != first
    assert reference.execute("games.replay")["id"] == first


def test_a_reload_keeps_the_seat_and_the_player_until_they_are_forgotten(reference):
    game = reference.execute("games.create")["game"]
    name = reference.execute("players.register")["player"]["name"]
    reference.reload()
    assert reference.move()["id"] == game["id"]
    assert reference.execute("me.get")["name"] == name

    reference.bar.get_by_role("button", name="Forget").click()
    expect(reference.field("moves.place", "id")).to_have_value("")
    reference.reload()
    fresh(reference)
    stored = reference.page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert not re.search("q[sp]_", stored)
    assert reference.press("me.get").status == 401


def test_a_second_registration_a_new_token_and_a_seek_carry_over(visit, own):
    reference = Reference(visit("/docs", origin=own().api.url))
    first = reference.execute("players.register")["player"]["name"]
    second = reference.execute("players.register")["player"]["name"]
    assert first != second
    game = reference.execute("matchmaking.seek", {"bot_after": 0})["game"]
    reference.execute("me.rotate_token")
    assert reference.move()["id"] == game["id"]
    assert reference.execute("players.get")["name"] == second


def test_one_person_plays_both_seats_and_names_stay_text(reference):
    name = "<img src=x onerror=alert(1)>"
    reference.execute("games.create", {"name": name, "first_seat": 0})
    reference.execute("games.join")
    expect(reference.bar).to_contain_text("your move, in seat 0")
    while reference.move()["turn"] == 0:
        pass
    expect(reference.bar).to_contain_text("your move, in seat 1")
    reference.execute("games.leave")
    expect(reference.bar).to_contain_text(f"won by {name}")
    assert reference.execute("games.rematch")["game"]["status"] == "waiting"
    assert reference.execute("games.rematch")["game"]["status"] == "playing"


def test_a_seating_in_text_carries_over(reference):
    reference.field("games.create", "format").select_option("text")
    reference.execute("games.create")
    assert reference.move()["you"] == 0


def test_what_was_typed_stays_and_reset_gives_a_legal_move(reference):
    in_position(reference, "G1 / Y5")
    block = reference.open("moves.place")
    block.locator("textarea").fill("{}")
    reference.execute("games.get")
    expect(block.locator("textarea")).to_have_value("{}")
    block.get_by_role("button", name="Reset").click()
    expect(block.locator("textarea")).to_have_value(re.compile("G1"))


def test_an_operation_says_what_it_still_needs(reference):
    expect(reference.open("moves.swap")).to_contain_text("There is no game yet")
    expect(reference.open("me.get")).to_contain_text("This needs a player")
    in_position(reference, "G1 / Y5")
    expect(reference.open("moves.swap")).to_contain_text("you owe now is “Place a tile”")
    expect(reference.open("games.join")).to_contain_text("This needs a free seat")
    expect(reference.open("games.replay")).to_contain_text("This needs a finished game")


def test_a_token_given_to_authorize_survives_a_reload(reference, api):
    player, page = Player(api), reference.page
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(player.token)
    page.locator(".modal-ux .authorize").click()
    expect(reference.bar).to_contain_text(player.name)
    reference.reload()
    expect(page.locator(".auth-wrapper .authorize.locked")).to_be_visible()
    assert reference.execute("games.create")["token"] is None
    expect(page.locator(".auth-wrapper .authorize.unlocked")).to_be_visible()
    assert reference.execute("me.get")["name"] == player.name


def test_the_stream_shows_its_messages_and_ends_with_the_game(reference):
    playing(reference)
    reference.press("games.stream")
    block = reference.open("games.stream")
    expect(block.locator(".messages")).to_contain_text("round_started")
    version = reference.move()["version"]
    expect(block.locator(".messages")).to_contain_text(f"id: {version}")
    reference.execute("games.leave")
    expect(shown_status(block)).to_have_text("200")
    expect(block.locator(".live-responses-table")).to_contain_text("forfeit")
    expect(block.locator(".loading")).to_have_count(0)


def test_a_wait_says_so_and_can_be_stopped(reference):
    waiting(reference)
    reference.field("games.get", "wait").select_option("turn")
    block = reference.open("games.get")
    block.locator(".execute").click()
    expect(block.locator(".open-call")).to_contain_text("Waiting for")
    block.get_by_role("button", name="Stop").click()
    expect(block).to_contain_text("You stopped waiting")
    expect(block.locator(".execute")).to_be_enabled()


def test_an_optional_parameter_is_empty_even_if_it_has_an_example(visit):
    def add_examples(spec):
        own = spec["paths"]["/v1/games"]["get"]["parameters"]
        for parameter in (*own, *spec["components"]["parameters"].values()):
            parameter.pop("examples", None)
            parameter["example"] = "junk"

    reference = Reference(visit_with_spec(visit, add_examples))
    assert reference.press("games.list").url.endswith("/v1/games")


@pytest.mark.parametrize("name", ["games.picture", "games.png"])
def test_a_picture_is_shown(reference, name):
    playing(reference)
    reference.execute(name)
    expect(reference.page.locator(".live-responses-table img")).to_have_js_property(
        "naturalWidth", 436
    )


def test_a_problems_type_leads_to_its_entry(visit):
    def add_problems(spec):
        params = {"tile": "The <b>tile</b>."}
        spec["x-problems"] = {
            code: {"status": 409, "title": f"Title of {code}", "params": params}
            for code in ("game_full", "no_match")
        }

    page = visit_with_spec(visit, add_problems, "#problem-no_match")
    entry = page.locator("tr:target")
    expect(entry).to_be_in_viewport()
    expect(entry).to_contain_text("409Title of no_matchtile The <b>tile</b>.")
    expect(page.locator(".problems tbody tr")).to_have_count(2)
    assert page.url.endswith("/docs#problem-no_match")


@pytest.mark.slow
def test_the_problems_fit_a_phone_and_show_code_as_code(visit):
    problems = visit("/docs", viewport={"width": 320, "height": 568}).locator(".problems")
    expect(problems.locator("code", has_text="no_more_offers")).to_be_visible()
    assert "`" not in problems.inner_text()
    assert problems.evaluate("box => box.scrollWidth - box.clientWidth") == 0


def test_a_spec_without_problems_has_no_such_section(visit):
    page = visit_with_spec(visit, lambda spec: spec.pop("x-problems", None))
    expect(page.locator(".opblock")).to_have_count(len(OPERATIONS) + len(SPEC["webhooks"]))
    expect(page.locator(".problems")).to_have_count(0)


def test_a_move_can_be_tried_in_the_reference(visit, stack, api):
    ada, _ = api.position("R2 / Y5")
    page = visit("/docs")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(ada.token)
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    place = page.locator(".opblock", has_text="/moves/place")
    place.locator(".opblock-summary-control").click()
    place.get_by_placeholder("id", exact=True).fill(ada.id)
    place.get_by_role("button", name="Execute").click()
    expect(place.locator(".live-responses-table tbody .response-col_status")).to_have_text("200")
    assert ada.get()["version"] == 3
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert all(url.startswith(stack.url) for url in loaded)
