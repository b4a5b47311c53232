"""What happened is seen: the others' moves, a round's end, and the end of a tournament's game."""

import pytest
from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.ladder import Player
from tests.support.page import (
    SMALL_PHONE,
    board_on,
    button,
    caption,
    choose,
    column,
    id_on,
    link,
    notice,
    panel,
    says,
    status,
    stop_time,
    tile,
)
from tests.support.positions import columns
from tests.support.servers import eventually
from tests.support.tournaments import Cup

pytestmark = pytest.mark.slow


def knows_its_turn(page):
    expect(page).to_have_title("● Your turn · Quatro")


def style_of(elements, name):
    return elements.evaluate_all("(all, name) => all.map(e => getComputedStyle(e)[name])", name)


@pytest.fixture
def behind(visit, api):
    """A page whose time stands still just after its own move. Two more moves are to be shown."""

    def begin(**terms):
        ada, bo, cy = api.position("R2 G1 / Y5 / B1", **terms)
        page = visit(seat=ada)
        choose(page, "R2")
        stop_time(page)
        column(page, 0).click()
        says(status(page), "is playing")
        bo.play("Y5 2")
        cy.play("B1 4")
        knows_its_turn(page)
        return page

    return begin


@pytest.mark.parametrize("seconds", [None, 86400])
def test_moves_come_one_by_one_on_a_clock_and_with_reduced_motion(behind, seconds):
    page = behind(turn_seconds=seconds)
    for board in ("R2", "R2||Y5", "R2||Y5||B1"):
        assert board_on(page) == columns(board)
        page.clock.run_for(800)
    says(status(page), "choose a tile")


def test_no_pause_is_made_when_time_is_short(visit, api):
    ada, bo, cy = api.position("R2 / Y5 / B1", turn_seconds=300)
    page = visit(seat=ada)
    choose(page, "R2")
    stop_time(page)
    page.evaluate("Date.parse = () => Date.now() + 10_000")  # every deadline is now this near
    column(page, 0).click()
    bo.get(wait="turn")
    bo.play("Y5 2")
    cy.play("B1 4")
    says(status(page), "choose a tile")
    assert board_on(page) == columns("R2||Y5||B1")


def test_a_tile_that_is_pressed_meanwhile_ends_the_pauses_and_is_chosen(behind):
    page = behind()
    tile(page, "G1").click()
    expect(tile(page, "G1")).to_have_attribute("aria-pressed", "true")
    assert board_on(page) == columns("R2||Y5||B1")
    for told in ("drops yellow 5 in column 2", "drops blue 1 in column 4"):
        says(caption(page), told)


def test_all_since_my_last_turn_is_in_sight_on_a_small_phone(visit, api):
    ada, bo, cy, di = api.position("R2 G1 G2 / B4P / Y4S / G4M", "||B0")
    page = visit(seat=ada, locale="fr", **SMALL_PHONE)
    choose(page, "R2")
    board = page.locator(".board").bounding_box()
    column(page, 0).click()
    bo.get(wait="turn")
    bo.play("B4P 2")
    cy.play("Y4S 4")
    cy.play({"type": "swap", "columns": [0, 1]})
    di.play("G4M 6")
    says(status(page), "À vous")
    for told in ("fait sortir le 0 bleu", "échange les colonnes 0 et 1", "Vous perdez"):
        expect(caption(page).get_by_text(told)).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".hand")).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".swapped")).to_have_text(["0", "1"])
    expect(page.locator(".latest")).to_have_count(3)

    assert page.locator(".board").bounding_box() == board and board["width"] > 260
    page.locator(".hand button").click()
    assert page.locator(".board").bounding_box() == board
    assert style_of(page.locator(".swapped"), "background-color") == ["rgba(0, 0, 0, 0)"] * 2
    ada.play(ada.get()["legal_moves"][0])
    expect(page.locator(".swapped")).to_have_count(0)


@pytest.mark.parametrize("seconds", [None, 300])
def test_the_next_rounds_moves_wait_behind_a_summary_that_a_clock_closes(visit, api, seconds):
    ada, bo = api.position("R2 / Y5", "R0|R4|R5", rounds=2, turn_seconds=seconds, seed="tour")
    page = visit(seat=ada)
    choose(page, "R2")
    stop_time(page)
    column(page, 3).click()
    says(status(page), "Round 1 is over")
    while moves := bo.get()["legal_moves"]:
        bo.play(moves[0])
    knows_its_turn(page)
    page.clock.run_for(10_000)
    says(status(page), "Round 2 has begun: it is already your turn")
    says(page.locator(".about"), "Round 2 of 2")
    expect(button(page, "Round 2 has begun: show it")).to_be_focused()
    assert len(set(style_of(page.locator(".seats li"), "border-color"))) == 1
    expect(caption(page)).to_be_hidden()  # it would say that the other player starts
    held = page.locator(".hand .tile").evaluate_all("all => all.map((each) => each.dataset.code)")
    assert held == [each["code"] for each in ada.get()["hand"]]
    assert board_on(page) == columns("")

    page.clock.run_for(60_000)
    if not seconds:
        button(page, "Round 2 has begun: show it").click()
        page.clock.run_for(2000)
    says(status(page), "choose a tile")
    expect(page.locator(".summary")).to_have_count(0)
    says(caption(page), "Guest 2 drops")


def test_on_a_short_clock_the_rounds_result_stays_while_play_goes_on(visit, own):
    api = own(worker=False).api  # with no worker, no one runs out of time
    ada, bo = api.position("R2 / Y5", "R0|R4|R5", rounds=2, turn_seconds=15, seed="tour")
    page = visit(seat=ada, origin=api.url, **SMALL_PHONE)
    page.locator(".hand").wait_for()
    ada.play("R2 3")
    while moves := bo.get()["legal_moves"]:
        bo.play(moves[0])
    says(caption(page), "Guest 2 drops")
    says(status(page), "choose a tile")
    recap = page.locator(".recap")
    says(recap, "You win round 1 with four red tiles across")
    expect(recap).to_be_in_viewport(ratio=0.99)
    expect(recap.locator(".tile")).to_have_count(4)
    expect(page.locator(".summary")).to_have_count(0)


@pytest.mark.parametrize("presses", [False, True])
def test_a_tournament_games_end_is_seen_before_the_next_and_named_there(visit, own, presses):
    api = own().api
    ada, bo = Player(api, "ada"), Player(api, "bob")
    cup = Cup(ada, turn_seconds=300)
    cup.begin([ada, bo])
    first = eventually(lambda: cup.seat_of(bo))
    page = visit(f"/#/game/{first.id}", player=ada, origin=api.url)
    page.locator(".hand").wait_for()
    stop_time(page)
    ok(first.act("leave"))
    says(status(page), "You win: bob resigned")
    link(page, "Go to the game").wait_for()
    page.clock.run_for(3000)
    assert id_on(page) == first.id

    if presses:
        link(page, "Go to the game").click()
    else:
        page.clock.run_for(3000)
        says(notice(page), "Last game: You win: bob resigned")
    last = panel(page, "Your last game")
    says(last, "You win: bob resigned")
    assert id_on(page) == cup.seat_of(ada).id != first.id
    expect(link(last, "Replay")).to_have_attribute("href", f"#/replay/{first.id}")
