"""An operation as the spec describes it. Its examples are played by the rules, so cannot drift."""

import inspect
from types import NoneType
from typing import Any, get_args, get_origin

import orjson

from quatro.api import context
from quatro.api.blueprint import Operation
from quatro.api.exports import ExportQuery
from quatro.api.inputs import schema_class_for
from quatro.api.openapi.rewriting import reference
from quatro.api.openapi.shapes import shape_of
from quatro.api.responses import EventStream, Lines, Png, Svg
from quatro.errors import Code, Refusal
from quatro.model import Game, GameHeader, GameOptions, Seat
from quatro.rules import Setup, parse_move
from quatro.views import projection
from quatro.views.problems import Problem, problem_view
from quatro.views.projection import encode_json

IDEMPOTENCY_KEY = {
    "in": "header",
    "name": "Idempotency-Key",
    "description": "A random secret. For 24 hours, a repeat with it has no second effect.",
    "schema": {"type": "string", "pattern": f"^{context.IDEMPOTENCY_KEY.pattern}$"},
}
LAST_EVENT_ID = {
    "in": "header",
    "name": "Last-Event-ID",
    "description": "The last version that you have seen. It overrides `after`.",
    "schema": {"type": "integer", "minimum": 0},
}
NOT_MODIFIED = {
    "description": "Nothing has changed: `If-None-Match` has the `ETag` of this very answer."
}
RETRY_AFTER = {
    "description": "The seconds to wait before you try again.",
    "required": True,
    "schema": {"type": "integer"},
}
# For `format=text`. It goes last, since generators take the first form that they can read.
AS_TEXT = {"text/plain": {"schema": {"type": "string"}}}
AS_CSV = {"text/csv": {"schema": {"type": "string"}}}
PICTURES = {
    Svg: {"image/svg+xml": {"schema": {"type": "string"}}},
    Png: {"image/png": {"schema": {"type": "string", "format": "binary"}}},
}


def describe(operation: Operation) -> dict[str, Any]:
    summary, _, description = (inspect.getdoc(operation.view) or "").partition("\n\n")
    if not summary:
        raise TypeError(f"{operation.name} needs a docstring, for the spec")
    described: dict[str, Any] = {
        "operationId": operation.name,
        "tags": [operation.name.partition(".")[0]],
        "summary": summary,
        "description": " ".join(description.split()) or f"{summary}.",
        "security": _security(operation),
        "parameters": _parameters(operation),
    }
    if operation.body:
        schema: Any = schema_class_for(operation.body)
        if operation.body.fits:  # a typed client can then send even a kind that it does not know
            schema = {"anyOf": [reference(operation.body.fits), schema]}
        content = {"schema": schema, "example": operation.example}
        described["requestBody"] = {
            "required": any(each.field.required for each in operation.body.declared.values()),
            "content": {"application/json": content},
        }
    return {**described, "responses": {**_successes(operation), **_problems(operation)}}


def shown_by(operation: Operation) -> Any:
    return get_args(operation.returns)[0]


def _security(operation: Operation) -> list[dict[str, list[str]]]:
    if not operation.credential:
        return []
    return [{"token": []}] if operation.credential.required else [{"token": []}, {}]


def _parameters(operation: Operation) -> list[dict[str, Any]]:
    parameters: list[dict[str, Any]] = [
        {"in": "path", "name": name, "description": description, "schema": {"type": "string"}}
        for name, description in operation.path_parameters.items()
    ]
    parameters.append({"in": "query", "schema": schema_class_for(operation.query)})
    if operation.method == "POST":
        parameters.append(IDEMPOTENCY_KEY)
    if get_origin(operation.returns) is EventStream:
        parameters.append(LAST_EVENT_ID)
    return parameters


def _successes(operation: Operation) -> dict[int, Any]:
    if shown_by(operation) is NoneType:
        return {operation.status: {"description": "It is done, and there is nothing to show."}}
    if get_origin(operation.returns) is EventStream:
        return _stream(shape_of(shown_by(operation)).__name__)
    if get_origin(operation.returns) is Lines:
        name = shape_of(shown_by(operation)).__name__
        lines = {"schema": {"type": "string"}, "x-message": reference(name)}
        content = {"application/x-ndjson": lines, **AS_TEXT}
        return {200: {"description": f"Each line is one {name}.", "content": content}}
    answers = {operation.status: _whole_answer(operation)}
    return {**answers, 304: NOT_MODIFIED} if operation.cached else answers


def _whole_answer(operation: Operation) -> dict[str, Any]:
    if picture := PICTURES.get(shown_by(operation)):
        return {"description": "A picture.", "content": {**picture, **AS_TEXT}}
    shape = shape_of(shown_by(operation))
    as_json: dict[str, Any] = {"schema": shape}
    if example := _example_answer(operation):
        as_json["example"] = example
    description = " ".join((shape.__doc__ or "").split())
    as_csv = AS_CSV if issubclass(operation.query, ExportQuery) else {}
    content = {"application/json": as_json, **as_csv, **AS_TEXT}
    return {"description": description, "content": content}


def _stream(name: str) -> dict[int, Any]:
    # A generator that reads streams takes the schema for a message's. One that does not would
    # parse the whole body as that object, and fail, unless a string is among the choices. No
    # string fits this one, so the schema still means the object alone.
    no_string = {"type": "string", "allOf": [{"type": "string"}, {"type": "null"}]}
    messages = {"schema": {"anyOf": [reference(name), no_string]}, "x-message": reference(name)}
    return {
        200: {
            "description": f"Each message's data is one {name}.",
            "content": {"text/event-stream": messages, **AS_TEXT},
        },
        204: {"description": "It is over, and you have seen all of it."},
    }


def _codes(operation: Operation) -> list[Code]:
    """The last one of each status is its example."""
    codes = []
    if operation.has_body:
        codes += [Code.MALFORMED_BODY, Code.TOO_SLOW, Code.TOO_LARGE]
    if operation.method == "POST":
        codes.append(Code.IDEMPOTENCY_MISMATCH)
    if operation.credential:
        codes.append(Code.UNAUTHORIZED)
    if operation.path_parameters:
        codes.append(Code.NOT_FOUND)
    if operation.limit or operation.costly or operation.has_body:
        codes.append(Code.RATE_LIMITED)
    return list(dict.fromkeys([*codes, Code.INVALID_REQUEST, Code.UNAVAILABLE, *operation.errors]))


def _problems(operation: Operation) -> dict[int, Any]:
    codes, responses = _codes(operation), {}
    for status in sorted({code.status for code in codes}):
        own = [code for code in codes if code.status == status]
        problem = {"schema": shape_of(Problem), "example": _example_problem(own[-1])}
        responses[status] = {
            "description": " ".join(f"`{code}`: {code.title}." for code in own),
            "x-codes": [str(code) for code in own],
            **({"headers": {"Retry-After": RETRY_AFTER}} if status in (429, 503) else {}),
            "content": {"application/problem+json": problem, **AS_TEXT},
        }
    return responses


_NOW = 1_798_200_000_000
_HANDS = {"place": ["R2", "G1S", "B4P"], "swap": ["G1S", "R2", "B4P"], "exchange": ["R2", "R0"]}
_NO_RED = [["G1"], ["B3"], ["Y3"], ["G4"], ["B5"], ["Y1"], ["G3"]]


def _example_problem(code: Code) -> Problem:
    field, _, fault = code.example.partition(": ")
    errors = {field: [fault]} if code is Code.INVALID_REQUEST else None
    return problem_view(Refusal(code, code.example, params=code.params, errors=errors))


def _example_answer(operation: Operation) -> object:
    group, _, kind = operation.name.partition(".")
    if group != "moves" or not operation.example:
        return None
    kind = str(operation.example.get("type", kind))
    board = _NO_RED if kind == "exchange" else None
    header = GameHeader(
        created_at=_NOW,
        options=GameOptions(),
        seats=(Seat(name="Ada"), Seat(name="Bo")),
        seed="example",
        setup=Setup.from_dict({"hands": [_HANDS[kind], ["Y5", "B0", "G2"]], "board": board}),
        custom=True,
    )
    game = Game.open("1f6c0d9a4be27738a51c90e4d2", header, _NOW)
    if kind == "swap":
        game.play(0, parse_move({"type": "place", "tile": "G1S", "column": 1}), _NOW)
    game.play(0, parse_move({"type": kind, **operation.example}), _NOW)
    return orjson.loads(encode_json(projection.game_view(game, 0, stream_key="your-stream-key")))
