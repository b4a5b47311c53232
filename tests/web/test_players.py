"""Accounts, rated games, the leaderboard and challenges, in the browser client."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.ladder import Player, make_moves
from tests.support.page import (
    Held,
    button,
    card,
    downloaded,
    field,
    id_on,
    link,
    notice,
    panel,
    rows,
    says,
    status,
    without_clipboard,
)
from tests.support.servers import eventually
from tests.support.stored import service_on, set_standing

pytestmark = pytest.mark.slow


def test_one_registers_with_the_code_and_signs_in_elsewhere(visit, own):
    api = own(worker=False, registration_code="owl").api
    page = visit("/#/account", origin=api.url)
    for name, code, refusal in [
        ("Zoé", "owl", "use only A to Z, a to z, 0 to 9"),
        ("z", "owl", "use 2 to 30 characters"),
        ("zoe", "cat", "That code is wrong."),
        ("expert", "owl", "Someone already has the name expert."),
    ]:
        field(page, "Name to register").fill(name)
        field(page, "Registration code").fill(code)
        button(page, "Register").click()
        says(page.locator(".refusal").first, refusal)
    field(page, "Name to register").fill("zoe")
    page.route("**/v1/players", lambda route: route.fetch(), times=1)  # the answer is lost
    button(page, "Register").click()
    eventually(lambda: page.wait_for_timeout(10) or api.get("/v1/players/zoe").is_success)
    page.reload()
    says(page.locator("h1"), "You are signed in as zoe")
    token = field(page, "Your token").input_value()

    other = visit("/#/account", origin=api.url)
    for typed, answer in [
        ("é", "That is not a token."),
        (token[:-1], "No one has this token."),
        (f' "Bearer {token}" ', "You are signed in as zoe"),
    ]:
        field(other, "Your token").fill(typed)
        button(other, "Sign in").click()
        says(other.locator("main"), answer)
    button(other, "Sign out").click()
    link(other, "Sign in").wait_for()
    assert token not in other.evaluate("JSON.stringify(localStorage)")
    ok(api.post("/v1/me/token", token=token))
    says(notice(page), "Your token no longer works")


@pytest.mark.parametrize("has_command", [True, False])
def test_copying_the_token_leaves_it_showing_only_if_it_must(visit, api, has_command):
    ada = Player(api)
    script = without_clipboard(has_command)
    page = visit("/#/account", player=ada, script=script, permissions=["clipboard-read"])
    button(page, "Copy the token").click()
    says(page.locator(".copyable"), "Copied." if has_command else "Press Ctrl+C")
    if has_command:
        assert page.evaluate("clipboard.readText()") == ada.token
    else:
        assert page.evaluate("String(getSelection())") == ada.token
        button(page, "Hide it").click()
    expect(field(page, "Your token")).to_have_attribute("type", "password")
    button(page, "Show it").wait_for()


def test_a_rated_game_puts_one_on_the_leaderboard_and_the_chart(visit, own):
    api = own().api
    ada, bo = Player(api, "ada"), Player(api, "bob")
    page = visit(player=ada, origin=api.url)
    page.get_by_role("checkbox").uncheck()
    button(page, "Find an opponent").click()
    says(status(page), "Looking for an opponent")
    seats = [ada.seek(), bo.seek()]
    assert id_on(page) == seats[1].id
    make_moves(seats, by=seats[1], count=3)
    ok(seats[1].act("leave"))
    rating = round(eventually(ada.history)[0]["rating_after"])
    says(page.locator(".ending"), f"Your rating: 1500 → {rating}.")

    link(page, "Leaderboard").click()
    says(panel(page, "Provisional"), "until the player has 10 rated games")
    link(panel(page, "Provisional"), "ada").click()
    expect(page.locator(".chart circle")).to_have_count(2)
    says(page.locator("figcaption"), f"from 1500 to {rating} in 1 rated game.")
    says(rows(page, "Games"), "Against bobWon")
    field(page, "Opponent").fill("no/one")
    button(page, "Compare").click()
    says(page.locator(".refusal"), "No player has that name.")
    field(page, "Opponent").fill("BOB")
    button(page, "Compare").click()
    says(panel(page, "Head to head"), "ada against bob: 1 won, 0 drawn, 0 lost.")


def test_whoever_must_wait_after_no_shows_is_told_so_and_may_play_a_bot(visit, own):
    api = own().api
    ada, bo = Player(api), Player(api)
    for _ in range(2):
        bo.seek()
        ok(ada.seek().act("leave"))
    eventually(lambda: len(ada.history()) == 2)
    page = visit(player=ada, origin=api.url)
    page.get_by_role("checkbox").uncheck()
    button(page, "Find an opponent").click()
    says(panel(page, "Rated game"), "You left several rated games at their start. Try again in")
    page.get_by_role("checkbox").check()
    button(page, "Find an opponent").click()
    says(page.locator("main"), "Careful bot")


def test_a_rated_game_that_does_not_count_says_so(visit, own):
    api = own().api
    ada = Player(api)
    mine = ada.seek()
    page = visit(player=ada, origin=api.url)
    says(rows(page, "Your games"), "Looking for a rated game")
    theirs = Player(api).seek()
    link(page, "Go to the game").click()
    assert id_on(page) == mine.id
    ok(theirs.act("leave"))
    says(page.locator(".ending"), "This game was too short to count")


def test_more_of_the_leaderboard_neither_repeats_nor_skips_as_ratings_move(visit, own):
    api = own().api
    players = {name: Player(api, name) for name in (f"player-{n:02}" for n in range(15))}
    page = visit("/#/leaderboard", origin=api.url)
    shown = panel(page, "Provisional").locator("tbody a")
    expect(shown).to_have_count(10)
    falling = shown.first.inner_text()
    rising = min(players.keys() - set(shown.all_inner_texts()))
    players[rising].beat(players[falling])
    eventually(lambda: players[falling].record()["losses"])
    button(page, "More").click()
    expect(shown).to_have_count(15)
    names = shown.all_inner_texts()
    assert (names[:2], set(names)) == ([rising, falling], set(players))  # the rest have not played


def test_a_player_who_rises_between_two_pages_of_the_leaderboard_is_not_skipped(visit, own):
    api = own().api
    players = {name: Player(api, name) for name in (f"player-{n:03}" for n in range(105))}
    page = visit("/#/leaderboard", origin=api.url)
    shown = panel(page, "Provisional").locator("tbody a")
    for count in range(20, 101, 10):
        button(page, "More").click()
        expect(shown).to_have_count(count)
    falling = shown.first.inner_text()
    rising = min(players.keys() - set(shown.all_inner_texts()))
    second_page = Held(page, re.compile("cursor="))
    button(page, "More").click()
    second_page.wait()
    players[rising].beat(players[falling])
    eventually(lambda: players[falling].record()["losses"])
    second_page.release()
    expect(shown).to_have_count(105)
    names = shown.all_inner_texts()
    assert (names[:2], set(names)) == ([rising, falling], set(players))  # the rest have not played


def test_a_challenge_is_declined_and_the_next_accepted(visit, own):
    api = own().api
    bo = visit("/#/leaderboard", player=Player(api, "bob"), origin=api.url)
    ada = visit(player=Player(api, "ada"), origin=api.url)

    def challenge():
        link(ada, "Players").click()
        link(rows(ada, "Online now"), "Challenge").click()
        button(ada, "Send the challenge").click()
        says(status(ada), "Waiting for bob to accept")
        says(card(bo), "ada challenges you1 round · 5 minutes a turn")

    challenge()
    button(bo, "Decline").click()
    says(status(ada), "bob declined the challenge")
    challenge()
    button(ada, "Call it off").click()
    says(card(bo), "ada’s challenge was called off.")
    button(bo, "Close").click()
    challenge()
    link(ada, "Play").click()
    says(rows(ada, "Your games"), "Challenge to bob")
    button(bo, "Accept").click()
    says(card(ada), "Your game against bob has started, and it has a clock.")
    link(ada, "Go to the game").click()
    expect(ada.locator(".hand button")).to_have_count(3)
    assert id_on(ada) == id_on(bo)


def test_the_menu_leads_to_ones_page_and_on_to_closing_the_account(visit, api):
    ada = Player(api)
    page = visit(player=ada)
    link(page.locator("nav"), ada.name).click()
    expect(page.locator("h1")).to_have_text(ada.name)
    link(page, "Your account").click()
    page.get_by_text("Close your account").click()
    button(page, "Close it for good").click()
    says(notice(page), "Your account is closed.")
    link(page, "Sign in").wait_for()
    assert page.questions == ["Close your account? This cannot be undone."]
    assert api.get(f"/v1/players/{ada.name}").status_code == 404


@pytest.mark.parametrize("is_answer_lost", [False, True])
def test_replacing_the_token_keeps_one_signed_in(visit, api, is_answer_lost):
    ada = Player(api)
    page = visit("/#/account", player=ada)
    page.get_by_text("Replace your token").click()
    answer = Held(page, "**/v1/me/token", answers=True)
    with page.expect_response(lambda response: response.status == 401):  # for the notices
        button(page, "Replace it").click()
    answer.wait()
    says(page.locator("h1"), "You are signed in")
    if is_answer_lost:
        page.unroute("**/v1/me/token")
        page.reload()
    else:
        answer.release()
        says(notice(page), "You have a new token.")
    expect(field(page, "Your token")).not_to_have_value(ada.token)
    assert ok(api.get("/v1/me", field(page, "Your token").input_value()))["name"] == ada.name
    assert ada.token not in page.evaluate("JSON.stringify(localStorage)")


def test_a_bot_is_found_by_the_name_that_the_page_shows(visit):
    page = visit()
    for typed in ("Expert bot", " robot  EXPERT ", "expert"):
        link(page, "Players").click()
        field(page, "Their registered name").fill(typed)
        button(page, "Find").click()
        expect(page.locator("h1")).to_have_text("Expert bot")


def test_a_player_is_told_why_they_have_no_rank_or_a_held_rating(visit, own):
    stack = own(worker=False)
    service = service_on(stack.redis)
    page = visit(player=Player(stack.api, "ada"), origin=stack.api.url)
    for standing, why, row, label in [
        ({"bot_games": 3}, "Played so far: 3.", "3/10ada", "Play a bot at once"),
        ({"mu": 40}, "held at 150 above 1500", "adayouheld1650", "Play a bot at once"),
        ({}, "Rank", "adayou1500", "Play a bot if no one comes in 10 seconds"),
    ]:
        set_standing(service, "ada", **{"wins": 10, "bot_games": 10, "mu": 25, **standing})
        link(page, "Leaderboard").click()
        says(page.locator("main"), row)
        link(page.locator("main"), "ada").click()
        says(page.locator("main"), why)
        link(page, "Play").click()
        expect(field(page, label)).to_be_checked()
        if standing:
            says(panel(page, "Rated game"), why)


def test_the_provisional_list_keeps_the_services_order_and_can_be_downloaded(visit, own):
    stack = own(worker=False)
    for name in ("idle", "weak"):
        Player(stack.api, name)
    set_standing(service_on(stack.redis), "weak", mu=15, losses=3)
    page = visit("/#/leaderboard", origin=stack.api.url)
    expect(panel(page, "Provisional").locator("tbody a")).to_have_text(["weak", "idle"])
    assert "\nweak," in downloaded(page, "Download the whole leaderboard (CSV)")
    link(page, "Expert bot").click()
    says(panel(page, "Rating"), "A bot’s rating is fixed.")


def test_a_private_game_is_in_my_head_to_head_and_my_download(visit, api):
    ada, bo = Player(api), Player(api)
    mine = api.create(ada.token)
    ok(api.join(mine.id, bo.token).act("leave"))
    eventually(ada.history)
    page = visit(f"/#/player/{bo.name}", player=ada)
    says(panel(page, "Head to head"), f"{ada.name} against {bo.name}: 1 won")
    says(rows(page, "Head to head"), f"Against {bo.name}Won")
    assert mine.id not in downloaded(page, "Download all the games (CSV)")
    link(page.locator("nav"), ada.name).click()
    expect(page.locator("h1")).to_have_text(ada.name)
    assert mine.id in downloaded(page, "Download all the games (CSV)")


def test_the_cap_is_announced_before_the_tenth_bot_game_and_explained_after(visit, own):
    stack = own()
    ada = Player(stack.api, "ada")
    set_standing(service_on(stack.redis), "ada", mu=20, bot_mu=8, bot_games=9, losses=9)
    page = visit(player=ada, origin=stack.api.url)
    says(panel(page, "Rated game"), "Today, that would take it from 1200 down to 630.")
    button(page, "Find an opponent").click()
    path = f"/v1/games/{id_on(page)}"
    game = ok(stack.api.get(path, ada.token, wait="turn"))
    ok(stack.api.post(f"{path}/moves", game["legal_moves"][0], ada.token))  # or it is a no-show
    button(page, "Resign").click()
    says(page.locator(".ending"), "Your tenth bot game gives you a rank. A ranked rating is capped")
    says(page.locator(".ending"), f"which for you is {int(ada.record()['bot_rating'] + 0.5)}.")
