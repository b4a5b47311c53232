"""A private tournament's id is its invitation, so its games do not give it away."""

import pytest

from tests.support.api import ok
from tests.support.every_route import operations
from tests.support.ladder import Player
from tests.support.servers import eventually
from tests.support.tournaments import Cup


def all_that_is_shown(api, token, **names):
    """By every route that reads, in each of its forms."""
    shown = []
    for name, (method, path, _) in operations().items():
        if method != "GET" or not path.startswith("/v1/") or name == "games.stream":
            continue
        for query in ({}, {"format": "text"}, {"version": 1}):
            shown.append(api.get(path.format(**names), token, **query).text)
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with api.stream(f"/v1/games/{names['id']}/stream", headers) as updates:
        shown.append(str(next(filter(None, updates))))
    return "\n".join(shown)


@pytest.mark.parametrize("public", [False, True])
def test_a_spectator_learns_only_a_public_tournaments_id(api, public):
    ada, bob, stranger = Player(api), Player(api), Player(api)
    cup = Cup(ada, public=public, games=1)
    cup.begin([ada, bob])
    seat = eventually(lambda: cup.seat_of(ada))

    def check():
        assert seat.get()["tournament"] == cup.id
        for token in (None, stranger.token):
            assert ok(api.get(seat.path, token))["tournament"] == (cup.id if public else None)
            shown = all_that_is_shown(api, token, id=seat.id, name=ada.name, other=bob.name)
            assert seat.id in shown and (cup.id in shown) == public

    check()
    ok(seat.act("leave"))
    cup.until_over()
    assert eventually(ada.history)[0]["tournament"] == cup.id
    check()
