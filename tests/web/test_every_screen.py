"""Every screen, on a desk and on a phone, in both languages and themes, passes axe and fits.

Nothing may cover its menu, nor a game. With QUATRO_SCREENSHOTS set to a folder, a picture
of each is saved there.
"""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.support.api import ok, play_out
from tests.support.ladder import Player
from tests.support.page import NO_STORAGE, TABLE, choose, column, drop, tile
from tests.support.positions import NEARLY_DRAWN, NO_RED, setup
from tests.support.servers import eventually
from tests.support.stored import service_on, set_standing
from tests.support.tournaments import Cup

pytestmark = pytest.mark.slow

SIZES = {"desk": {"width": 1200, "height": 800}, "phone": {"width": 320, "height": 568}}
MIDDLE = "Y1 B1|G2 G3P R3S|B3 Y3|R4 R5M B5 G5S|G4M Y4S|B2S|Y0S G0M"
AXE = """async () => (await axe.run()).violations.map(
    ({ id, nodes }) => [id, nodes.map((node) => node.html.slice(0, 150))]
)"""
COVERED = """() => {
    const roots = [...new Set([document, TABLE])];
    const boxes = (query) => roots.flatMap((root) => [...root.querySelectorAll(query)]).map(
        (part) => [part.className || part.id || part.tagName, part.getBoundingClientRect()]
    );
    const parts = boxes(scrollY ? "nav" : "nav, .seats, .play");
    return boxes(".messages [role=alert]").flatMap(([message, a]) => parts
        .filter(([, b]) => a.left < b.right && b.left < a.right)
        .filter(([, b]) => a.top < b.bottom && b.top < a.bottom)
        .map(([part]) => `${message} covers ${part}`));
}""".replace("TABLE", TABLE)


@pytest.fixture(params=["desk-en-light", "desk-fr-dark", "phone-en-dark", "phone-fr-light"])
def tour(request, visit, own, web_tools):
    return Tour(request.param, visit, own(), web_tools / "node_modules/axe-core/axe.min.js")


class Tour:
    def __init__(self, name, visit, stack, axe):
        self.name, self._visit, self.api, self._axe = name, visit, stack.api, axe.read_text()
        self.redis = stack.redis
        self.faults = {}

    def visit(self, path=None, **options):
        size, locale, theme = self.name.split("-")
        return self._visit(
            path,
            origin=self.api.url,
            locale=locale,
            color_scheme=theme,
            viewport=SIZES[size],
            **options,
        )

    def check(self, page, screen, once_there):
        expect(page.locator(once_there).first).to_be_visible()
        page.evaluate(f"() => {{ if (!window.axe) {{ {self._axe}\n }} }}")
        faults = page.evaluate(AXE) + page.evaluate(COVERED)
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append("It is too wide")
        text = "\n".join(page.locator("body, .frame").all_inner_texts())
        faults += re.findall(r".*(?:undefined|\bnull\b|NaN|[{}]).*", text)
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

    page = tour.visit("/", script=NO_STORAGE)
    page.locator("form .primary").click()
    check(page, "no-storage", ".hand:not(.idle)")
    page.close()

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
    page.goto(f"{api.url}/#/")
    check(page, "home-rematch", ".rows .primary")

    seats = api.position("R2 G1 / Y5 / B0", "R0|R4|R5", rounds=2, name="Ada", seed="tour")
    seats[0].play("G1 6")
    play_out(seats)
    check(tour.visit(seat=seats[0]), "finished", ".ending a")
    page = tour.visit(f"/#/replay/{seats[0].id}?move=1")
    check(page, "replay", ".choices [data-verdict]")
    page.locator(".review-tools > button").click()
    check(page, "better-move", ".coming")

    ada, _ = api.position("R2 / Y5", "R0|R4|R5", name="Ada")
    page = tour.visit(seat=ada)
    drop(page, "R2", 3)
    check(page, "victory", ".victory")
    assert tour.faults == {}


def test_a_players_screens(tour):
    api, check = tour.api, tour.check
    ada, bo, cy = (Player(api, name) for name in ("ada", "bo-with-a-rather-long-name", "cyd"))
    for winner, loser in [(ada, bo), (bo, ada), (ada, cy), (ada, bo)]:
        winner.beat(loser)
    set_standing(service_on(tour.redis), "cyd", bot_games=10, wins=10, mu=40)
    check(tour.visit("/#/account"), "sign-in", "form")

    page = tour.visit("/#/account", player=ada)

    def go(path, screen, once_there):
        page.goto(f"{api.url}/#/{path}")
        check(page, screen, once_there)

    for index in range(2):
        page.locator("summary").nth(index).click()
    check(page, "account", ".copyable")
    go("", "home-signed-in", ".rows a")
    go("leaderboard", "leaderboard", "a[href$='/cyd']")
    go(f"player/ada?versus={bo.name}", "player", "[role=status] strong")
    go("player/cyd", "player-held", ".chart")
    go("players", "online", ".rows a")
    go("challenge/cyd", "challenge", "form")
    invitation = api.create(bo.token, invite=["ada"], turn_seconds=60)
    check(page, "challenged", "#card button")
    tour.check_menu(page, "challenged-menu")
    go(f"game/{invitation.id}", "invitation", ".under-board button")
    ok(invitation.act("leave"))
    check(page, "called-off", ".ending a")
    go(f"game/{ada.seek().id}", "seeking", ".under-board button")
    ada.cancel()
    slow = api.create(ada.token, first_seat=0, players=4, bots=["casual", "careful", "random"])
    invitation = api.create(bo.token, invite=["ada"], rounds=3, turn_seconds=60)
    go(f"game/{slow.id}", "challenged-at-play", "body:has(.hand) #card small")
    ok(invitation.act("leave"))
    ok(slow.act("leave"))
    check(page, "news", "body:has(.ending) #card .row > :only-child")
    page.locator("#card button").click()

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


def test_a_tournaments_news(tour):
    api, check = tour.api, tour.check
    names = ["ada", "bob", "cyd", "dan"]
    players = [Player(api, name) for name in names]
    resting = Cup(players[0], "Friday cup", invite=names[1:], games=1, pause_seconds=300)
    page = tour.visit("/", player=players[1])
    check(page, "tournament-invitation", "#card a")
    page.close()
    resting.begin(players)
    eventually(lambda: all(map(resting.seat_of, players)))
    for player in players:
        if seat := resting.seat_of(player):
            ok(seat.act("leave"))
    check(tour.visit(f"/#/tournament/{resting.id}"), "tournament-rest", "[role=timer]:not(:empty)")

    cup = Cup(players[0], "Friday cup", games=1)
    cup.begin(players)
    cup.resign_out(players, lambda two: "ada" if two == ["ada", "dan"] else two[1])
    check(tour.visit(f"/#/tournament/{cup.id}"), "tournament-tie-break", ".cross")
    assert tour.faults == {}
