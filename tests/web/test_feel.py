"""Dragging, sounds, the celebration, the two themes and a newcomer's goal."""

import pytest
from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.page import PHONE, board_on, button, column, drop, says, status, tile
from tests.support.positions import columns
from tests.support.servers import eventually

pytestmark = pytest.mark.slow

# Keeps the pitch of each note that the page starts, and the id of each animation. The page's
# stopwatch jumps only when a test says so, or a slow machine would make it leave a sound out.
SPY = """
    Object.assign(window, { notes: [], animations: [], now: 0 });
    const { start } = OscillatorNode.prototype;
    OscillatorNode.prototype.start = function (at) {
        notes.push(this.frequency.value);
        return start.call(this, at);
    };
    const { animate } = Element.prototype;
    Element.prototype.animate = function (frames, options) {
        animations.push(options.id);
        return animate.call(this, frames, options);
    };
    performance.now = () => now;
"""
DROP, TURN, WIN = 196, 880, 1047


def middle_of(part):
    box = part.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_tile_is_dragged_by_mouse_and_stays_chosen_if_it_misses(visit, api):
    page = visit(seat=api.position("R2 G1 / Y5")[0])
    says(status(page), "choose a tile")
    tile(page, "G1").drag_to(status(page), target_position={"x": 1, "y": 1})
    expect(tile(page, "G1")).to_have_attribute("aria-pressed", "true")
    tile(page, "R2").hover()
    page.mouse.down()
    page.mouse.move(*middle_of(column(page, 5)), steps=3)
    expect(page.locator(".aimed")).to_have_text("5")
    expect(page.locator(".dragged")).to_have_attribute("data-code", "R2")
    page.mouse.up()
    eventually(lambda: board_on(page) == columns("|||||R2"))
    expect(page.locator(".dragged, .aimed")).to_have_count(0)


def test_a_tile_is_dragged_by_a_finger(visit, api):
    page = visit(seat=api.position("R2 / Y5")[0], has_touch=True, **PHONE)
    says(status(page), "choose a tile")
    screen = page.context.new_cdp_session(page)
    for kind, part in [("Start", tile(page, "R2")), ("Move", column(page, 1)), ("End", None)]:
        points = [dict(zip("xy", middle_of(part), strict=True))] if part else []
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    eventually(lambda: board_on(page) == columns("|R2"))


def test_a_drop_a_turn_and_a_win_are_heard_and_the_win_is_celebrated(visit, api):
    ada, bo = api.position("G1 R2 / Y5", "R0|R4|R5")
    page = visit(seat=ada, script=SPY, reduced_motion="no-preference")
    drop(page, "G1", 6)
    eventually(lambda: DROP in page.evaluate("notes"))
    assert TURN not in page.evaluate("notes")
    page.evaluate("now += 5000")
    bo.play("Y5 2")
    eventually(lambda: TURN in page.evaluate("notes"))
    page.evaluate("now += 5000")
    drop(page, "R2", 3)
    eventually(lambda: WIN in page.evaluate("notes"))
    assert "confetti" in page.evaluate("animations")


def test_the_switch_for_sound_is_remembered_and_less_motion_gets_no_confetti(visit, api):
    page = visit(seat=api.position("R2 / Y5", "R0|R4|R5")[0], script=SPY)
    button(page, "Sound: on").click()
    page.reload()
    button(page, "Sound: off").wait_for()
    drop(page, "R2", 3)
    says(page.locator(".victory .status"), "You win")
    assert page.evaluate("[notes, animations]") == [[], []]


def test_the_theme_follows_the_systems(visit, api):
    page = visit(seat=api.position("R2 / Y5")[0])
    for scheme, color in [("light", "rgb(245, 240, 230)"), ("dark", "rgb(21, 26, 38)")]:
        page.emulate_media(color_scheme=scheme)
        for part in ("body", ".frame"):
            expect(page.locator(part)).to_have_css("background-color", color)


def test_only_a_newcomer_is_told_the_goal_until_their_first_move(visit, api):
    ada, bo = api.position("R2 / Y5")
    page = visit(seat=ada)
    says(page.locator(".goal"), "Make four in a row to win. Tiles belong to nobody!")
    drop(page, "R2", 3)
    expect(page.locator(".goal")).to_have_count(0)
    ok(bo.act("leave"))
    button(page, "Rematch").click()
    ok(bo.act("rematch"), 201)
    page.locator(".hand").wait_for()
    expect(page.locator(".goal")).to_have_count(0)
