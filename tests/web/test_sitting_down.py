"""Setting up, joining and leaving games in the browser client."""

import pytest
from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.page import (
    NO_STORAGE,
    SMALL_PHONE,
    Held,
    button,
    card,
    field,
    id_on,
    link,
    new_tab,
    notice,
    rows,
    says,
    status,
    without_clipboard,
)

pytestmark = pytest.mark.slow


def game_on(page, api):
    return ok(api.get(f"/v1/games/{id_on(page)}"))


def test_by_default_one_plays_the_casual_bot_and_nothing_is_listed(visit, api):
    page = visit()
    expect(field(page, "List it in the lobby")).to_be_hidden()
    for age, refusal in [("seven", "write a whole number"), ("200", "a number from 0 to 150")]:
        field(page, "Your age").fill(age)
        button(page, "Start").click()
        says(page.locator(".refusal"), refusal)
    field(page, "Your age").fill("7")
    button(page, "Start").click()
    options = game_on(page, api)["options"]
    assert (options["bots"], options["public"], options["rounds"]) == (["casual"], False, 1)


def test_the_forms_terms_and_the_ages_reach_the_game(visit, api):
    page = visit()
    field(page, "Your age").fill("40")
    field(page, "Against").select_option("friends")
    field(page, "List it in the lobby").check()
    page.get_by_text("More players, rounds and a clock").click()
    field(page, "Players").select_option("3")
    field(page, "Length").select_option("target")
    field(page, "Points").select_option("tiles")
    says(page.locator("form").first, "10 points, plus the numbers in the other hands")
    field(page, "Points to reach").fill("40")
    button(page, "Start").click()

    child = visit(f"/#/game/{id_on(page)}")
    says(child.locator(".under-board"), "first to 40 points · 10 points a round, plus the others’")
    with child.expect_request("**/seats") as joining:
        field(child, "Your age").fill("7")
        button(page, "Add the bot").click()
        expect(child.locator(".seats bdi")).to_have_text(["Guest", "Casual bot"])
        button(child, "Join").click()
    assert joining.value.post_data_json["age"] == 7
    says(status(child), "Your turn")
    assert game_on(page, api)["options"]["public"]
    assert '"age"' not in child.evaluate("Object.values(localStorage).join()")


@pytest.mark.parametrize("has_arrived", [True, False])
def test_a_reload_during_join_keeps_the_seat(visit, api, has_arrived):
    host = api.create(players=3)
    page = visit(f"/#/game/{host.id}")
    page.route("**/seats", lambda route: has_arrived and route.fetch(), times=1)  # no answer
    with page.expect_request("**/seats"):
        button(page, "Join").click()
    if has_arrived:
        expect(page.locator(".seats li")).to_have_count(2)
    page.reload()
    expect(page.locator(".seats .own")).to_have_attribute("data-seat", "1")
    assert len(host.get()["seats"]) == 2


def test_leaving_as_the_game_starts_does_not_resign_it(visit, api):
    ada = api.create()
    page = visit(seat=ada)
    held = Held(page, "**/leave*")
    button(page, "Leave").click()
    held.wait()
    api.join(ada.id)
    held.release()
    says(notice(page), "The game has just started, so you are still in it.")
    assert ada.get()["status"] == "playing"


def test_a_game_that_was_left_is_forgotten(visit, api):
    ada = api.create()
    page = visit(seat=ada)
    button(page, "Leave").click()
    page.get_by_text("Your games will show here.").wait_for()
    assert ada.token not in page.evaluate("JSON.stringify(localStorage)")


@pytest.mark.parametrize("has_command", [True, False])
def test_the_link_is_copied_with_no_clipboard_api(visit, api, has_command):
    ada = api.create()
    page = visit(seat=ada, script=without_clipboard(has_command), permissions=["clipboard-read"])
    button(page, "Copy the link").click()
    says(page.locator(".copyable"), "Copied." if has_command else "Press Ctrl+C")
    copied = page.evaluate("clipboard.readText()" if has_command else "String(getSelection())")
    assert copied.endswith(f"/#/game/{ada.id}")


def test_with_storage_blocked_one_is_warned_and_can_still_play(visit):
    page = visit(script=NO_STORAGE, **SMALL_PHONE)
    button(page, "Start").click()
    says(status(page), "choose a tile")
    says(card(page), "If you reload or close this tab, you lose your seats")
    expect(card(page)).to_be_in_viewport(ratio=1)
    button(card(page), "Close").click()
    expect(card(page)).to_be_empty()
    button(page, "Menu").click()
    link(page, "Play").click()
    expect(rows(page, "Your games")).to_have_count(1)


def test_joining_in_one_tab_gives_that_seat_to_the_other(visit, api):
    host = api.create(players=3)
    page = visit(f"/#/game/{host.id}")
    other = new_tab(page, f"/#/game/{host.id}")
    other.get_by_text("Take a seat").wait_for()
    button(page, "Join").click()
    expect(other.locator(".seats .own")).to_have_attribute("data-seat", "1")
    expect(other.get_by_text("Take a seat")).to_have_count(0)
