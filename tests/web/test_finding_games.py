"""Your games and the lobby, in the browser client."""

import pytest
from playwright.sync_api import expect

from tests.support.api import Seat, ok
from tests.support.ladder import Player
from tests.support.page import (
    Held,
    button,
    card,
    id_on,
    link,
    notice,
    panel,
    rows,
    saved,
    says,
    status,
)
from tests.support.servers import eventually

pytestmark = pytest.mark.slow


def look_again(page):
    """As coming back to the tab does, which saves a test the wait."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def holding(*seats):
    return saved(
        {
            f"seat:{seat.token}": {
                "game": seat.id,
                "token": seat.token,
                "seat": seat.number,
                "at": at,
            }
            for at, seat in enumerate(seats)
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

    def damage(route):
        answer, entries = route.fetch().json(), route.request.post_data_json["games"]
        problem = {"status": 500, "code": "internal_error", "detail": "It failed", "params": {}}
        for item in answer["items"]:
            if entries[item["index"]]["id"] == bad.id:
                item.update(game=None, problem=problem)
        route.fulfill(json=answer)

    page.route(lambda url: "/batch" in url and "wait=" not in url, damage)
    page.goto(page.url.removesuffix("healthz"))
    expect(rows(page, "Your games")).to_have_count(2)
    says(panel(page, "Your games"), "It could not be read just now")
    says(panel(page, "Your games"), "Waiting for players")
    expect(page.locator("#trouble")).to_be_empty()
    page.unroute_all(behavior="ignoreErrors")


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


@pytest.mark.parametrize("is_registered", [False, True])
def test_a_person_who_waits_comes_before_any_number_of_newer_games(visit, api, is_registered):
    ada = Player(api) if is_registered else None
    token = ada and ada.token
    waiting = api.create(token, first_seat=0)
    api.join(waiting.id, name="Bo")
    against_bot = api.create(token, bots=["random"], first_seat=0)
    newer = [api.create(token, bots=["random"], first_seat=0) for _ in range(8)]
    for seat in newer:
        ok(seat.act("leave"))
    newer += [api.create(token) for _ in range(8)]
    page = visit(player=ada, script=None if ada else holding(waiting, against_bot, *newer))
    says(rows(page, "Your games").nth(0), "Against BoYour turn")
    says(rows(page, "Your games").nth(1), "Against Random botYour turn")


def test_a_game_that_comes_to_wait_for_me_does_not_hide_behind_more(visit, api):
    bo, ada = api.position("R2 / Y5", name="Bo")
    page = visit(script=holding(ada, *(api.create() for _ in range(8))))
    expect(rows(page, "Your games")).to_have_count(8)
    expect(panel(page, "Your games")).not_to_contain_text("Bo")
    bo.play("R2 0")
    look_again(page)
    says(rows(page, "Your games").last, "Against BoYour turn")


def test_a_game_on_a_shared_device_takes_one_row(visit, api):
    host = api.create(name="Mum", players=3, first_seat=1)
    seats = [host, api.join(host.id, name="Kid"), api.join(host.id, name="Dad")]
    page = visit(script=holding(*seats))
    row = rows(page, "Your games")
    says(row, "Mum, Kid and DadIt is Kid’s turn · on this device")
    expect(link(row, "Play")).to_have_attribute("href", f"#/game/{host.id}?seat=1")
    for seat in seats[1:]:
        ok(seat.act("leave"))
    look_again(page)
    says(row, "Won by Mum")
    expect(row).to_have_count(1)


@pytest.mark.parametrize("is_registered", [False, True])
def test_an_offer_of_a_rematch_shows_at_home_while_it_stands(visit, api, is_registered):
    ada = Player(api) if is_registered else None
    mine = api.create(ada and ada.token)
    theirs = api.join(mine.id)
    ok(theirs.act("leave"))
    page = visit("/", seat=mine, player=ada)
    row = rows(page, "Your games")
    link(row, "Replay").wait_for()
    for is_taken_back in (True, False):
        ok(theirs.act("rematch"), 201)
        look_again(page)
        says(row, "Guest wants a rematch" if ada else "Guest 2 wants a rematch")
        if is_taken_back:
            ok(api.request("DELETE", f"{theirs.path}/rematch", theirs.token))
            look_again(page)
            link(row, "Replay").wait_for()
    link(row, "Answer").click()
    button(page, "Accept").click()
    expect(page.locator(".hand button")).to_have_count(3)


def test_the_lobby_offers_a_game_only_while_its_host_is_there(visit, own):
    api = own(worker=False, seek_seconds=2).api
    host = api.create(name="Bo", public=True)
    hosts_page = visit(seat=host, origin=api.url)
    says(status(hosts_page), "Waiting for players")
    page = visit(origin=api.url)
    link(rows(page, "Lobby"), "Join").wait_for()
    hosts_page.close()
    says(rows(page, "Lobby"), "Gone")
    visit(seat=host, origin=api.url)
    link(rows(page, "Lobby"), "Join").wait_for()


def test_whoever_loses_the_race_for_the_last_seat_is_told(visit, api):
    host = api.create()
    page = visit(f"/#/game/{host.id}")
    joining = Held(page, "**/seats")
    button(page, "Join").click()
    joining.wait()
    api.join(host.id)
    expect(button(page, "Join")).to_have_count(0)
    joining.release()
    says(notice(page), "Someone took the last seat just before you, so you are watching.")


def test_a_guest_on_another_screen_stays_in_the_lobby_and_is_called_to_the_start(visit, own):
    api = own(worker=False, seek_seconds=2).api
    host = api.create(public=True)

    def listed():
        return [game["id"] for game in ok(api.get("/v1/games", attended="true"))["items"]]

    eventually(lambda: listed() == [])
    page = visit("/#/leaderboard", seat=host, origin=api.url)
    eventually(lambda: listed() == [host.id])
    api.join(host.id, name="Bo")
    says(card(page), "Your game against Bo has started, and it has a clock.")
    link(page, "Go to the game").click()
    assert id_on(page) == host.id
    expect(card(page)).to_be_empty()


def test_a_guest_who_offered_a_rematch_is_told_on_another_screen_that_it_began(visit, api):
    bo, ada = api.start(name="Bo")
    ok(bo.act("leave"))
    page = visit(seat=ada)
    button(page, "Rematch").click()
    says(status(page), "Waiting for the rematch")
    link(page, "Players").click()
    ok(bo.act("rematch"), 201)
    says(card(page), "Your game against Bo has started.")


@pytest.mark.parametrize("is_registered", [False, True])
def test_an_offer_in_an_older_game_is_seen_everywhere_and_no_game_is_polled(
    visit, api, is_registered
):
    ada = Player(api) if is_registered else None
    mine = [api.create(ada and ada.token) for _ in range(5)]
    theirs = [api.join(seat.id, name="Bo") for seat in mine]
    for seat in theirs:
        ok(seat.act("leave"))
    page = visit("/healthz", player=ada, script=None if ada else holding(*mine))
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(page.url.removesuffix("healthz"))
    expect(link(rows(page, "Your games"), "Replay")).to_have_count(5)
    offer = Seat(api, ok(theirs[0].act("rematch"), 201))
    says(panel(page, "Your games"), "Bo wants a rematch")
    link(page, "Leaderboard").click()
    page.reload()
    says(card(page), "Bo wants a rematch.")
    ok(offer.act("leave"))
    expect(card(page)).to_be_empty()
    assert [url for url in asked if "/v1/games/" in url] == []


def test_a_seat_that_the_service_does_not_know_is_forgotten_on_any_screen(visit, api):
    kept, left = api.create(), api.join(api.create(players=3).id)
    ok(left.act("leave"))
    page = visit("/#/leaderboard", script=holding(kept, left))
    eventually(lambda: left.token not in page.evaluate("JSON.stringify(localStorage)"))
    assert kept.token in page.evaluate("JSON.stringify(localStorage)")
