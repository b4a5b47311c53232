"""Every screen, on a desk and on a phone, in both languages, passes axe and fits its width.

Nothing may stand in the way of its menu. With QUATRO_SCREENSHOTS set to a folder, a picture
of each is saved there.
"""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.support.api import ok, play_out
from tests.support.ladder import Player
from tests.support.page import choose, column, drop, tile
from tests.support.positions import NEARLY_DRAWN, NO_RED, setup
from tests.support.tournaments import Cup

pytestmark = pytest.mark.slow

SIZES = {"desk": {"width": 1200, "height": 800}, "phone": {"width": 360, "height": 640}}
MIDDLE = "Y1 B1|G2 G3P R3S|B3 Y3|R4 R5M B5 G5S|G4M Y4S|B2S|Y0S G0M"
AXE = """async () => (await axe.run()).violations.map(
    ({ id, nodes }) => [id, nodes.map((node) => node.html.slice(0, 150))]
)"""
# A dialog is meant to cover everything.
COVERED_MENU = """() => [...document.querySelectorAll("body:not(:has(:modal)) nav :is(a, button)")]
    .filter((control) => {
        const { x, y, width, height } = control.getBoundingClientRect();
        const top = width && document.elementFromPoint(x + width / 2, y + height / 2);
        return top && !control.contains(top);
    })
    .map((control) => `${control.textContent} is covered`)
"""


@pytest.fixture(params=["desk-en", "desk-fr", "phone-en", "phone-fr"])
def tour(request, visit, own, web_tools):
    return Tour(request.param, visit, own(), web_tools / "node_modules/axe-core/axe.min.js")


class Tour:
    def __init__(self, name, visit, stack, axe):
        self.name, self._visit, self.api, self._axe = name, visit, stack.api, axe.read_text()
        self.faults = {}

    def visit(self, path=None, **options):
        size, locale = self.name.split("-")
        return self._visit(
            path, origin=self.api.url, locale=locale, viewport=SIZES[size], **options
        )

    def check(self, page, screen, once_there):
        expect(page.locator(once_there).first).to_be_visible()
        page.evaluate(f"() => {{ if (!window.axe) {{ {self._axe}\n }} }}")
        faults = page.evaluate(AXE) + page.evaluate(COVERED_MENU)
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append("It is too wide")
        faults += re.findall(r".*(?:undefined|\bnull\b|NaN|[{}]).*", page.inner_text("body"))
        if faults:
            self.faults[screen] = faults
        if folder := os.environ.get("QUATRO_SCREENSHOTS"):
            os.makedirs(folder, exist_ok=True)
            is_table = page.locator(".table:not([data-status=waiting])").count() > 0
            page.screenshot(path=f"{folder}/{screen}-{self.name}.png", full_page=not is_table)

    def check_menu(self, page, screen):
        if (menu := page.locator(".menu")).is_visible():
            menu.click()
            self.check(page, screen, ".pages")
            menu.click()


def test_a_guests_screens(tour):
    api, check = tour.api, tour.check
    host = api.create(name="Bo", public=True, players=3, rounds=3, turn_seconds=60)
    position = setup("R2M G1S B4P / Y5 / G1 / B0", MIDDLE)
    bots = ["casual", "careful", "random"]
    ada = api.create(name="Ada", bots=bots, setup=position, rounds=3, turn_seconds=300)

    page = tour.visit("/", seat=ada)
    check(page, "home", ".rows a")
    tour.check_menu(page, "menu")
    for summary in page.locator("summary").all():
        summary.click()
    page.locator("select:has([value=target])").select_option("target")
    page.locator("select:has([value=friends])").select_option("friends")
    check(page, "home-unfolded", ".legend")
    page.goto(f"{api.url}/#/game/{host.id}")
    check(page, "join", "form")
    page.locator("form button").click()
    check(page, "waiting", ".copyable")
    page.goto(f"{api.url}/#/game/{ada.id}")
    choose(page, "R2M")
    check(page, "playing", ".column.legal")
    page.locator(".tray > button").first.click()
    check(page, "hint", ".column.hinted")
    page.locator(".tray > button").last.click()
    check(page, "rules", "dialog")
    page.goto(f"{api.url}/#/game/nosuchgame")
    check(page, "not-found", "main .button")
    check(tour.visit(f"/#/game/{ada.id}"), "watching", ".tray")

    page = tour.visit(seat=api.create(name="Marie-Charlotte", first_seat=0))
    page.locator("summary").click()
    page.locator("details form button").click()
    check(page, "shared-device", ".tray .primary:enabled")
    page.close()

    ada, _ = api.position("R0 / Y5", NO_RED, "B0", name="Ada")
    page = tour.visit(seat=ada)
    choose(page, "R0")
    tile(page, "B0").wait_for()
    drop(page, "B0", 6)
    check(page, "refusal", "#notice:not(:empty)")
    page.reload()
    choose(page, "B0")
    page.context.set_offline(True)
    column(page, 1).click()
    check(page, "offline", "#trouble button")
    page.close()

    terms = {"target_score": 50, "scoring": "tiles"}
    ada, _ = api.position("R2 / Y5 G1S", "R0 G2|R4 B3|R5", name="Ada", seed="tour", **terms)
    page = tour.visit(seat=ada)
    drop(page, "R2", 3)
    check(page, "round-end", ".summary")

    ada, bo = api.position("Y5 / R0", NEARLY_DRAWN, name="Ada")
    page = tour.visit(seat=ada)
    choose(page, "Y5")
    column(page, 6).click()
    page.locator(".ending").wait_for()
    ok(bo.act("rematch"), 201)
    check(page, "draw", ".ending p:not(:empty)")

    seats = api.position("R2 G1 / Y5 / B0", "R0|R4|R5", rounds=2, name="Ada", seed="tour")
    seats[0].play("G1 6")
    play_out(seats)
    check(tour.visit(seat=seats[0]), "finished", ".ending a")
    page = tour.visit(f"/#/replay/{seats[0].id}?move=1")
    check(page, "replay", "[data-verdict]")
    assert tour.faults == {}


def test_a_players_screens(tour):
    api, check = tour.api, tour.check
    ada, bo, cy = (Player(api, name) for name in ("ada", "bo-with-a-rather-long-name", "cyd"))
    for winner, loser in [(ada, bo), (bo, ada), (ada, cy), (ada, bo)]:
        winner.beat(loser)
    check(tour.visit("/#/account"), "sign-in", "form")

    page = tour.visit("/#/account", player=ada)

    def go(path, screen, once_there):
        page.goto(f"{api.url}/#/{path}")
        check(page, screen, once_there)

    check(page, "account", ".copyable")
    go("", "home-signed-in", ".rows a")
    go("leaderboard", "leaderboard", "a:text-is('cyd')")
    go(f"player/ada?versus={bo.name}", "player", "[role=status] strong")
    go("players", "online", ".rows a")
    go("challenge/cyd", "challenge", "form")
    invitation = api.create(bo.token, invite=["ada"], turn_seconds=60)
    check(page, "challenged", "#card button")
    tour.check_menu(page, "challenged-menu")
    go(f"game/{invitation.id}", "invitation", ".below button")
    ok(invitation.act("leave"))
    check(page, "called-off", ".ending a")
    go(f"game/{ada.seek().id}", "seeking", ".below button")
    ada.cancel()

    for system in ("round_robin", "swiss"):
        cup = Cup(ada, "Friday cup", bots=["random", "casual"], system=system, games=1, public=True)
        for player in (bo, cy, Player(api)):
            ok(cup.enter(player))
        go(f"tournament/{cup.id}", f"{system}-open", ".rows a")
        ok(cup.start())
        check(page, f"{system}-playing", ".cross")
        ok(cup.withdraw(player.name))
        cup.play_out([bo, cy, player])
        page.reload()
        check(page, f"{system}-finished", ".cross")
    go("tournaments", "tournaments", ".rows a")
    assert tour.faults == {}
