"""The client at `/`, in Chromium."""

import re
import shutil
import sys

import pytest
from playwright.sync_api import expect

from tests.support.ladder import Player
from tests.support.positions import NO_RED, columns, setup
from tests.support.servers import ROOT, Process, answers, eventually, free_port

PHONE = {"viewport": {"width": 360, "height": 640}}
SPY = """
    window.seen = [];
    const animate = Element.prototype.animate;
    Element.prototype.animate = function (frames, options) {
        seen.push(options.id);
        return animate.call(this, frames, options);
    };
    addEventListener("transitionrun", ({ target, propertyName }) => {
        if (target.matches(".cells .tile")) seen.push(propertyName);
    });
"""
STEP = """() => {
    const status = document.querySelector(".status h1")?.textContent ?? "";
    const any = (query) => {
        const all = document.querySelectorAll(query);
        return all[Math.floor(Math.random() * all.length)];
    };
    if (/choose a tile/.test(status)) any(".hand button:not(.stuck)")?.click();
    else any(".column.legal:not(.picked)")?.click();
    return Boolean(document.querySelector('a[href^="#/replay"]'));
}"""


def status(page):
    return page.locator(".status h1")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def drop(page, code, column):
    expect(status(page)).to_contain_text(re.compile("choose a|choisissez"))
    page.locator(f'.hand button:has([data-code="{code}"])').click()
    page.locator(".play .column").nth(column).click()


def board_on(page):
    tiles = page.locator(".play .cells .tile").evaluate_all(
        """all => all.map(({ style, dataset }) => [
            +style.getPropertyValue("--row"), +style.getPropertyValue("--column"), dataset.code
        ])"""
    )
    return [[code for _, at, code in sorted(tiles) if at == column] for column in range(7)]


def play_to_the_end(*pages):
    eventually(lambda: all([page.evaluate(STEP) for page in pages]), 120)  # noqa: C419 - each steps


def test_two_browsers_play_by_invitation_and_then_a_rematch(visit):
    ada = visit()
    ada.get_by_label("Your name").fill("<img src=x>")
    ada.get_by_label("Against").select_option("friends")
    button(ada, "Start").click()
    bo = visit("/#" + ada.get_by_label("Invitation link").input_value().partition("#")[2], **PHONE)
    button(bo, "Join").click()
    expect(bo.locator(".seats bdi")).to_have_text(["<img src=x>", "Guest"])
    play_to_the_end(ada, bo)
    assert board_on(ada) == board_on(bo) != columns("")
    assert bo.evaluate("document.documentElement.scrollWidth") == 360
    assert bo.locator("main img").count() == 0
    button(ada, "Rematch").click()
    button(bo, "Accept the rematch").click()
    button(bo, "Resign").click()
    expect(status(ada)).to_have_text("You win by forfeit!")
    expect(button(ada, "Rematch")).to_be_focused()
    button(bo, "Rematch").click()
    button(bo, "Leave").click()
    button(bo, "Start").wait_for()
    button(ada, "Accept the rematch").click()
    expect(ada.get_by_role("status")).to_have_text("The rematch was called off.")


@pytest.mark.parametrize("size", [(320, 568), (390, 664), (667, 375), (844, 390), (1280, 720)])
def test_the_board_the_hand_and_the_clock_are_in_sight_together(visit, api, size):
    position = setup("R2 G1S B0 / Y5 / Y3 / Y1")
    ada = api.create(name="W" * 40, bots=["careful"] * 3, setup=position, turn_seconds=300)
    page = visit(seat=ada, locale="fr", viewport={"width": size[0], "height": size[1]})
    expect(page.locator(".seats bdi").last).to_have_text("Robot prudent 3")
    for part in (".seats", ".status", ".clock", ".play .board", ".hand"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_a_game_against_a_bot_from_another_origin(visit, stack, launch, tmp_path):
    site, port = shutil.copytree(ROOT / "service/quatro/web", tmp_path / "site"), free_port()
    index = site / "index.html"
    index.write_text(index.read_text().replace('content=""', f'content="{stack.url}"'))
    launch(Process, [sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", site, port])
    eventually(lambda: answers(f"http://127.0.0.1:{port}"))
    page = visit(origin=f"http://127.0.0.1:{port}")
    button(page, "Start").click()
    play_to_the_end(page)
    last_board, game_id = board_on(page), page.url.rpartition("/")[2]
    streamed = page.evaluate(
        "url => new Promise(ok => new EventSource(url).onmessage = m => ok(JSON.parse(m.data)))",
        f"{stack.url}/v1/games/{game_id}/stream",
    )
    assert last_board == [[tile["code"] for tile in stack] for stack in streamed["game"]["board"]]

    page.get_by_role("link", name="Replay").click()
    expect(page.locator(".held .tile")).to_have_count(6)
    button(page, "Next").click()
    expect(page.locator(".cells .tile")).to_have_count(1)
    page.get_by_role("slider").press("End")
    eventually(lambda: board_on(page) == last_board)


def test_each_action_tile_is_played_and_animated(visit, api):
    ada, bo = api.position("G1S R3P B1M / Y5 Y3 Y2", "G2 R4", "B0 B5 R0 Y1 G4 G3")
    page = visit(seat=ada, reduced_motion="no-preference")
    page.evaluate(SPY)
    drop(page, "R3P", 0)
    assert bo.get(wait="turn")["turn"] == 1
    bo.play("Y5 6")
    drop(page, "G1S", 3)
    expect(status(page)).to_have_text("Choose two columns to swap")
    page.evaluate("seen = seen.filter(name => name !== 'translate')")
    for column in (0, 6):
        page.locator(".column").nth(column).click()
    bo.get(wait="turn")
    bo.play("Y3 0")
    drop(page, "B1M", 3)
    expect(page.locator('[data-seat="1"] .back')).to_have_count(1)
    assert board_on(page) == columns("Y5 Y3|||G1S B1M|||R4 R3P")
    assert {"drop", "push", "translate", "minus-two"} <= set(page.evaluate("seen"))


def test_by_keyboard_alone_with_a_refusal_explained_and_no_motion(visit, api):
    ada, _ = api.position("R0 / Y5", NO_RED, "B0", turn_seconds=300)
    page = visit(seat=ada)
    page.evaluate(SPY)
    expect(button(page, "red 0")).to_be_focused()
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"[45]:\d\d"))
    page.keyboard.press("Enter")
    expect(button(page, "blue 0")).to_be_focused()
    page.keyboard.press("Enter")
    legal = [str(move["column"]) for move in ada.get()["legal_moves"]]
    expect(page.locator(".column.legal")).to_have_text(legal)
    page.keyboard.press("6")
    expect(page.get_by_role("alert")).to_contain_text("touch no tile of its colour")
    page.keyboard.press("ArrowRight")
    expect(button(page, "Playable. Column 1, from the bottom: blue 3")).to_be_focused()
    page.keyboard.press("Enter")
    eventually(lambda: board_on(page)[1] == ["B3", "B0"])
    assert page.evaluate("seen") == []


def test_a_reload_and_a_lost_connection_lose_nothing(visit, own):
    stack = own(worker=False)
    ada, bo = stack.api.position("R2 / Y5", draws="B0 B1 B3")
    page = visit(origin=stack.server.url, seat=ada)
    drop(page, "R2", 0)
    bo.get(wait="turn")
    bo.play("Y5 6")
    page.reload()
    expect(page.locator(".hand button")).to_have_count(3)
    stack.server.kill()
    drop(page, "B0", 3)
    expect(page.get_by_role("alert")).to_contain_text("connection is lost")
    stack.server.start()
    eventually(lambda: board_on(page) == columns("R2|||B0|||Y5"))
    expect(page.get_by_role("alert")).to_be_empty()


def test_a_game_that_a_failover_took_back_is_drawn_again(visit, own):
    stack = own(worker=False)
    ada, _ = stack.api.position("R2 / Y5")
    go_back = stack.redis.mark(f"*{ada.id}")
    page = visit(origin=stack.server.url, seat=ada)
    drop(page, "R2", 0)
    expect(status(page)).to_contain_text("Guest")
    stack.server.kill()
    go_back()
    stack.server.start()
    drop(page, "R2", 5)
    eventually(lambda: board_on(page) == columns("|||||R2"))


def test_in_french_the_winning_line_stays_in_sight_in_the_next_round(visit, api):
    ada, _ = api.position("R2 / Y5", "R0|R4|R5", rounds=2, name="Ada")
    page = visit(seat=ada, locale="fr-CA")
    drop(page, "R2", 3)
    expect(page.locator(".play .winning")).to_have_count(4)
    for _ in range(2):
        expect(page.locator(".last-round .winning")).to_have_count(4)
        expect(page.locator(".last-round")).to_contain_text("aligne une couleur")
        expect(page.locator(".score")).to_have_text(["1", "0"])
        page.reload()
    assert page.locator("html").get_attribute("lang") == "fr"


def test_french_has_every_english_text():
    en, fr = (
        set(re.findall(r"^  (\S+):", (ROOT / f"service/quatro/web/js/{name}.js").read_text(), re.M))
        for name in ("en", "fr")
    )
    assert len(en) > 80
    assert en <= fr


def test_the_lobby_watching_and_the_leaderboard(visit, own):
    stack = own(worker=False)
    host = stack.api.create(Player(stack.api, "ada-bot").token, public=True)
    player = visit(origin=stack.server.url)
    expect(player.locator("tbody bdi")).to_have_text(["careful", "expert", "random", "ada-bot"])
    button(player, "Join").click()
    expect(player.locator(".seats")).to_contain_text("✓ ada-bot")
    watcher = visit(origin=stack.server.url)
    watcher.get_by_role("link", name="Watch").click()
    expect(watcher.locator(".back")).to_have_count(6)
    assert watcher.locator(".tile").count() == 0
    host.act("leave")
    expect(status(watcher)).to_contain_text("wins by forfeit")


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


def test_the_guides_smallest_front_end_plays_a_game(visit, stack):
    code = re.search(r"```js\n(.*?)```", (ROOT / "docs/front-ends.md").read_text(), re.S)[1]
    page = visit("/healthz", origin=stack.servers[1].url)  # another port is another origin
    game_id = page.evaluate(
        f"async () => {{ {code.replace('http://localhost:8000', stack.url)} return game.id; }}"
    )
    game = page.request.get(f"{stack.url}/v1/games/{game_id}?wait=turn").json()
    assert game["result"]["reason"] in ("line", "draw")
