"""Declarations that would be unsafe are refused, and a view cannot skip what it declares."""

from typing import NamedTuple

import pytest

from quatro.api import responses
from quatro.api.app import RESOURCES
from quatro.api.auth import Credential, Viewer
from quatro.api.blueprint import GAME_IN_PATH, ApiBlueprint, BadRoute
from quatro.api.context import wait_for
from quatro.api.resources.events import StreamQuery
from quatro.api.resources.health import Health
from quatro.api.responses import Response
from tests.support.ladder import Player
from tests.support.servers import ROOT


def test_every_resource_is_listed():
    modules = ROOT.glob("service/quatro/api/resources/*.py")
    declaring = {path.stem for path in modules if "= ApiBlueprint(" in path.read_text()}
    assert declaring == {blueprint.import_name.rpartition(".")[2] for blueprint in RESOURCES}


@pytest.mark.parametrize("kind", Credential.__subclasses__(), ids=lambda kind: kind.__name__)
def test_a_view_that_ignores_its_token_is_guarded_all_the_same(make_app, api, kind):
    app = make_app(app_key=(app_key := "k" * 32))
    blueprint, ran = ApiBlueprint("careless", __name__, path_parameters=GAME_IN_PATH), []

    @blueprint.post("/v1/games/<id>/careless")
    def careless(who: kind, query: StreamQuery) -> Response[Health]:
        ran.append(who)
        return responses.json({"status": "ok"})

    app.register_blueprint(blueprint)
    client, player = app.test_client(), Player(api)
    game = api.create(player.token)

    def status(token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return client.post(f"{game.path}/careless", headers=headers).status_code

    wrong = ["nonsense", player.token[:-40] + "0" * 40]
    wrong += [None] * kind.required + [api.create().token] * (kind.__name__ != "PlayerOrGuest")
    assert ({status(token) for token in wrong}, ran) == ({401}, [])
    assert status(app_key if kind.__name__ == "AppBackend" else player.token) == 200


def test_faulty_declarations_are_refused_by_name():
    def untyped(): ...
    def misspelt(bdoy: int) -> Response[Health]: ...
    def unguarded(who: str) -> Response[Health]: ...
    def gameless(who: Viewer) -> Response[Health]: ...
    def plain() -> Response[Health]: ...

    for view, rule, options, fault in [
        (untyped, "/x", {}, "must return"),
        (misspelt, "/x", {}, "takes `bdoy`"),
        (unguarded, "/x", {}, "Credential"),
        (gameless, "/x", {}, "needs <id>"),
        (plain, "/x/<club>", {}, "describe the path parameter `club`"),
        (plain, "/x", {"limit": "jion"}, "unknown limit"),
    ]:
        with pytest.raises(BadRoute, match=fault):
            ApiBlueprint("games", __name__).get(rule, **options)(view)


class Count(NamedTuple):
    version: int


def test_anything_with_versions_can_be_waited_for(stack, app):
    redis = stack.redis.client

    class Counter:
        def channels(self):
            return ["count"]

        def state_from_news(self, news):
            return None

        def fetch_state(self):
            count = Count(redis.incr("count"))
            redis.publish("count", count.version + 1)
            return count

    with app.test_request_context(), wait_for(Counter()) as wait:
        assert wait.until(lambda now: now.version == 3, 60) == Count(3)
    assert app.extensions["quatro"].waiters.count == 0
