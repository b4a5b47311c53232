"""Several people on one device, of whom none may be shown another's tiles."""

import pytest
from playwright.sync_api import expect

from tests.support.page import (
    PHONE,
    Held,
    button,
    caption,
    choose,
    click_again,
    drop,
    field,
    link,
    rows,
    saying,
    says,
    status,
)
from tests.support.positions import setup

pytestmark = pytest.mark.slow


@pytest.fixture
def share(visit, api):
    """Ada hosts that position, and Bo joins on her device."""

    def begin(*position):
        page = visit(seat=api.create(name="Ada", setup=setup(*position)), **PHONE)
        page.get_by_text("Or add a player on this device").click()
        field(page, "Their name").fill("Bo")
        with page.expect_response("**/batch?events=true"):  # as the screen is drawn again
            button(page, "Join").click()
        return page

    return begin


def waits_for(page, name):
    says(status(page), f"Pass the device to {name}")
    expect(page.locator(".hand")).to_have_count(0)
    return page.get_by_role("button", name=saying(f"I am {name}"))


def test_both_seats_are_kept_and_each_hand_waits_for_its_owner(share):
    page = share("R2 / Y5")
    waits_for(page, "Ada").click()
    says(status(page), "Ada: choose a tile")
    drop(page, "R2", 0)
    waits_for(page, "Bo").click()
    choose(page, "Y5")
    page.reload()
    waits_for(page, "Bo").click()
    choose(page, "Y5")
    button(page, "Menu").click()
    link(page, "Play").click()
    expect(rows(page, "Your games")).to_have_count(1)


def test_the_hosts_hand_is_hidden_though_the_game_starts_before_the_join_is_answered(visit, api):
    page = visit(seat=api.create(name="Ada", setup=setup("R2 / Y5")))
    page.get_by_text("Or add a player on this device").click()
    answer = Held(page, "**/seats", answers=True)
    button(page, "Join").click()
    waits_for(page, "Ada")
    answer.release()


def test_an_exchange_names_no_tile_and_a_double_click_shows_no_hand(share):
    page = share("R0 / B0", "G1|B3|G2|B1|G3|B2S|G1S", "Y5")
    waits_for(page, "Ada").click()
    choose(page, "R0")
    click_again(waits_for(page, "Bo"))
    says(caption(page), "Ada can place nothing, and exchanges a tile.")
    expect(page.locator("main")).not_to_contain_text(saying("yellow 5"))
    waits_for(page, "Bo").click()
    choose(page, "B0")


def test_tiles_that_were_lost_are_not_named(share):
    page = share("R2M / Y5 G1 B4P")
    waits_for(page, "Ada").click()
    drop(page, "R2M", 0)
    waits_for(page, "Bo").click()
    page.locator(".hand").wait_for()
    says(caption(page), "Bo loses two tiles.")


def test_resigning_says_for_whom_and_the_rematch_starts_hidden(share):
    page = share("R2 / Y5")
    waits_for(page, "Ada").click()
    drop(page, "R2", 0)
    taking = waits_for(page, "Bo")
    expect(button(page, "Resign")).to_have_count(0)
    taking.click()
    button(page, "Resign").click()
    says(status(page), "Bo resigned")
    assert saying("Resign for Bo?").match(page.questions[0])
    page.locator(".ending .primary").click()
    waits_for(page, "")
