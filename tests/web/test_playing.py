"""Making moves in the browser client."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.ladder import Player
from tests.support.page import (
    SMALL_PHONE,
    Held,
    board_on,
    button,
    caption,
    choose,
    column,
    drop,
    notice,
    says,
    status,
    stop_time,
    tile,
)
from tests.support.positions import NO_RED, columns, setup
from tests.support.servers import eventually
from tests.support.tournaments import Cup

TWO_THREATS = "R0 R4 R5||G2 G3 G4"
SPY = """
    window.seen = [];
    const animate = Element.prototype.animate;
    Element.prototype.animate = function (frames, options) {
        seen.push(options.id);
        return animate.call(this, frames, options);
    };
    const attachShadow = Element.prototype.attachShadow;
    Element.prototype.attachShadow = function (options) {
        const root = attachShadow.call(this, options);
        root.addEventListener("transitionrun", ({ target, propertyName }) => {
            if (target.matches(".cells .tile")) seen.push(propertyName);
        });
        return root;
    };
"""


@pytest.mark.slow
def test_each_action_tile_is_played_and_animated(visit, api):
    ada, bo = api.position("G1S R3P B1M / Y5 Y3 Y2", "G2 R4", "B0 B5 R0 Y1 G4 G3")
    page = visit(seat=ada, reduced_motion="no-preference", script=SPY)
    drop(page, "R3P", 0)
    assert bo.get(wait="turn")["turn"] == 1
    bo.play("Y5 6")
    drop(page, "G1S", 3)
    expect(status(page)).to_have_text("Choose two columns to swap")
    page.evaluate("seen = seen.filter(name => name !== 'translate')")
    for number in (0, 6):
        column(page, number).click()
    bo.get(wait="turn")
    bo.play("Y3 0")
    drop(page, "B1M", 3)
    expect(page.locator('[data-seat="1"] .back')).to_have_count(1)
    says(caption(page), "Guest 2 loses two tiles.")
    assert board_on(page) == columns("Y5 Y3|||G1S B1M|||R4 R3P")
    assert {"drop", "push", "translate", "minus-two"} <= set(page.evaluate("seen"))


def test_by_keyboard_alone_with_a_refusal_explained_and_no_motion(visit, api):
    ada, _ = api.position("R0 / Y5", NO_RED, "B0", turn_seconds=300)
    page = visit(seat=ada, script=SPY)
    expect(button(page, "red 0")).to_be_focused()
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"[45]:\d\d"))
    page.keyboard.press("Enter")
    expect(button(page, "blue 0")).to_be_focused()
    says(caption(page), "You put back red 0 and draw blue 0. It fits, so it must be played.")
    page.keyboard.press("Enter")
    legal = [str(move["column"]) for move in ada.get()["legal_moves"]]
    expect(page.locator(".column.legal")).to_have_text(legal)
    page.keyboard.press("6")
    expect(notice(page)).to_have_text(
        "In column 6 it would touch yellow 3 and green 2, but nothing blue and no 0. "
        "Try column 0, 1, 2, 3, 4 or 5."
    )
    page.keyboard.press("ArrowRight")
    expect(button(page, "Playable. Column 1, from the bottom: blue 3")).to_be_focused()
    page.keyboard.press("Enter")
    eventually(lambda: board_on(page)[1] == ["B3", "B0"])
    assert page.evaluate("seen") == []


def test_escape_undoes_a_choice_and_the_digits_work_on_azerty(visit, api):
    ada, _ = api.position("G1S R2 / Y5")
    page = visit(seat=ada)

    def press_unshifted(digit):
        key = {"key": "à&é\"'(-"[digit], "code": f"Digit{digit}"}
        page.locator("body").dispatch_event("keydown", key)

    choose(page, "R2")
    page.keyboard.press("Escape")
    expect(page.locator(".column.legal, [aria-pressed=true]")).to_have_count(0)
    expect(status(page)).to_have_text("Your turn: choose a tile")
    choose(page, "G1S")
    press_unshifted(2)
    expect(status(page)).to_have_text("Choose two columns to swap")
    press_unshifted(5)
    expect(page.locator(".picked")).to_have_text("5")
    page.keyboard.press("Escape")
    press_unshifted(2)
    press_unshifted(0)
    eventually(lambda: board_on(page) == columns("G1S"))


def test_an_exchange_that_ends_the_turn_stays_in_sight_on_a_phone(visit, api):
    ada, bo = api.position("R0 / B0", "G1|B3|G2|B1|G3|B2S|G1S", "Y5 Y4P Y4S", name="Ada")
    page = visit(seat=ada, locale="fr", **SMALL_PHONE)
    choose(page, "R0")
    bo.get(wait="turn")
    bo.play("B0 1")
    says(caption(page), "Invité pose le 0 bleu")
    says(caption(page), "Vous remettez le 0 rouge et piochez")


def test_a_dimmed_tile_and_a_push_are_explained(visit, api):
    ada, _ = api.position("R0 B4P / Y5", NO_RED)
    page = visit(seat=ada)
    choose(page, "R0")
    says(caption(page), "That tile fits nowhere")
    expect(status(page)).to_have_text("Your turn: choose a tile")
    expect(tile(page, "R0")).to_have_attribute("aria-pressed", "false")
    expect(tile(page, "R0").locator(".tile")).to_have_css("opacity", "1")
    choose(page, "B4P")
    says(caption(page), "It pushes the bottom tile out, and sinks one place. There it must touch")
    column(page, 1).click()  # onto a blue tile, which the push takes away
    says(notice(page), "After the push it would touch green 1 and yellow 2, but nothing blue")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("held", "before", "after"),
    [
        ("Y5", "It takes nothing: Guest has only one tile", "Guest keeps their last tile."),
        ("Y5 G2", "Guest loses one tile", "Guest loses a tile."),
    ],
)
def test_a_minus_two_says_what_it_takes(visit, api, held, before, after):
    page = visit(seat=api.position(f"B1M / {held}", name="Ada")[0])
    choose(page, "B1M")
    says(caption(page), before)
    column(page, 0).click()
    says(caption(page), after)


def test_a_hint_leads_through_a_drop_and_its_swap_to_a_win(visit, api):
    ada, _ = api.position("G1S Y3 / Y5", "R0|R4|R5||||R2")
    page = visit(seat=ada)
    button(page, "Rules").click()
    says(page.get_by_role("dialog"), "Minus two: the next player loses two tiles")
    page.keyboard.press("Escape")
    button(page, "Hint").click()
    says(caption(page), "You can win: drop green 1 (swap) in column 4, then swap columns 3 and 6!")
    page.locator(".hinted").click()
    says(caption(page), "You can win: swap columns 3 and 6!")
    for each in page.locator(".hinted").all():
        each.click()
    expect(status(page)).to_have_text("You win with four in a row!")


@pytest.mark.slow
def test_a_hint_says_how_safe_it_is(visit, api):
    for board, least, most, text in [
        ("", 0, 0, "A safe move: drop"),
        ("R0 R4 R5", 0.01, 0.49, "The next player’s chance to win at once is {}%."),
        (TWO_THREATS, 0.5, 0.99, "the next player’s chance to win is still {}%."),
    ]:
        ada, _ = api.position("Y1 / B0 B1 B2S", board)
        position = {"board": columns(board), "hand": ["Y1"]}
        risk = min(turn["risk"] for turn in ok(api.post("/v1/analysis", position))["moves"])
        assert least <= risk <= most
        page = visit(seat=ada)
        button(page, "Hint").click()
        says(caption(page), text.format(round(100 * risk)))


@pytest.mark.slow
def test_a_rated_game_and_a_tournaments_have_no_hint(visit, own):
    api = own().api
    ada, bo = Player(api), Player(api)
    cup = Cup(ada)
    cup.begin([ada, bo])
    seats = [eventually(lambda: cup.seat_of(ada)), ada.seek()]
    bo.seek()
    for seat in seats:
        page = visit(seat=seat, player=ada, origin=api.url)
        expect(page.locator(".tray > button")).to_have_text(["Rules"])


def test_a_move_on_its_way_is_shown_and_locks_the_turn(visit, api):
    ada, _ = api.position("R2 G1 / Y5")
    page = visit(seat=ada)
    held = Held(page, "**/moves")
    drop(page, "R2", 3)
    expect(status(page)).to_have_text("Sending your move…")
    expect(page.locator(".coming")).to_have_attribute("data-code", "R2")
    tile(page, "G1").click()
    column(page, 5).click()
    held.wait()
    assert len(held.routes) == 1
    held.release()
    eventually(lambda: board_on(page) == columns("|||R2"))
    expect(page.locator(".coming")).to_have_count(0)


def test_a_hint_takes_the_focus_and_a_choice_ends_the_call_for_one(visit, api):
    page = visit(seat=api.position("G1 R2 / Y5", "R0|R4|R5")[0])
    says(status(page), "choose a tile")
    stop_time(page)
    column(page, 0).click()
    says(notice(page), "Choose one of your tiles first.")
    choose(page, "G1")
    expect(notice(page)).to_be_empty()
    button(page, "Hint").press("Enter")
    expect(column(page, 3)).to_be_focused()
    page.keyboard.press("Enter")
    says(caption(page), "You line up")


@pytest.mark.slow
@pytest.mark.parametrize("size", [(320, 568), (390, 664), (667, 375), (844, 390), (1280, 720)])
def test_all_that_play_needs_is_in_sight_together(visit, api, size):
    position = setup("R2 G1S B0 / Y5 / Y3 / Y1")
    bots = ["random"] * 3
    ada = api.create(name="W" * 40, bots=bots, setup=position, turn_seconds=300, rounds=3)
    page = visit(seat=ada, locale="fr", viewport={"width": size[0], "height": size[1]})

    def check(*parts):
        expect(page.locator(".seats bdi").last).to_have_text("Robot distrait 3")
        for part in (".seats", ".status", ".caption", ".play .board", *parts):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        is_cut = "all => all.some((name) => name.scrollWidth > name.clientWidth)"
        assert not page.locator(".who:has(small), .tags, .seats .badge").evaluate_all(is_cut)
        lines = "all => all.map((name) => Math.round(name.offsetHeight / 16))"
        assert page.locator(".who").evaluate_all(lines) == [1] * 4
        assert page.evaluate("document.documentElement.scrollWidth") == size[0]

    drop(page, "R2", 0)
    says(caption(page), "Robot distrait 3 pose")
    check(".clock", ".tray")
    ok(ada.act("leave"))
    says(status(page), "vous avez abandonné")
    check(".ending")
    page.locator('.ending [href^="#/replay"]').click()
    page.get_by_role("slider").press("End")
    says(status(page), "a abandonné")
    check(".tray")
