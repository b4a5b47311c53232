"""The browser client when the service, the network or the browser is in the way."""

import pytest
from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.ladder import Player
from tests.support.page import (
    board_on,
    button,
    drop,
    fail,
    field,
    link,
    new_tab,
    notice,
    rows,
    says,
    status,
)
from tests.support.positions import columns
from tests.support.servers import eventually

pytestmark = pytest.mark.slow

# Counts this tab's long polls that are open.
COUNT_WAITS = """
    window.waits = 0;
    const send = fetch;
    window.fetch = (url, options) => {
        if (!url.includes("wait=")) return send(url, options);
        waits += 1;
        return send(url, options).finally(() => (waits -= 1));
    };
"""


def trouble(page):
    return page.locator("#trouble")


def test_a_reload_and_a_lost_connection_lose_nothing(visit, own):
    stack = own(worker=False, real=True)
    ada, bo = stack.api.position("R2 / Y5", draws="B0 B1 B3")
    page = visit(origin=stack.server.url, seat=ada)
    drop(page, "R2", 0)
    bo.get(wait="turn")
    bo.play("Y5 6")
    page.reload()
    expect(page.locator(".hand button")).to_have_count(3)
    stack.server.kill()
    drop(page, "B0", 3)
    says(trouble(page), "The connection is lost")
    stack.server.start()
    eventually(lambda: board_on(page) == columns("R2|||B0|||Y5"))
    expect(trouble(page)).to_be_empty()


@pytest.mark.slow
def test_a_game_that_a_failover_took_back_is_drawn_again(visit, own):
    stack = own(worker=False, real=True)
    ada, _ = stack.api.position("R2 / Y5")
    go_back = stack.redis.mark(f"*{ada.id}")
    page = visit(origin=stack.server.url, seat=ada)
    drop(page, "R2", 0)
    says(status(page), "Guest")
    stack.server.kill()
    go_back()
    stack.server.start()
    drop(page, "R2", 5)
    eventually(lambda: board_on(page) == columns("|||||R2"))


@pytest.mark.slow
def test_a_failing_service_leaves_the_first_page_as_it_is(visit, api):
    page = visit("/", seat=api.create(), locale="fr")
    field(page, "Votre nom").fill("Zoé")
    fail(page, "**/v1/**")
    says(trouble(page), "Le service a un problème.")
    button(page, "Commencer").click()
    says(page.locator(".refusal"), "Le service a un problème. Veuillez réessayer.")
    says(rows(page, "Vos parties"), "En attente de joueurs")
    page.unroute("**/v1/**")
    expect(trouble(page)).to_be_empty()
    button(page, "Commencer").click()
    says(page.locator(".seats"), "Zoé")


@pytest.mark.slow
def test_a_failing_service_leaves_the_game_to_be_played_on(visit, api):
    ada, bo = api.position("R2 / Y5", draws="B0 B1 B3")
    page = visit(seat=ada)
    fail(page, "**/moves", times=1)
    drop(page, "R2", 0)
    says(status(page), "is playing")
    fail(page, "**/v1/**")
    bo.play("Y5 6")
    says(trouble(page), "The service has a problem.")
    drop(page, "B0", 3)
    says(notice(page), "The service has a problem. Please try again.")
    assert board_on(page) == columns("R2||||||Y5")
    page.unroute("**/v1/**")
    drop(page, "B0", 3)
    eventually(lambda: board_on(page) == columns("R2|||B0|||Y5"))
    expect(trouble(page)).to_be_empty()


@pytest.mark.parametrize(
    ("path", "refusal"),
    [
        ("game/nothing", "Cette partie n’existe pas."),
        ("player/no-one", "Aucun joueur ne porte ce nom."),
        ("tournament/nothing", "Ce tournoi n’existe pas."),
    ],
)
def test_a_wrong_address_offers_a_way_on(visit, path, refusal):
    page = visit(f"/#/{path}", locale="fr")
    says(page.locator("h1"), refusal)
    link(page, "Aller à l’accueil").click()
    button(page, "Commencer").wait_for()


@pytest.mark.slow
def test_many_tabs_hold_two_connections_and_all_keep_up(visit, api):
    ada = Player(api)
    games = [(mine := api.create(ada.token), api.join(mine.id)) for _ in range(8)]
    first = visit(seat=games[0][0], player=ada, script=COUNT_WAITS)
    tabs = [first, *(new_tab(first, f"/#/game/{mine.id}") for mine, _ in games[1:])]

    def waits():
        return [tab.evaluate("waits") for tab in tabs]

    eventually(lambda: waits() == [0] * 7 + [2])  # for its game, and for the player's notices
    status(tabs[2]).click()
    eventually(lambda: waits() == [0, 0, 2, 0, 0, 0, 0, 0])
    tabs.pop(2).goto("about:blank")
    eventually(lambda: sum(waits()) == 2)
    for _, theirs in games:
        ok(theirs.act("leave"))
    for tab in tabs:
        says(status(tab), "You win")
    eventually(lambda: sum(waits()) == 2)  # the finished games wait for a rematch
