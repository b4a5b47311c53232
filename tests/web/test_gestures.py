"""One gesture does one thing, whatever comes under the pointer or into focus meanwhile."""

import time

import pytest
from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.page import (
    PHONE,
    button,
    choose,
    click_again,
    column,
    drop,
    says,
    status,
    tile,
)

pytestmark = pytest.mark.slow


def test_a_double_click_drops_a_swap_tile_and_picks_no_column(visit, api):
    page = visit(seat=api.position("G1S / Y5")[0])
    drop(page, "G1S", 3)
    says(status(page), "Choose two columns")
    click_again(column(page, 3))
    expect(page.locator(".picked")).to_have_count(0)
    column(page, 3).click()
    expect(page.locator(".picked")).to_have_text("3")


def test_so_does_a_double_tap_but_a_quick_tap_elsewhere_counts(visit, api):
    page = visit(seat=api.position("G1S / Y5")[0], has_touch=True, **PHONE)
    screen, start = page.context.new_cdp_session(page), time.time()

    def tap(number, at):
        box = column(page, number).bounding_box()
        finger = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind, points in (("touchStart", [finger]), ("touchEnd", [])):
            touch = {"type": kind, "touchPoints": points, "timestamp": start + at}
            screen.send("Input.dispatchTouchEvent", touch)

    choose(page, "G1S")
    tap(3, at=0)
    says(status(page), "Choose two columns")
    tap(3, at=0.2)
    tap(4, at=0.4)
    expect(page.locator(".picked")).to_have_text("4")
    tap(4, at=1)
    expect(page.locator(".picked")).to_have_count(0)


def test_a_held_enter_chooses_a_tile_and_no_more(visit, api):
    page = visit(seat=api.position("R2 / Y5")[0])
    expect(tile(page, "R2")).to_be_focused()
    for _ in range(5):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(status(page)).to_have_text("Now choose a lit column")
    page.keyboard.press("Enter")
    says(status(page), "is playing")


def test_a_replay_steps_at_every_click(visit, api):
    ada, bo = api.position("R2 / Y5")
    ada.play("R2 0")
    ok(bo.act("leave"))
    page = visit(f"/#/replay/{ada.id}")
    button(page, "Next").dblclick()
    expect(page.get_by_role("slider")).to_have_value("2")
