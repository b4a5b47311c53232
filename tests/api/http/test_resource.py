"""Declarations that would be unsafe are refused, and a view cannot skip what it declares."""

from typing import NamedTuple

import pytest
from flask import request

from quatro.api import app, create_app
from quatro.api.http import answers
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.credentials import Credential, Viewer
from quatro.api.http.lasting import Held
from quatro.api.http.resource import GAME_IN_PATH, BadRoute, Resource, endpoints_of
from quatro.api.http.routing import add_route
from quatro.api.site.health import Health
from quatro.errors import Code, Refusal
from quatro.settings import Settings
from tests.support.ladder import Player
from tests.support.servers import ROOT


def serving(stack, resource):
    flask = create_app(Settings(redis_url=stack.redis.url))
    for endpoint in resource.endpoints:
        add_route(flask, flask.extensions["quatro"], endpoint)
    flask.extensions["quatro"].turns.stopping = True  # which ends its heartbeat
    return flask


def test_every_resource_is_listed():
    declaring = [
        path
        for path in ROOT.glob("service/**/*.py")
        if "\nresource = Resource(" in path.read_text()
    ]
    assert len(declaring) == len(set(app.RESOURCES)) > 5


@pytest.mark.parametrize("kind", Credential.__subclasses__(), ids=lambda kind: kind.__name__)
def test_a_view_that_ignores_its_token_is_guarded_all_the_same(stack, api, kind):
    resource, ran = Resource("games", path_parameters=GAME_IN_PATH), []
    (query,) = {e.query for e in endpoints_of(app.RESOURCES) if e.name == "games.stream"}

    @resource.route("POST", "/v1/games/{id}/careless")
    def careless(who: kind, query: query) -> Answer[Health]:
        ran.append(who)
        return answers.json({"status": "ok"})

    client, player = serving(stack, resource).test_client(), Player(api)
    game = api.create(player.token)

    def status(token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return client.post(f"{game.path}/careless", headers=headers).status_code

    wrong = ["nonsense", player.token[:-40] + "0" * 40]
    wrong += [None] * kind.required + [api.create().token] * (kind.__name__ != "Newcomer")
    assert ({status(token) for token in wrong}, ran) == ({401}, [])
    assert status(player.token) == 200


def test_a_route_that_would_be_missing_from_the_spec_stops_the_start(monkeypatch):
    for tag, fault in (("gmaes", "tag `gmaes` is unknown"), ("games", "make generate")):
        resource = Resource(tag)

        @resource.route("GET", "/v1/extra")
        def extra() -> Answer[Health]: ...

        with monkeypatch.context() as patch, pytest.raises(BadRoute, match=fault):
            patch.setattr(app, "RESOURCES", (*app.RESOURCES, resource))
            create_app(Settings(redis_url="redis://unused"))


def test_faulty_declarations_are_refused_by_name():
    def untyped(): ...
    def misspelt(bdoy: int) -> Answer[Health]: ...
    def unguarded(who: str) -> Answer[Health]: ...
    def gameless(who: Viewer) -> Answer[Health]: ...
    def plain() -> Answer[Health]: ...

    for view, path, fault in [
        (untyped, "/x", "must return"),
        (misspelt, "/x", "takes `bdoy`"),
        (unguarded, "/x", "Credential"),
        (gameless, "/x", "needs {id}"),
        (plain, "/x/{club}", "describe the path parameter `club`"),
    ]:
        with pytest.raises(BadRoute, match=fault):
            Resource("games").route("GET", path)(view)
    twin = Resource("rules")
    twin.route("GET", "/v1/rules")(plain)
    with pytest.raises(BadRoute, match="declared twice"):
        endpoints_of([*app.RESOURCES, twin])


class Count(NamedTuple):
    version: int


@pytest.mark.parametrize("ending", ["answers", "raises", "waits", "is refused later"])
def test_a_wait_on_any_subject_ends_with_its_call(stack, ending):
    resource, redis, name = Resource("games"), stack.redis.client, f"count of {ending}"

    class Counter:
        def channels(self):
            return [name]

        def told(self, news):
            return None

        def look(self):
            count = Count(redis.incr(name))
            redis.publish(name, count.version + 1)
            return count

    @resource.route("GET", "/v1/count")
    def count(call: Call) -> Answer[Health]:
        wait = call.begin_wait(Counter())

        def later():
            if ending == "is refused later":
                raise Refusal(Code.NOT_FOUND, "It has gone")
            return answers.json({"status": wait.until(lambda now: now.version == 3, 60).version})

        if ending == "raises":
            raise Refusal(Code.NOT_FOUND, "It has gone")
        return answers.json({"status": 3}) if ending == "answers" else Held(call, later)

    flask = serving(stack, resource)
    answer = flask.test_client().get("/v1/count").json
    assert answer["status"] == (3 if ending in ("answers", "waits") else 404)
    assert not flask.extensions["quatro"].waiters.open


def test_hooks_that_a_deployment_adds_still_see_every_request(stack, api):
    flask, (ada, _) = serving(stack, Resource("games")), api.position("R2 / Y5")
    flask.before_request(lambda: ("Closed", 403) if request.path == "/v1/rules" else None)

    @flask.after_request
    def sign(response):
        response.headers["X-Ours"] = "yes"
        return response

    client = flask.test_client()
    assert client.get("/v1/rules").status_code == 403
    for path, status in ((f"{ada.path}?wait=turn&timeout=0.01", 200), ("/v1/games/x", 404)):
        answer = client.get(path)
        assert (answer.status_code, answer.headers["X-Ours"], answer.is_json) == (
            status,
            "yes",
            True,
        )
