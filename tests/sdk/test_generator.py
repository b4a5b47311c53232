"""The generator, given operations that the service does not have yet."""

import asyncio
import importlib
import inspect
import json
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path
from typing import Annotated, Literal, NotRequired, TypedDict

import httpx2
import pytest
import yaml

from quatro.views.schemas import Added
from tests.clients.additions import spec_answering
from tests.support.contract import spec
from tests.support.servers import ROOT

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
TEXTS = {"type": "array", "items": TEXT}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def parameter(place, name, schema=TEXT, **more):
    return {"in": place, "name": name, "schema": schema, **more}


def body(schema, media_type="application/json"):
    return {"content": {media_type: {"schema": schema}}}


def fields(**properties):
    return {"type": "object", "properties": properties}


def success(content):
    return {"200": {"content": content}}


def items(media_type, model):
    return {**success({media_type: {"x-message": ref(model)}}), "204": {}}


def operation(name, **more):
    return {"operationId": f"games.{name}", "summary": "Try", "responses": {"204": {}}, **more}


def get(name, **more):
    return {"get": operation(name, **more)}


JSON_NOTE = {"application/json": {"schema": ref("Note")}}
SSE, NDJSON = "text/event-stream", "application/x-ndjson"
NEW_PATHS = {
    "/search/{page-number}": {
        "parameters": [parameter("header", "X-Trace", NUMBER)],
        **get(
            "search",
            description='Quotes, """, and a backslash, \\N, are only prose.',
            parameters=[
                parameter("path", "page-number", NUMBER),
                parameter("query", "from", required=True),
                parameter("query", "type", {**TEXT, "enum": ["only"]}),
                parameter("query", "format", {**TEXT, "enum": ["short", "long"]}),
                parameter("query", "key"),
                parameter("query", "request", TEXTS),
                parameter("header", "Last-Event-ID"),
            ],
        ),
    },
    "/notes": {
        "post": operation(
            "annotate",
            requestBody=body(fields(key=TEXT, format=TEXT, type={**TEXT, "enum": ["only"]})),
        ),
        "put": operation(
            "replace",
            parameters=[parameter("header", "Idempotency-Key")],
            requestBody=body(ref("Note")),
            responses=success({"text/plain": {}, **JSON_NOTE}),
        ),
    },
    "/csv": get("csv", responses=success({"text/csv; charset=utf-8": {}})),
    "/svg": get("svg", responses=success({"image/svg+xml": {}})),
    "/png": get("png", responses=success({"image/png": {}})),
    "/feed": get(
        "feed",
        parameters=[parameter("header", "Last-Event-ID"), parameter("query", "key")],
        responses=items(SSE, "Note"),
    ),
    "/export": get("export", responses=items(NDJSON, "Note")),
    "/history": get("history", responses=items(NDJSON, "Move")),
}


class Facts(TypedDict):
    """An object that may be empty."""

    column: NotRequired[Annotated[int, "A column."]]


class Grown(TypedDict):
    """An answer that has gained fields."""

    old: Annotated[int, "It was always there."]
    maybe: Annotated[str | None, "It may be null.", Added(None)]
    mood: Annotated[Literal["glad", "sad"] | None, "It is an enum.", Added(None)]
    flag: Annotated[bool, "It is a flag.", Added(False)]
    type: Annotated[str, "It is text.", Added("about:blank")]
    names: Annotated[list[str], "It is a list.", Added([])]
    history: Annotated[list[Facts], "It is a list of objects.", Added([])]
    facts: Annotated[Facts, "It is an object.", Added({})]
    counts: Annotated[dict[str, int], "It is a mapping.", Added({})]


def generate(document, package):
    source = package.parent / "openapi.yaml"
    source.write_text(yaml.dump(document, Dumper=yaml.CSafeDumper, sort_keys=False))
    command = [sys.executable, ROOT / "sdk/generator/generate.py", source, package]
    return subprocess.run(command, capture_output=True, text=True)


def forget_sdk():
    names = [name for name in sys.modules if name.partition(".")[0] == "quatro_sdk"]
    return {name: sys.modules.pop(name) for name in names}


@pytest.fixture(scope="module")
def sdk(tmp_path_factory):
    """A copy of the SDK with the new operations, which stands in for the real one meanwhile."""
    package = tmp_path_factory.mktemp("generated") / "quatro_sdk"
    shutil.copytree(ROOT / "sdk/quatro_sdk", package, ignore=shutil.ignore_patterns("__pycache__"))
    document = spec_answering(Grown)
    document["paths"].update(NEW_PATHS)
    document["components"]["schemas"]["Note"] = {
        **fields(text=TEXT, pattern=TEXT),
        "required": ["text"],
    }
    run = generate(document, package)
    assert run.returncode == 0, run.stderr
    real = forget_sdk()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(package.parent)
        try:
            yield importlib.import_module("quatro_sdk")
        finally:
            forget_sdk()
            sys.modules.update(real)


class Chunks(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """A body that arrives in pieces. An exception among them breaks the connection."""

    def __init__(self, chunks):
        self.chunks = chunks

    def __iter__(self):
        for chunk in self.chunks:
            if isinstance(chunk, Exception):
                raise chunk
            yield chunk

    async def __aiter__(self):
        for chunk in self:
            yield chunk


def streamed(media_type, chunks):
    return httpx2.Response(200, headers={"Content-Type": media_type}, stream=Chunks(chunks))


class Caller:
    """Calls a sync or an async client's `games` alike, against canned answers."""

    def __init__(self, sdk, kind):
        self.answers, self.requests = [], []
        mock = httpx2.MockTransport(self._answer)
        if kind == "sync":
            self.games = sdk.Quatro(http=httpx2.Client(transport=mock)).games
        else:
            self.games = sdk.AsyncQuatro(http=httpx2.AsyncClient(transport=mock)).games

    def _answer(self, request):
        self.requests.append(request)
        return self.answers.pop(0)

    def result(self, called):
        return asyncio.run(called) if inspect.iscoroutine(called) else called

    def each(self, iterator, receive):
        async def drain():
            async for item in iterator:
                receive(item)

        if inspect.isasyncgen(iterator):
            asyncio.run(drain())
        else:
            for item in iterator:
                receive(item)

    def all(self, iterator):
        received = []
        self.each(iterator, received.append)
        return received


@pytest.fixture(params=["sync", "async"])
def caller(sdk, request):
    return Caller(sdk, request.param)


def arguments(method):
    return list(inspect.signature(method).parameters)


def test_an_added_field_is_required_in_the_spec_and_has_its_default_in_the_sdk(sdk):
    declared = spec_answering(Grown)["components"]["schemas"]["Grown"]
    assert set(declared["required"]) == set(Grown.__annotations__)
    for grown in (sdk.models.Grown(old=1), sdk.models.Grown.model_validate_json('{"old": 1}')):
        assert (grown.maybe, grown.mood, grown.flag) == (None, None, False)
        assert (grown.type, grown.names, grown.history) == ("about:blank", [], [])
        assert (grown.facts, grown.counts) == (sdk.models.Facts(), {})
        grown.names.append("not shared")
    assert sdk.models.Grown(old=1, facts={"column": 3}).facts.column == 3
    for wrong in ({}, {"old": 1, "flag": None}, {"old": 1, "facts": None}):
        with pytest.raises(ValueError):
            sdk.models.Grown(**wrong)


@pytest.mark.slow
def test_models_with_added_fields_pass_mypy(sdk, tmp_path):
    (tmp_path / "old.py").write_text("from quatro_sdk.models import Grown\nGrown(old=1)\n")
    command = [sys.executable, "-m", "mypy", "--strict", tmp_path / "old.py"]
    folder = Path(sdk.__file__).parents[1]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_path_query_and_header_parameters_are_sent_under_their_own_names(caller):
    caller.answers = [httpx2.Response(204)]
    called = caller.games.search(
        page_number=3,
        from_="Ada",
        type="only",
        format="long",
        key="k",
        request_=["a", "b"],
        x_trace=0,
        last_event_id="9",
    )
    assert caller.result(called) is None
    (sent,) = caller.requests
    assert sent.url.path == "/search/3"
    assert sent.url.query == b"from=Ada&type=only&format=long&key=k&request=a&request=b"
    assert (sent.headers["X-Trace"], sent.headers["Last-Event-ID"]) == ("0", "9")


def test_only_a_required_parameter_must_be_given(caller):
    with pytest.raises(TypeError, match="from_"):
        caller.games.search(3)
    caller.answers = [httpx2.Response(204)]
    caller.result(caller.games.search(3, "Ada"))
    assert caller.requests[0].url.query == b"from=Ada"
    assert "X-Trace" not in caller.requests[0].headers


def test_body_fields_are_sent_whatever_their_names(caller):
    caller.answers = [httpx2.Response(204)]
    caller.result(caller.games.annotate(key="k", format="f", type="only"))
    assert json.loads(caller.requests[0].content) == {"key": "k", "format": "f", "type": "only"}


def test_a_put_sends_its_body_whose_schema_is_also_the_answer(sdk, caller):
    note = {"text": "hi", "pattern": "p"}
    caller.answers = [httpx2.Response(200, json=note)]
    answer = caller.result(caller.games.replace(**note, idempotency_key="once"))
    assert isinstance(answer, sdk.models.Note)
    assert answer.model_dump() == json.loads(caller.requests[0].content) == note
    assert caller.requests[0].headers["Idempotency-Key"] == "once"


def test_what_is_handled_by_hand_gets_no_argument(sdk):
    client = sdk.Quatro()
    assert not {"format", "key", "last_event_id"} & set(arguments(client.games.stream))
    assert "type" not in arguments(client.moves.place)
    assert arguments(client.games.feed) == ["key"]


@pytest.mark.parametrize(("name", "expected"), [("csv", "é"), ("svg", "é"), ("png", "é".encode())])
def test_text_is_a_str_and_anything_else_is_bytes(caller, name, expected):
    method = getattr(caller.games, name)
    caller.answers = [httpx2.Response(200, content="é".encode())]
    assert caller.result(method()) == expected
    assert inspect.signature(method).return_annotation == type(expected).__name__


def test_an_event_stream_resumes_by_its_last_id_and_ends_at_a_204(caller):
    cut = httpx2.ReadError("cut")
    caller.answers = [
        streamed(SSE, [b'id: a\ndata: {"text": "one"}\n\nid: b\ndata: {"te', cut]),
        streamed(SSE, [b"retry: 1000\n\n"]),
        streamed(SSE, ['id: b\ndata: {"text": "two"}\n\nid: é\n\n'.encode()]),
        httpx2.Response(204),
    ]
    assert [note.text for note in caller.all(caller.games.feed())] == ["one", "two"]
    assert [sent.headers.get("Last-Event-ID") for sent in caller.requests] == [None, "a", "a", "é"]
    assert not any(sent.url.query for sent in caller.requests)


def test_lines_are_whole_however_they_arrive(caller):
    content = '{"text": "a\u2028é"}\r\n\n{"text": "b"}\n'.encode()
    caller.answers = [streamed(NDJSON, [bytes([byte]) for byte in content])]
    assert [note.text for note in caller.all(caller.games.export())] == ["a\u2028é", "b"]


def test_lines_may_be_of_a_union(sdk, caller):
    content = b'{"type": "exchange", "tile": "R2"}\n{"type": "bid"}\n'
    caller.answers = [streamed(NDJSON, [content]), streamed(NDJSON, [b"<html>\n"])]
    moves = caller.all(caller.games.history())
    assert list(map(type, moves)) == [sdk.models.ExchangeMove, sdk.models.UnknownMove]
    with pytest.raises(sdk.QuatroError, match="unexpected_answer"):
        caller.all(caller.games.history())


@pytest.mark.parametrize("end", [httpx2.ReadError("cut"), b'{"te'], ids=["cut", "half a line"])
def test_lines_that_break_off_raise_and_are_not_repeated(sdk, caller, end):
    caller.answers = [streamed(NDJSON, [b'{"text": "one"}\n', end])]
    received = []
    with pytest.raises(sdk.ConnectionFailed, match="broke off"):
        caller.each(caller.games.export(), received.append)
    assert [note.text for note in received] == ["one"]


def test_lines_are_asked_for_again_until_the_first_has_come(sdk, caller):
    caller.answers = [
        httpx2.Response(503),
        streamed(NDJSON, [b'{"te', httpx2.ReadError("cut")]),
        streamed(NDJSON, [b'{"text": "one"}\n']),
        httpx2.Response(404),
    ]
    assert [note.text for note in caller.all(caller.games.export())] == ["one"]
    with pytest.raises(sdk.NotFound):
        caller.all(caller.games.export())


def test_lines_take_constant_memory(caller):
    megabytes, lengths = 20, []
    lines = (b'{"text": "%s"}\n' % (b"x" * 100_000) for _ in range(10 * megabytes))
    caller.answers = [streamed(NDJSON, lines)]
    tracemalloc.start()
    try:
        caller.each(caller.games.export(), lambda note: lengths.append(len(note.text)))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert sum(lengths) == megabytes * 1_000_000
    assert peak < sum(lengths) / 4


def taking(*parameters, **more):
    return {"post": operation("new", parameters=list(parameters), **more)}


# By what the message must say.
REFUSED = {
    "cookie parameter `visit`": taking(parameter("cookie", "visit")),
    "header parameter `Authorization`": taking(parameter("header", "Authorization")),
    "header parameter `X-Many`": taking(parameter("header", "X-Many", TEXTS)),
    "query parameter `filter`": taking(parameter("query", "filter", fields(a=TEXT))),
    "query parameter `joined`": taking(parameter("query", "joined", TEXTS, explode=False)),
    "query parameter `piped`": taking(parameter("query", "piped", TEXTS, style="pipeDelimited")),
    "query parameter `2d`": taking(parameter("query", "2d")),
    "query parameter `idempotency_key`": taking(parameter("query", "idempotency_key")),
    "query parameter `restart`": taking(
        parameter("query", "after"), parameter("query", "restart"), responses=items(SSE, "Update")
    ),
    "path parameter `absent`": taking(parameter("path", "absent")),
    "query parameter `name`: the argument `name` is taken by the body parameter": taking(
        parameter("query", "name"), requestBody=body(fields(name=TEXT))
    ),
    "body parameter `anything`": taking(requestBody=body(fields(anything={}))),
    "body parameter `limit`": taking(
        requestBody=body({**fields(limit={"type": ["integer", "null"]}), "required": ["limit"]})
    ),
    "its body is text/csv": taking(requestBody=body(TEXT, "text/csv")),
    "its body is not an object": taking(requestBody=body(TEXTS)),
    "its body has `allOf`": taking(requestBody=body({**fields(a=TEXT), "allOf": [fields(b=TEXT)]})),
    "a GET cannot have a body": get("new", requestBody=body(fields(a=TEXT))),
    "not PATCH": {"patch": operation("new")},
    "application/json: its `schema`": taking(responses={"200": body(TEXTS)}),
    "text/event-stream: its `x-message`": taking(responses=success({SSE: {}})),
    "application/x-ndjson: its `x-message`": taking(responses=success({NDJSON: {}})),
    "application/json and text/csv": taking(responses=success({**JSON_NOTE, "text/csv": {}})),
    "answers 200 and 204": taking(responses={**success(JSON_NOTE), "204": {}}),
    "no 2xx answer": taking(responses={"302": {}}),
}


@pytest.mark.parametrize(("message", "path_item"), REFUSED.items(), ids=REFUSED)
def test_what_it_cannot_handle_stops_it_by_name(tmp_path, message, path_item):
    package = tmp_path / "quatro_sdk"
    package.mkdir()
    document = {"info": {"version": "1"}, "tags": spec()["tags"], "paths": {"/new": path_item}}
    run = generate(document, package)
    assert run.returncode == 1
    assert run.stderr.startswith("Cannot generate the SDK: games.new: ")
    assert message in run.stderr
    assert list(package.iterdir()) == []
