"""Postman's importer turns the spec into requests that work as they are, when newman sends them."""

import json
from copy import deepcopy
from typing import NamedTuple

import pytest

from tests.clients.commands import npm_install, run
from tests.support import needs
from tests.support.api import ok
from tests.support.contract import spec
from tests.support.servers import ROOT

pytestmark = pytest.mark.slow

RESOLUTION = "parametersResolution=Example"


class Answer(NamedTuple):
    status: int
    text: str


def requests_in(folder):
    for item in folder["item"]:
        yield from requests_in(item) if "item" in item else [item]


class Postman:
    """The imported collection, with its requests keyed by the spec's operation ids."""

    def __init__(self, folder):
        self.folder = folder
        tools = ("newman@6.2.2", "openapi-to-postmanv2@6.4.6")
        npm_install(folder, needs.program("npm"), *tools)
        options = ("-s", ROOT / "openapi.yaml", "-o", "imported.json")
        run(folder, "node_modules/.bin/openapi2postmanv2", *options, "-O", RESOLUTION)
        self.collection = json.loads((folder / "imported.json").read_text())
        self.requests, self.operations = {}, {}
        for item in requests_in(self.collection):
            steps = item["request"]["url"]["path"]
            path = "".join(f"/{{{step[1:]}}}" if step[0] == ":" else f"/{step}" for step in steps)
            operation = spec()["paths"][path][item["request"]["method"].lower()]
            self.requests[operation["operationId"]] = item
            self.operations[operation["operationId"]] = operation

    def send(self, names, path_values=None, **variables):
        """Sends the requests in turn, filling in only what a user must, and returns the answers."""
        items = [deepcopy(self.requests[name]) for name in names]
        for item in items:
            for variable in item["request"]["url"].get("variable", ()):
                variable["value"] = (path_values or {}).get(variable["key"], variable["value"])
        (self.folder / "sent.json").write_text(json.dumps({**self.collection, "item": items}))
        settings = [f"--env-var={name}={value}" for name, value in variables.items()]
        report = ("--reporters", "json", "--reporter-json-export", "report.json")
        run(self.folder, "node_modules/.bin/newman", "run", "sent.json", *settings, *report)
        executions = json.loads((self.folder / "report.json").read_text())["run"]["executions"]
        answers = [execution["response"] for execution in executions]
        return [
            Answer(answer["code"], bytes(answer["stream"]["data"]).decode(errors="replace"))
            for answer in answers
        ]


@pytest.fixture(scope="module")
def postman(tmp_path_factory):
    return Postman(tmp_path_factory.mktemp("postman"))


def refusals(names, answers):
    return {name: each for name, each in zip(names, answers, strict=True) if each.status >= 300}


def test_creating_a_game_twice_gives_two_games(postman, stack):
    answers = postman.send(["games.create"] * 2, baseUrl=stack.url)
    assert [answer.status for answer in answers] == [201, 201]
    first, second = (json.loads(answer.text) for answer in answers)
    assert first["game"]["id"] != second["game"]["id"] and first["token"] != second["token"]


def test_a_request_fails_only_for_want_of_a_token_or_an_id(postman, own):
    assert len(postman.requests) == sum(map(len, spec()["paths"].values()))
    # The examples of webhooks name a host that is not ours, which the service might look up.
    names = [name for name, item in postman.requests.items() if item["request"]["method"] != "PUT"]
    answers = postman.send(names, baseUrl=own(real=True).api.url)
    expected = {}
    for name in names:
        operation = postman.operations[name]
        if operation["security"] == [{"token": []}]:
            expected[name] = 401
        elif any(parameter["in"] == "path" for parameter in operation["parameters"]):
            expected[name] = 404
    assert {name: each.status for name, each in refusals(names, answers).items()} == expected


def test_a_seat_plays_the_examples_of_moves_and_reads_its_game(postman, served):
    ada, _ = served.position("R2 / Y5", "R0|R4|R5")  # The example of a move wins here.
    names = ["moves.place"] + [
        name
        for name, item in postman.requests.items()
        if item["request"]["method"] == "GET"
        and item["request"]["url"]["path"][:2] == ["v1", "games"]
        and "webhook" not in name
    ]
    answers = postman.send(names, {"id": ada.id}, baseUrl=served.url, bearerToken=ada.token)
    assert refusals(names, answers) == {} and "games.stream" in names
    assert json.loads(answers[0].text)["result"] == {"winners": [0], "reason": "line"}


def test_a_player_runs_a_tournament_and_reads_their_lists(postman, own):
    api = own(real=True).api
    (registered,) = postman.send(["players.register"], baseUrl=api.url)
    variables = {"baseUrl": api.url, "bearerToken": json.loads(registered.text)["token"]}
    (created,) = postman.send(["tournaments.create"], **variables)
    values = {"id": json.loads(created.text)["id"], "name": "ada-bot", "other": "bo"}
    ok(api.post("/v1/players", {"name": "bo"}), 201)
    names = ["tournaments.enter", "tournaments.start", "tournaments.cancel"] + [
        name
        for name, item in postman.requests.items()
        if item["request"]["method"] == "GET"
        and name.startswith(("me.", "players.", "tournaments."))
        and "webhook" not in name
    ]
    assert refusals(names, postman.send(names, values, **variables)) == {}
