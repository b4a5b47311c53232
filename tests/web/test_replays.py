"""Replays in the browser client."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.page import (
    SMALL_PHONE,
    board_on,
    button,
    caption,
    field,
    link,
    panel,
    says,
    status,
    without_clipboard,
)
from tests.support.positions import columns

pytestmark = pytest.mark.slow


def test_a_position_has_an_address_and_each_move_a_verdict(visit, api):
    ada, bo = api.position("R2 G1 / Y5", "R0|R4|R5", "B0 B1 B3 Y1 Y2", rounds=2, name="Ada")
    ada.play("G1 6")
    bo.play("Y5 2")
    ada.play("R2 3")
    page = visit(f"/#/replay/{ada.id}")
    says(page.locator("h1"), "The replay comes after the game’s end.")
    link(page, "Go to the game").wait_for()
    ok(bo.act("leave"))

    page.reload()
    expect(page.locator(".held .tile")).to_have_count(3)
    button(page, "Next").click()
    says(caption(page), "A missed win! The way was to drop red 2 in column 3.")
    verdicts = [turn["verdict"] for turn in ok(api.get(f"{ada.path}/review", round=1))["turns"]]
    shown = page.locator(".choices [data-verdict]")
    assert shown.evaluate_all("all => all.map((each) => each.dataset.verdict)") == verdicts
    expect(page).to_have_url(re.compile(r"\?move=1$"))

    panel(page, "How each round ended").get_by_role("button").click()
    says(caption(page), "Ada wins round 1 with four red tiles across, for 1 point.")
    friend = visit("/#" + field(page, "Link to this position").input_value().partition("#")[2])
    says(status(friend), "Move 3 of 5")
    assert board_on(friend) == columns("R0|R4|R5 Y5|R2|||G1")
    friend.keyboard.press("ArrowRight")
    says(caption(friend), "Round 2 begins.")
    friend.get_by_role("slider").press("End")
    says(status(friend), "Ada wins: Guest resigned")


def test_the_turn_that_lost_is_found_on_a_phone_and_both_its_steps_have_its_verdict(visit, api):
    ada, bo = api.position("G1S / R2", "R0|R4|||||R5")
    ada.play("G1S 4")
    ada.play({"type": "swap", "columns": [2, 6]})
    bo.play("R2 3")
    page = visit(f"/#/replay/{ada.id}", **SMALL_PHONE)
    review = panel(page, "Review of the moves")
    expect(review.locator(".choices .badge")).to_have_text(["losing", "losing", "sound"])
    review.get_by_text("What the verdicts mean").click()
    expect(review.get_by_text("The next player won at once, and")).to_be_visible()
    button(page, "Copy the link").click()
    expect(page.locator(".copyable small")).not_to_be_empty()

    button(page, "Go to the turn that lost the game").click()
    says(caption(page), "swaps columns 2 and 6.This handed over the win.")
    expect(page.locator(".board")).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".copyable small")).to_be_empty()
    page.locator(".copyable").scroll_into_view_if_needed()
    review.locator(".choices button").nth(1).click()
    says(caption(page), "in column 4.This handed over the win.")
    expect(caption(page)).to_be_in_viewport(ratio=0.99)


def test_a_game_that_never_began_and_a_position_out_of_range(visit, api):
    ada = api.create()
    ok(ada.act("leave"))
    says(status(visit(f"/#/replay/{ada.id}?move=99")), "This game was called off before it began")


def test_a_cornered_player_lost_by_no_turn(visit, api):
    ada, bo = api.position("Y1 / R2", "R0 R4 R5")  # the yellow 1 cannot go on the red 5
    ada.play("Y1 6")
    bo.play("R2 0")
    page = visit(f"/#/replay/{ada.id}?move=1")
    expect(page.locator(".choices .badge")).to_have_text(["cornered", "sound"])
    says(caption(page), "no move was safer than this one.")
    says(panel(page, "Review of the moves"), "No turn lost this game")
    expect(button(page, "Show the better move")).to_be_disabled()


def test_the_better_move_is_shown_on_the_board_before_the_turn(visit, api):
    ada, bo = api.position("R2 G1 / Y5", "R0|R4|R5")
    ada.play("G1 6")
    ok(bo.act("leave"))
    page = visit(f"/#/replay/{ada.id}?move=1")
    button(page, "Show the better move").click()
    says(caption(page), "It was better to drop red 2 in column 3.")
    assert board_on(page) == columns("R0|R4|R5")
    expect(page.locator(".coming")).to_have_attribute("data-code", "R2")
    expect(page.locator(".hinted")).to_have_text("3")
    button(page, "Show the better move").click()
    assert board_on(page) == columns("R0|R4|R5||||G1")
    expect(page.locator(".coming")).to_have_count(0)


def test_the_focus_survives_the_arrows_and_a_copy(visit, api):
    ada, bo = api.position("R2 / Y5", "R0|R4|R5", rounds=2)
    ada.play("R2 3")
    ok(bo.act("leave"))
    page = visit(f"/#/replay/{ada.id}?move=1", script=without_clipboard(has_command=True))
    shown = page.locator(".choices [aria-current]")
    shown.press("ArrowRight")
    says(shown, "Round 2 begins.")
    expect(shown).to_be_focused()
    button(page, "Copy the link").press("Enter")
    says(page.locator(".copyable"), "Copied.")
    page.keyboard.press("ArrowLeft")
    says(status(page), "Move 1 of 3")
    expect(button(page, "Copy the link")).to_be_focused()
    expect(field(page, "Link to this position")).to_have_value(re.compile(r"move=1$"))
