"""What each release's page left in the browser must open in today's.

The keys and values are spelled out as those releases wrote them, so never update them.
"""

import secrets
import time

from playwright.sync_api import expect

from tests.support.ladder import Player
from tests.support.page import field, link, rows, saved, says, status


def own_seat(page, game, seat):
    page.goto(f"{page.url.partition('#')[0]}#/game/{game}?seat={seat}")
    expect(page.locator(".seats .own")).to_have_attribute("data-seat", str(seat))


def test_what_1_0_0_saved(visit, api):
    ada, _ = api.position("R2 / Y5")
    # The browser kept a game's first token, and each tab its own.
    first = api.create(players=3)
    second = api.join(first.id)
    local = {ada.id: ada.token, first.id: first.token, "recent": [first.id], "name": "Ada"}
    page = visit(script=saved(local, in_tab={first.id: second.token}))

    expect(field(page, "Your name")).to_have_value("Ada")
    page.reload()  # the page has now written them in its own way
    link(rows(page, "Your games"), "Play").click()
    says(status(page), "Your turn")
    own_seat(page, first.id, 0)
    own_seat(page, first.id, 1)


def test_a_guests_seats_and_settings_that_1_1_0_saved(visit, api):
    ada, _ = api.position("R2 / Y5")
    host, key, now = api.create(players=3), secrets.token_hex(16), int(1000 * time.time())
    joined = api.post(f"/v1/games/{host.id}/seats", {"name": "Ada"}, key=key)
    assert joined.status_code == 201  # but the page never got this answer
    local = {
        f"seat:{ada.token}": {"game": ada.id, "token": ada.token, "seat": 0, "at": now},
        f"pending:{key}": {
            "route": "/v1/games/{id}/seats",
            "request": {"path": {"id": host.id}, "body": {"name": "Ada"}},
            "key": key,
            "at": now,
            "from": f"#/game/{host.id}",
        },
        "name": "Ada",
        "language": "fr",
    }
    page = visit(script=saved(local))

    expect(field(page, "Votre nom")).to_have_value("Ada")
    own_seat(page, ada.id, 0)
    says(status(page), "À vous")
    own_seat(page, host.id, 1)
    assert len(host.get()["seats"]) == 2


def test_a_player_that_1_1_0_saved(visit, api):
    player = Player(api)
    seat = api.create(player.token)
    local = {
        "player": {"name": player.name, "token": player.token},
        f"notice:{player.name}": 0,
        f"called:{player.name}": [seat.id],
    }
    page = visit(script=saved(local))

    expect(page.get_by_role("link", name=player.name).first).to_be_visible()
    own_seat(page, seat.id, 0)
