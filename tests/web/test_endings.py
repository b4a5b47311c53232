"""The ends of rounds and games, and rematches, in the browser client."""

import pytest
from playwright.sync_api import expect

from quatro.games.jobs import CLOCK
from tests.support.api import Seat, ok
from tests.support.ladder import Player
from tests.support.page import (
    PHONE,
    SMALL_PHONE,
    board_on,
    button,
    caption,
    choose,
    drop,
    field,
    id_on,
    link,
    notice,
    play_to_the_end,
    says,
    status,
)
from tests.support.positions import NEARLY_DRAWN, columns
from tests.support.servers import eventually
from tests.support.stored import do_job

pytestmark = pytest.mark.slow


@pytest.mark.slow
def test_two_browsers_play_by_invitation_and_then_a_rematch(visit):
    ada = visit()
    field(ada, "Your name").fill("<img src=x>")
    field(ada, "Against").select_option("friends")
    button(ada, "Start").click()
    bo = visit("/#" + field(ada, "Invitation link").input_value().partition("#")[2], **PHONE)
    button(bo, "Join").click()
    expect(bo.locator(".seats bdi")).to_have_text(["<img src=x>", "Guest"])
    play_to_the_end(ada, bo)
    assert board_on(ada) == board_on(bo) != columns("")
    assert bo.evaluate("document.documentElement.scrollWidth") == 360
    assert bo.locator("main img").count() == 0
    button(ada, "Rematch").click()
    says(bo.locator(".ending"), "<img src=x> wants a rematch.")
    button(bo, "Accept").click()
    button(bo, "Resign").click()
    says(status(ada), "You win: Guest resigned")
    says(status(bo), "<img src=x> wins: you resigned")
    assert bo.questions == ["Resign this game? You will lose it."]


@pytest.mark.slow
def test_a_rematch_is_declined_or_left_and_offered_again(visit, api):
    ada, bo = api.start(name="Ada")
    ok(bo.act("leave"))
    page = visit(seat=ada)
    offer = Seat(api, ok(bo.act("rematch"), 201))
    button(page, "Decline").click()
    says(caption(page), "You decline the rematch.")
    assert offer.get()["result"]["reason"] == "abandoned"

    offer = Seat(api, ok(bo.act("rematch"), 201))
    button(page, "Accept").wait_for()
    ok(offer.act("leave"))
    says(page.locator(".ending"), "The rematch was called off.")
    expect(button(page, "Accept")).to_have_count(0)

    button(page, "Rematch").click()
    says(status(page), "Waiting for the rematch")
    ok(api.request("DELETE", f"{bo.path}/rematch", bo.token))
    says(status(page), "Guest declined the rematch.")
    link(page, "Back to the last game").click()
    says(page.locator(".ending"), "This game has had all its offers of a rematch.")
    expect(page.locator(".ending .primary")).to_have_text(["New game"])


def test_an_offer_names_the_right_guest_and_is_answered_from_the_replay(visit, api):
    ada, bo = api.start()
    ok(bo.act("leave"))
    page = visit(seat=ada, **SMALL_PHONE)
    offer = Seat(api, ok(bo.act("rematch"), 201))
    says(page.locator(".ending"), "Guest 2 wants a rematch.")
    link(page, "Replay").click()
    says(page.locator(".offer"), "Guest 2 wants a rematch.")
    expect(button(page, "Accept")).to_be_in_viewport(ratio=0.99)
    button(page, "Accept").click()
    page.locator(".hand").wait_for()
    assert id_on(page) == offer.id


def test_a_rated_game_links_to_its_players_once_over_and_its_rematch_is_not_rated(visit, own):
    api = own().api
    ada, bo = Player(api), Player(api)
    mine, theirs = ada.seek(), bo.seek()
    page = visit(seat=mine, player=ada, origin=api.url)
    page.locator(".hand").wait_for()
    expect(page.locator(".seats a")).to_have_count(0)
    ok(theirs.act("leave"))
    says(page.locator(".ending"), "A rematch is not rated.")
    ok(theirs.act("rematch"), 201)
    says(page.locator(".ending"), "wants a rematch. A rematch is not rated.")
    link(page, bo.name).click()
    says(page.locator("h1"), bo.name)


def test_enter_after_the_last_move_starts_nothing(visit, api):
    ada, _ = api.position("R2 / Y5", "R0|R4|R5")
    page = visit(seat=ada)
    choose(page, "R2")
    page.keyboard.press("3")
    says(caption(page), "You line up four red tiles across.")
    expect(status(page)).to_be_focused()
    expect(page.locator(".won .tile:not(.winning)")).to_have_count(0)
    page.keyboard.press("Enter")
    link(page, "Replay").click()
    assert (id_on(page), ada.get()["rematch"]) == (ada.id, None)


def test_in_french_a_round_ends_with_a_summary_that_stays_in_sight(visit, api):
    terms = {"target_score": 50, "scoring": "tiles"}
    ada, _ = api.position("R2 / Y5 G1S", "R0|R4|R5", name="Ada", **terms)
    page = visit(seat=ada, locale="fr-CA")
    drop(page, "R2", 3)
    summary = page.locator(".summary")
    says(summary, "Vous gagnez la manche 1 avec quatre tuiles rouges à l’horizontale")
    says(summary, "et marquez 21 points.")
    says(summary, "Il vous manque 29 points pour arriver à 50.")
    expect(summary.locator(".winning")).to_have_count(4)
    says(summary, "10 pour la manche + 11 chez Invité")
    summary.get_by_role("button").press("Enter")
    expect(summary).to_have_count(0)
    expect(page.locator(".hand button").first).to_be_focused()
    page.reload()
    expect(page.locator(".last-round .winning")).to_have_count(4)
    expect(page.locator(".score")).to_have_text(["21", "0"])
    assert page.locator("html").get_attribute("lang") == "fr"


@pytest.mark.slow
@pytest.mark.parametrize("size", [(320, 568), (568, 320)])
def test_a_summary_of_four_scores_fits_a_small_phone(visit, api, size):
    terms = {"target_score": 100, "scoring": "tiles", "name": "Marie-Charlotte"}
    ada, *_ = api.position("R2 / Y5 Y2 Y3 / G1S G2 G3 / B0 B1 B3", "R0|R4|R5", **terms)
    page = visit(seat=ada, locale="fr", viewport={"width": size[0], "height": size[1]})
    drop(page, "R2", 3)
    for part in (".standing", ".sum", "button"):
        expect(page.locator(f".summary {part}")).to_be_in_viewport(ratio=0.99)


def test_the_start_and_the_end_come_into_sight_on_a_scrolled_phone(visit, api):
    ada = api.create()
    page = visit(seat=ada, **SMALL_PHONE)
    button(page, "Leave").scroll_into_view_if_needed()
    expect(status(page)).not_to_be_in_viewport()
    api.join(ada.id)
    expect(page.locator(".hand")).to_be_in_viewport(ratio=0.99)
    expect(status(page)).to_be_in_viewport(ratio=0.99)
    button(page, "Resign").click()
    says(status(page), "you resigned")
    expect(status(page)).to_be_in_viewport(ratio=0.99)


def test_the_points_are_added_up_from_the_hands_that_were_counted(visit, api):
    ada, bo, cy = api.position("R2 / Y5 G1S / B3", "R0|R4|R5", rounds=2, scoring="tiles")
    page = visit(seat=bo)
    ada.play("R2 3")
    total = page.locator(".last-round .sum")
    says(total, "10 for the round + 11 from Guest 2")
    says(total, "+ 3 from Guest 3")
    says(total, "= 24")
    own, other = total.get_by_role("img").all()
    expect(own).to_have_text("51+5")  # two tiles, and what the second's action adds
    expect(own).to_have_accessible_name("yellow 5 and green 1 (swap)")
    expect(other).to_have_accessible_name("blue 3")
    for seat in (ada, cy):
        ok(seat.act("leave"))
    link(page, "Replay").click()
    says(page.locator(".round-ends .sum"), "+ 3 from Guest 3")
    expect(page.locator(".round-ends .tile")).to_have_count(3)


@pytest.mark.parametrize(
    ("terms", "why"),
    [
        ({"age": 9}, "You start, as the youngest to give an age."),
        ({}, ": it was drawn by lot."),
        ({"first_seat": 1}, "Guest 2 starts: the game was set up that way."),
    ],
)
def test_the_start_says_who_opens_and_why(visit, api, terms, why):
    ada = api.create(**terms)
    api.join(ada.id)
    says(caption(visit(seat=ada)), why)


def test_a_draw_gives_its_reason(visit, api):
    page = visit(seat=api.position("Y5 / R0", NEARLY_DRAWN)[0])
    drop(page, "Y5", 6)
    says(status(page), "A draw")
    says(caption(page), "no tile that is left fits anywhere")


def test_a_round_that_went_on_too_long_gives_that_reason(visit):
    tell = """async () => {
        const { TableState } = await import("/sdk/src/table/state.js");
        const { applyAndDescribe } = await import("/sdk/src/table/view.js");
        const { words } = await import("/js/words/words.js");
        const table = new TableState({ seats: [], options: { rounds: 1 } }, words);
        return applyAndDescribe(table, [
            { type: "from_a_later_release" },
            ...["turn_limit", "from_a_later_release"].map((reason) => (
                { type: "round_ended", winner: null, points: 0, line: null, board: [], reason }
            )),
        ]);
    }"""
    assert visit().evaluate(tell) == [
        "The round is a draw: no one made a line in 500 turns.",
        "The round is a draw.",
    ]


def test_whoever_is_out_of_time_or_only_watching_is_told(visit, api, stack):
    ada, _, _ = api.start(players=3, name="Ada", first_seat=0, turn_seconds=300)
    page, watcher = visit(seat=ada), visit(f"/#/game/{ada.id}")
    says(watcher.locator(".tray"), "Every seat is taken, so you are watching.")
    expect(watcher.locator(".back")).to_have_count(9)
    assert watcher.locator(".in-sight .tile").count() == 0
    assert do_job(stack.redis, CLOCK, ada.id, seconds_later=301)
    says(page.locator(".tray"), "You ran out of time, so you are out.")
    assert do_job(stack.redis, CLOCK, ada.id, seconds_later=602)
    says(status(watcher), "Guest 2 wins: Guest ran out of time")


def test_no_rematch_is_offered_to_a_closed_account(visit, api):
    bo = Player(api)
    ada = api.create()
    ok(api.join(ada.id, bo.token).act("leave"))
    page = visit(seat=ada)
    button(page, "Rematch").click()
    eventually(lambda: "rematch_offered" in [each["type"] for each in bo.notices()])
    assert api.request("DELETE", "/v1/me", bo.token).is_success
    says(status(page), f"{bo.name} declined the rematch.")
    link(page, "Back to the last game").click()
    button(page, "Rematch").click()
    says(notice(page), "A player of this game has closed their account")


def test_a_summary_with_tile_points_shows_the_line_on_a_short_phone(visit, api):
    ada, _ = api.position("R2 / Y5 G1S B3", "R0|R4|R5", rounds=2, scoring="tiles")
    page = visit(seat=ada, viewport={"width": 375, "height": 553})
    drop(page, "R2", 3)
    line = page.locator(".summary :is(.line .tile, .winning):visible")
    expect(line).to_have_count(4)
    for part in (line.last, page.locator(".summary .sum")):
        expect(part).to_be_in_viewport(ratio=0.99)
