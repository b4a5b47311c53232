"""Which card calls a signed-in player, when several wait, and where it stands."""

import pytest
from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.ladder import Player
from tests.support.page import button, card, says
from tests.support.tournaments import Cup

pytestmark = pytest.mark.slow


def start_game(api, host, rival, **terms):
    return api.join(api.create(host.token, **terms).id, rival.token)


def test_the_shortest_clock_comes_first_and_results_come_last(visit, own):
    api = own().api
    ada, bo, cy, di, ed = (Player(api) for _ in range(5))
    api.create(ed.token, invite=[ada.name])
    page = visit("/#/leaderboard", player=ada, origin=api.url)
    button(page, "Decline").click()  # the page is now listening for notices
    cup = Cup(bo, "Friday")
    ok(cup.enter(ada))
    ok(cup.cancel())
    says(card(page), "Friday")
    start_game(api, ada, bo, turn_seconds=86400)
    says(card(page), bo.name)
    api.create(cy.token, invite=[ada.name])
    says(card(page), cy.name)
    start_game(api, ada, di, turn_seconds=3600)
    says(card(page), di.name)
    start_game(api, ada, ed, turn_seconds=300)
    for waiting in (ed.name, di.name, cy.name, bo.name, "Friday"):
        says(card(page), waiting)
        button(page, "Later").click()
    expect(card(page)).to_be_empty()


def test_a_running_clock_calls_after_a_reload(visit, api):
    ada, bo = Player(api), Player(api)
    start_game(api, ada, bo, turn_seconds=300)
    page = visit("/#/leaderboard", player=ada)
    says(card(page), f"Your game against {bo.name} has started, and it has a clock.")


def test_a_challenge_waits_until_one_is_off_the_clock(visit, api):
    ada, bo = Player(api), Player(api)
    theirs = start_game(api, ada, bo, turn_seconds=300)
    api.create(bo.token, invite=[ada.name])
    page = visit(player=ada)
    button(page, "Later").click()
    says(card(page), "challenges you")
    page.locator(f'.rows [href*="{theirs.id}"]').click()
    expect(card(page)).to_be_empty()
    ok(theirs.act("leave"))
    says(card(page), "challenges you")


@pytest.mark.parametrize(("width", "height"), [(320, 568), (360, 640), (640, 360), (1200, 800)])
def test_a_card_leaves_the_board_the_hand_and_the_menu_free(visit, api, width, height):
    ada, bo = Player(api), Player(api)
    mine = api.create(ada.token)
    api.join(mine.id)
    api.create(bo.token, invite=[ada.name], rounds=3, turn_seconds=300)
    page = visit(seat=mine, player=ada, locale="fr", viewport={"width": width, "height": height})
    expect(page.locator(".hand button")).to_have_count(3)
    says(card(page), bo.name)
    cover = card(page).bounding_box()
    for part in (".play > .rack", ".hand", "nav"):
        assert not overlap(cover, page.locator(part).bounding_box()), part


def overlap(one, other):
    return all(
        one[start] < other[start] + other[size] and other[start] < one[start] + one[size]
        for start, size in (("x", "width"), ("y", "height"))
    )
