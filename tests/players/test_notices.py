"""One connection tells a player everything."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from quatro.store import notices
from quatro.store.write_batch import WriteBatch
from tests.support.api import ok, refused
from tests.support.ladder import Player
from tests.support.servers import eventually
from tests.support.stored import service_on


def wait_for_notices(player, after=0):
    return player.api.get("/v1/me/notices", player.token, after=after, wait="change")


def test_a_wait_hears_of_a_games_start_and_then_of_its_end(api):
    ada = Player(api)
    host = api.create(ada.token)
    assert ok(api.get("/v1/me/notices", ada.token, wait="change", timeout=0.05)) == {"items": []}
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(wait_for_notices, ada)
        guest = api.join(host.id)
        (started,) = ok(waiting.result())["items"]
    guest.act("leave")
    (ended,) = ok(wait_for_notices(ada, after=1))["items"]
    events = host.events()
    common = {"game": host.id, "tournament": None}
    assert started == {"id": 1, "type": "game_started", "at": events[1]["at"], **common}
    assert ended == {"id": 2, "type": "game_finished", "at": events[-1]["at"], **common}
    assert [record["id"] for record in ada.history()] == [host.id]  # it is there by then
    refused(wait_for_notices(ada, after=3), 422, "invalid_request")


@pytest.mark.parametrize(("method", "path"), [("POST", "/v1/me/token"), ("DELETE", "/v1/me")])
def test_the_end_of_a_token_ends_its_wait(own, method, path):
    api = own(worker=False, real=True).api
    ada = Player(api)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(wait_for_notices, ada)
        eventually(lambda: api.metric("quatro_waiters"))
        assert api.request(method, path, ada.token).is_success
        refused(waiting.result(timeout=10), 401, "unauthorized")


def test_the_last_thousand_are_kept_so_a_gap_shows(stack, api):
    ada, plan = Player(api), WriteBatch()
    for number in range(1005):
        notices.send(plan, ada.name, notices.Notice(at=number, type="game_started", game="x"))
    plan.execute(service_on(stack.redis).connection)
    assert [notice["id"] for notice in ada.notices()] == list(range(6, 1006))
    assert [notice["id"] for notice in ada.notices(after=1003)] == [1004, 1005]
