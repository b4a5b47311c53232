"""Which card calls a signed-in player, when several wait, and where it stands."""

import pytest
from playwright.sync_api import expect

from tests.support.api import ok
from tests.support.ladder import Player
from tests.support.page import button, card, click_again, fail, id_on, link, notice, saying, says
from tests.support.servers import eventually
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
    for waiting in (ed.name, di.name, cy.name, bo.name):
        says(card(page), waiting)
        button(page, "Later").click()
    says(card(page), "Friday")
    button(page, "Close").click()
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


def test_a_double_click_on_decline_declines_one_challenge(visit, api):
    ada, bo, cy = (Player(api) for _ in range(3))
    api.create(bo.token, invite=[ada.name])
    second = api.create(cy.token, invite=[ada.name])
    page = visit("/#/leaderboard", player=ada)
    button(page, "Decline").click()
    says(card(page), cy.name)
    click_again(button(page, "Decline"))
    button(page, "Accept").click()
    expect(page.locator(".hand button")).to_have_count(3)
    assert id_on(page) == second.id


def test_a_challenge_keeps_its_card_if_decline_fails(visit, api):
    ada, bo = Player(api), Player(api)
    api.create(bo.token, invite=[ada.name])
    page = visit("/#/leaderboard", player=ada)
    fail(page, "**/decline")
    button(page, "Decline").click()
    says(notice(page), "The service has a problem.")
    page.unroute("**/decline")
    button(page, "Decline").click()
    expect(card(page)).to_be_empty()
    assert ada.invitations() == []


def test_the_tabs_title_shows_a_challenge_on_any_screen(visit, api):
    ada, bo = Player(api), Player(api)
    page = visit("/#/leaderboard", player=ada)
    expect(page).to_have_title("Leaderboard · Quatro")
    api.create(bo.token, invite=[ada.name])
    expect(page).to_have_title(saying(f"● {bo.name} challenges you · Leaderboard · Quatro"))
    link(page, "Players").click()
    expect(page).to_have_title(saying("challenges you · Players · Quatro"))
    button(page, "Later").click()
    expect(page).to_have_title("Players · Quatro")


def test_news_that_came_while_the_page_was_closed_stays_until_it_is_read(visit, own):
    api = own(abandon_seconds=1).api
    ada, bo, cy = (Player(api, name) for name in ("ada", "bob", "cyd"))
    page = visit("/#/leaderboard", player=ada, origin=api.url)
    eventually(lambda: page.evaluate("localStorage['quatro:notice:ada']"))
    page.goto("about:blank")

    def ends(challenge, how=lambda _: None):
        how(challenge)
        eventually(lambda: ("invitation_ended", challenge.id) in heard("game"))

    def heard(subject):
        return [(each["type"], each[subject]) for each in ada.notices()]

    def declined_by(player):
        return lambda game: ok(api.post(f"{game.path}/decline", token=player.token))

    ends(api.create(ada.token, invite=["bob"]), declined_by(bo))
    ends(api.create(ada.token, invite=["cyd"], turn_seconds=1))
    ends(api.create(bo.token, invite=["ada"], turn_seconds=1))
    ends(api.create(cy.token, invite=["ada"]), lambda game: ok(game.act("leave")))
    # She knows what she did herself.
    ends(api.create(bo.token, invite=["ada"]), declined_by(ada))
    ends(api.create(ada.token, invite=["bob"]), lambda game: ok(game.act("leave")))
    cup = Cup(bo, "Friday", bots=["random"], games=1)
    cup.begin([ada])
    cup.play_out([ada])
    eventually(lambda: ("tournament_finished", cup.id) in heard("tournament"))

    page.goto(f"{api.url}/#/leaderboard")
    for news in (
        "The tournament Friday is over.",
        "cyd’s challenge was called off.",
        "bob’s challenge ran out of time.",
        "cyd has not answered your challenge in time.",
        "bob declined your challenge.",
    ):
        says(card(page), news)
        page.reload()
        says(card(page), news)
        button(page, "Close").click()
    expect(card(page)).to_be_empty()


def test_a_tournaments_cancellation_is_told_even_on_the_clock(visit, api):
    ada, bo = Player(api), Player(api)
    cup = Cup(bo, "Friday")
    cup.begin([ada, bo])
    page = visit(player=ada)
    expect(page.locator(".hand button")).to_have_count(3)
    ok(cup.cancel())
    says(card(page), "Friday was cancelled.This game no longer counts in it. It still shows as won")


@pytest.mark.parametrize(("width", "height"), [(320, 568), (360, 640), (640, 360), (1200, 800)])
def test_cards_and_refusals_leave_the_game_and_the_menu_in_sight(visit, api, width, height):
    ada, bo = Player(api), Player(api, f"a-rather-long-name-{width}")
    mine = api.create(ada.token, first_seat=0)
    api.join(mine.id)
    api.create(bo.token, invite=[ada.name], rounds=3, turn_seconds=300)
    page = visit(seat=mine, player=ada, locale="fr", viewport={"width": width, "height": height})
    expect(page.locator(".hand button")).to_have_count(3)
    says(card(page), "vous défie")

    def check(message):
        for part in (".seats", ".status", ".play > .rack", ".hand", "nav"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
            assert not overlap(message.bounding_box(), page.locator(part).bounding_box()), part

    check(card(page))
    fail(page, "**/decline")
    button(page, "Refuser").click()
    says(notice(page), "Le service a un problème.")
    button(page, "Plus tard").click()
    check(notice(page))


def overlap(one, other):
    return all(
        one[start] < other[start] + other[size] and other[start] < one[start] + one[size]
        for start, size in (("x", "width"), ("y", "height"))
    )
