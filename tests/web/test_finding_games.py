"""Your games and the lobby, in the browser client."""

import pytest
from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.ladder import Player
from tests.support.page import button, fail, id_on, link, panel, rows, saved, says, status

pytestmark = pytest.mark.slow


def look_again(page):
    """As coming back to the tab does, which saves a test the wait."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def holding(*seats):
    return saved(
        {
            f"seat:{seat.token}": {"game": seat.id, "token": seat.token, "seat": 0, "at": 0}
            for seat in seats
        }
    )


def test_your_games_has_every_seat_that_the_browser_holds(visit, api):
    games = [api.start(first_seat=0) for _ in range(10)]
    page = visit(script=holding(*(mine for mine, _ in games)))
    expect(rows(page, "Your games")).to_have_count(8)
    button(panel(page, "Your games"), "More").click()
    expect(link(rows(page, "Your games"), "Play")).to_have_count(10)
    page.locator(f'[href*="{games[0][0].id}"]').click()
    says(status(page), "Your turn")


@pytest.mark.slow
def test_your_games_follows_turns_and_results_and_leads_to_the_replay(visit, api):
    bo, ada = api.position("R2 / Y5", name="Bo")
    page = visit("/", seat=ada)
    row = rows(page, "Your games")
    says(row, "Against BoIt is Bo’s turn")
    bo.play("R2 0")
    says(row, "Your turn")
    ok(bo.act("leave"))
    says(row, "You won")
    page.reload()
    link(row, "Replay").click()
    says(status(page), "Move 0 of 2")


def test_one_game_that_cannot_be_read_hides_no_other(visit, api):
    good, bad = api.create(), api.create()
    page = visit("/healthz", script=holding(good, bad))
    fail(page, f"**/v1/games/{bad.id}")
    page.goto(page.url.removesuffix("healthz"))
    expect(rows(page, "Your games")).to_have_count(2)
    says(panel(page, "Your games"), "It could not be read just now")
    says(panel(page, "Your games"), "Waiting for players")


def test_the_lobby_shows_terms_and_every_game_and_moves_no_row(visit, own):
    api = own(worker=False).api
    oldest = api.create(Player(api, "ada-bot").token, public=True, rounds=3, turn_seconds=15)
    hosts = [api.create(name=f"Host {number}", public=True) for number in range(9)]
    page = visit(origin=api.url)
    lobby, listed = panel(page, "Lobby"), rows(page, "Lobby")
    expect(listed).to_have_count(8)
    button(lobby, "More").click()
    says(listed.nth(9), "1 free seat · 3 rounds · 15 seconds a turn")

    def places():
        return listed.evaluate_all(
            "all => all.map((row) => [row.firstChild.textContent, row.offsetTop])"
        )

    before = places()
    api.join(hosts[-1].id)
    api.create(name="Newcomer", public=True)
    look_again(page)
    says(listed.nth(10), "Newcomer")
    says(listed.first, "Gone")
    assert places()[:10] == before
    button(lobby, "Refresh").click()
    says(listed.first, "Newcomer")

    link(listed.last, "Join").click()
    button(page, "Join").click()
    says(page.locator(".seats"), "ada-bot✓")
    watcher = visit(origin=api.url)
    button(watcher, "Games to watch").click()
    link(rows(watcher, "Lobby").filter(has_text="ada-bot"), "Watch").click()
    assert id_on(watcher) == oldest.id
