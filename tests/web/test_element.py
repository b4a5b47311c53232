"""`<quatro-game>` in someone else's page, which has hostile CSS and the strictest of policies."""

import os
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from pytest_quatro import sandbox
from quatro.games.jobs import CLOCK
from quatro_sdk import Quatro
from tests.support.api import ok
from tests.support.page import (
    PHONE,
    Held,
    board_on,
    button,
    choose,
    column,
    drop,
    play_to_the_end,
    says,
    status,
    tile,
)
from tests.support.positions import columns, setup
from tests.support.servers import ROOT, eventually, free_port
from tests.support.sites import static_site
from tests.support.stored import do_job_in, service_on, with_outages

pytestmark = pytest.mark.slow

GUIDE = (ROOT / "docs/guides/front-end.md").read_text()
SCRIPT, TAG = re.search(r"```html\n(.*?)```", GUIDE, re.S)[1].splitlines()
POLICY = (
    "default-src 'none'; style-src 'self'; script-src {url}; connect-src {url} {more}; "
    "require-trusted-types-for 'script'"
)
HOSTILE = """
    html { font-size: 40px; direction: rtl; }
    * { color: lime !important; font: italic 40px/3 serif !important; letter-spacing: 9px;
        text-transform: uppercase; text-align: right; white-space: pre; cursor: wait;
        --red: black; --cell: 1px; --rem: 1px; --grown: 300px; --height: 1px; }
    button, h2, ol, .tile, .board, .frame { display: none !important; }
"""
# Counts the page's requests that are open, and keeps what each batch listed and the element said.
SPY = """
    Object.assign(window, { underWay: 0, batches: [], heard: [] });
    Math.random = () => 0; // So a seeded game is the same each time.
    const send = fetch;
    window.fetch = (url, options) => {
        if (url.includes("/batch")) batches.push(JSON.parse(options.body).games);
        underWay += 1;
        return send(url, options).finally(() => (underWay -= 1));
    };
    for (const type of ["quatro-update", "quatro-finish", "quatro-error"]) {
        addEventListener(type, ({ detail }) => heard.push({ type, ...detail }));
    }
"""
LOOKS = """(frame) => [frame, ...frame.querySelectorAll("*")].map((part) => {
    const [{ width, height }, style] = [part.getBoundingClientRect(), getComputedStyle(part)];
    const names = ["color", "backgroundColor", "font", "letterSpacing", "direction", "cursor"];
    return [part.className, width, height, ...names.map((name) => style[name])];
})"""


def tag(seat, more=""):
    return f'<quatro-game game="{seat.id}" token="{seat.token}" {more}></quatro-game>'


@pytest.fixture
def embed(visit, stack, tmp_path):
    """Opens a page of another origin with this markup, after the guide's line for the script."""

    def open_page(markup, css=HOSTILE, url=None, also_allow="", **options):
        url, folder = url or stack.url, tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        (folder / "page.css").write_text("body { margin: 0; }" + css)
        (folder / "index.html").write_text(
            '<!doctype html><html lang="en"><meta charset="utf-8"><title>Theirs</title>'
            '<link rel="stylesheet" href="page.css">'
            f"{SCRIPT.replace('http://localhost:8000', url)}<main>{markup}</main>"
        )
        site = static_site(folder, POLICY.format(url=url, more=also_allow))
        return visit("/", origin=sites.enter_context(site), script=SPY, **options)

    with ExitStack() as sites:
        yield open_page


def heard(page, name):
    return [each for each in page.evaluate("heard") if each["type"] == f"quatro-{name}"]


def screenshot(page, name):
    if folder := os.environ.get("QUATRO_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/element-{name}.png")


def test_the_guides_two_lines_play_a_whole_game_and_leave_the_page_alone(embed, api, stack):
    ada = api.create(name="<img src=x>", bots=["careful"], seed="page", first_seat=0)
    page = embed(TAG.replace("ID", ada.id).replace("TOKEN", ada.token))
    logged = []
    page.on("console", lambda line: logged.append(line.text))
    says(status(page), "À vous")
    play_to_the_end(page)

    game = ada.get()
    assert board_on(page) == [[each["code"] for each in tiles] for tiles in game["board"]]
    assert [event for each in heard(page, "update") for event in each["events"]] == ada.events()
    assert [each["game"]["result"] for each in heard(page, "finish")] == [game["result"]]
    expect(page.locator(".seats bdi").first).to_have_text("<img src=x>")
    loaded = page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)")
    files = [each for each in loaded if each.startswith(stack.url) and "/v1/" not in each]
    assert files == [f"{stack.url}/sdk/quatro-game.js"]
    assert ada.token not in "".join(loaded + logged)
    state = """[document.title, location.hash, localStorage.length, sessionStorage.length,
        document.cookie, document.styleSheets.length, document.adoptedStyleSheets.length]"""
    assert page.evaluate(state) == ["Theirs", "", 0, 0, "", 1, 0]
    eventually(lambda: page.evaluate("underWay") == 0)


def test_a_whole_game_is_played_among_faults(embed):
    with sandbox("--faults", "0.3") as url, Quatro(url) as quatro:
        seating = quatro.games.create(bots=["careful"], seed="faults", first_seat=0)
        markup = f'<quatro-game game="{seating.game.id}" token="{seating.token}"></quatro-game>'
        page = embed(markup, url=url)
        says(status(page), "Your turn")
        play_to_the_end(page)
        game = quatro.games.get(seating.game.id)
    assert board_on(page) == [[each.code for each in tiles] for tiles in game.board]


def test_only_its_custom_properties_change_its_looks_and_axe_passes(embed, api, web_tools):
    ada, _ = api.position("R2M G1S B4P / Y5", "Y1 B1|G2 G3P R3S|B3 Y3|R4 R5M B5", name="Ada")
    light = re.search(r"```css\n(.*?)```", GUIDE, re.S)[1]
    pages = {"plain": "", "hostile": HOSTILE, "light": light}
    looks = {}
    for name, css in pages.items():
        page = embed("<h1 hidden>Theirs</h1>" + tag(ada), css)
        choose(page, "R2M")
        looks[name] = page.locator(".frame").evaluate(LOOKS)
        screenshot(page, name)
        page.evaluate((web_tools / "node_modules/axe-core/axe.min.js").read_text())
        run = "axe.run('quatro-game', { preload: false }).then(({ violations }) => violations)"
        assert page.evaluate(run) == []
    assert looks["plain"] == looks["hostile"]
    assert looks["light"][0][3:5] == ["rgb(27, 33, 48)", "rgb(255, 255, 255)"]


@pytest.mark.parametrize("size", [(300, 400), (420, 620), (900, 450)])
def test_it_fits_a_container_of_a_fixed_size(embed, api, size):
    ada, _ = api.position("R2 G1 B0 / Y5", "R0|R4|B5", turn_seconds=300)
    page = embed(tag(ada), f"main {{ width: {size[0]}px; height: {size[1]}px; }}")
    says(status(page), "Your turn")
    screenshot(page, "x".join(map(str, size)))
    for part in ("quatro-game", ".seats", ".clock", ".board", ".tray"):
        box = page.locator(part).bounding_box()
        assert box["x"] + box["width"] <= size[0] and box["y"] + box["height"] <= size[1], part
    assert page.locator(".board").bounding_box()["height"] >= 150
    assert page.locator(".frame").evaluate("frame => frame.scrollWidth - frame.clientWidth") == 0


def test_by_touch_with_a_refusal_explained_and_slots_filled(embed, api):
    ada = api.create(setup=setup("R2 / Y5", "R0|R4|R5||||G1"))
    slots = '><p slot="waiting">Ask a friend</p><p slot="ending">Again?</p'
    page = embed(tag(ada, slots), "", has_touch=True, **PHONE)
    expect(page.get_by_text("Ask a friend")).to_be_visible()
    api.join(ada.id)
    page.locator(".hand:not(.idle) button").tap()
    expect(page.get_by_text("Ask a friend")).to_be_hidden()
    expect(page.get_by_text("Again?")).to_be_hidden()
    column(page, 6).tap()
    says(page.locator(".notice"), "In column 6 it would touch green 1")
    screenshot(page, "phone")
    column(page, 3).tap()
    expect(page.get_by_text("Again?")).to_be_visible()


def test_it_takes_keys_only_with_the_focus_and_never_takes_the_focus(embed, api):
    ada, bo = api.position("R2 / Y5 G3", draws="B0 B1 B3")
    page = embed("<input>" + tag(bo), "")
    says(status(page), "is playing")
    page.locator("input").focus()
    ada.play("R2 0")
    says(status(page), "Your turn")
    expect(page.locator("input")).to_be_focused()
    choose(page, "Y5")
    page.locator("input").press("6")
    page.locator("input").blur()
    page.keyboard.press("5")
    expect(page.locator("input")).to_have_value("6")

    tile(page, "Y5").focus()
    page.keyboard.press("4")
    says(status(page), "is playing")
    assert board_on(page) == columns("R2||||Y5")
    # The tile that had the focus is gone, but the keys still work on the next turn.
    ada.play(ada.get()["legal_moves"][0])
    expect(page.locator(".hand button:focus")).to_have_count(1)


def test_eight_share_one_request_and_leave_nothing_behind(embed, api):
    games = [api.position("R2 / Y5") for _ in range(8)]
    markup = [tag(ada, f'lang="{"fr" if n % 2 else "en"}"') for n, (ada, _) in enumerate(games)]
    page = embed("".join(markup) + '<quatro-game game="nothing"></quatro-game>', "")
    tables = page.locator("quatro-game").all()[:8]
    expect(status(page)).to_have_text([re.compile("Your turn"), re.compile("À vous")] * 4)
    says(page.locator(".failure"), "There is no such game.")
    assert len(page.evaluate("batches")[0]) == 9
    for table, (_, bo) in zip(tables, games, strict=True):
        eventually(lambda: page.evaluate("underWay") == 1)
        drop(table, "R2", 0)
        bo.get(wait="turn")
        bo.play("Y5 6")
    expect(page.locator('.cells [data-code="Y5"]')).to_have_count(8)
    assert {len(each) for each in page.evaluate("batches")[1:]} == {8}

    devtools = page.context.new_cdp_session(page)

    def listeners(target):
        found = devtools.send("Runtime.evaluate", {"expression": target})["result"]["objectId"]
        listed = devtools.send("DOMDebugger.getEventListeners", {"objectId": found})["listeners"]
        return {each["type"] for each in listed} & {"online", "pagehide", "visibilitychange"}

    assert listeners("window") and listeners("document")
    page.evaluate("document.querySelector('main').replaceChildren()")
    eventually(lambda: page.evaluate("underWay") == 0)
    assert listeners("window") == listeners("document") == set()


def test_the_feed_follows_more_than_one_batch_holds_and_rests_a_game_that_fails(visit, api):
    ada, _ = api.position("R2 / Y5")
    page = visit("/#/account")
    problem = {"status": 500, "code": "internal_error", "detail": "It failed", "params": {}}
    answer = {"items": [{"index": 0, "game": None, "events": None, "problem": problem}]}
    page.route("**/batch?*", lambda route: route.fulfill(json=answer), times=1)
    follow = """async (id) => {
        const { connection } = await import("/js/api.js");
        const { signal } = new AbortController();
        window.connection = connection;
        window.versions = Array(230).fill(0);
        versions.forEach((_, index) => connection.feed.follow(
            { id, signal, onUpdate: ({ game }) => (versions[index] = game.version) }
        ));
    }"""
    page.evaluate(follow, ada.id)
    eventually(lambda: page.evaluate("versions") == [ada.get()["version"]] * 230)
    version = ada.play("R2 0")["version"]
    eventually(lambda: page.evaluate("versions") == [version] * 230)
    assert page.evaluate("connection.trouble") is None


def test_it_follows_its_attributes_and_properties(embed, api):
    (ada, bo), (cy, _) = api.position("R2 / Y5"), api.position("G1 / B0")
    page = embed(f'<quatro-game game="{ada.id}"></quatro-game>', "")
    element = page.locator("quatro-game")
    says(page.locator(".tray"), "you are watching")
    element.evaluate("(element, token) => element.setAttribute('token', token)", bo.token)
    expect(tile(page, "Y5")).to_be_visible()
    element.evaluate(
        "(element, to) => Object.assign(element, to)", {"game": cy.id, "token": cy.token}
    )
    expect(tile(page, "G1")).to_be_visible()
    assert cy.token not in page.content() and heard(page, "error") == []

    held = Held(page, "**/moves")
    drop(page, "G1", 2)
    held.wait()
    # Neither another language nor another place in the page loses the move that is on its way.
    element.evaluate("(element) => { element.lang = 'fr-CA'; document.body.append(element); }")
    expect(button(page, "Règles")).to_be_visible()
    held.release()
    says(page.locator(".caption"), "Vous posez le 1 vert")

    # A framework may set properties before the script has defined the element.
    early = """(settings) => {
        const unaware = document.implementation.createHTMLDocument();
        const element = Object.assign(unaware.createElement("quatro-game"), settings);
        document.querySelector("quatro-game").replaceWith(element);
    }"""
    page.evaluate(early, {"game": ada.id, "token": ada.token})
    expect(tile(page, "R2")).to_be_visible()


def test_a_move_outlasts_an_outage_and_the_later_deadline_that_follows_it(embed, api, stack):
    ada, _ = api.position("R2 / Y5", turn_seconds=300)
    page = embed(tag(ada), "")
    choose(page, "R2")
    problem = {"code": "unavailable", "detail": "Not now", "params": {}}
    refused = []

    def refuse(route):
        refused.append(route.request.headers["idempotency-key"])
        route.fulfill(status=503, json=problem)

    page.route("**/moves", refuse)
    column(page, 3).click()
    says(page.locator(".trouble"), "The service has a problem.")
    eventually(lambda: page.wait_for_timeout(20) or len(refused) > 5)
    later = service_on(stack.redis, seconds_later=310)
    outage = (later.clock.now() - 200_000, later.clock.now() - 100_000)
    assert do_job_in(with_outages(later, outage), CLOCK, ada.id)
    assert [each["type"] for each in ada.events()[-2:]] == ["turn_started"] * 2
    page.unroute("**/moves")
    says(status(page), "is playing")
    assert board_on(page) == columns("|||R2") and len(set(refused)) == 1
    expect(page.locator(".notices")).to_have_text("")


def test_each_mistake_is_named_in_its_place(embed, api):
    ada, other = api.create(), api.create()
    nowhere = f"http://127.0.0.1:{free_port()}"
    mistakes = {
        "": "The attribute `game` must have the id of a game",
        'game="nothing" lang="fr"': "Cette partie n’existe pas.",
        f'game="{ada.token}"': "A token was given as `game`",
        f'game="{ada.id}" token="{other.token}"': "does not accept this token",
        f'game="{ada.id}" token="undefined"': "does not accept this token",
        f'game="{ada.id}" token="Bearer {ada.token}"': "no `Bearer`",
        f'game="{ada.id}" url="ftp://127.0.0.1"': "URL must look like",
        f'game="{ada.id}" url="{api.url}/v1"': "has no Quatro API",
        f'game="{ada.id}" url="{nowhere}"': f"There is no answer from {nowhere}.",
    }
    markup = "".join(f"<quatro-game {each}></quatro-game>" for each in mistakes)
    page = embed(markup, "", also_allow=nowhere)
    for frame, cause in zip(page.locator(".frame").all(), mistakes.values(), strict=True):
        says(frame, cause)
        expect(frame).not_to_contain_text("qs_")
    screenshot(page, "mistakes")
    assert len(heard(page, "error")) == len(mistakes) - 1  # The last one goes on trying.
    page.locator("quatro-game").first.evaluate("(element, id) => (element.game = id)", ada.id)
    says(status(page), "Waiting for players (1 of 2)")
    ok(ada.act("leave"))
    says(status(page), "called off")
