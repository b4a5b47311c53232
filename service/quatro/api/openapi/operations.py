"""Describe each operation for the spec.

The examples of moves are played through the rules, so they cannot drift from the service.
"""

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
# This is the content for `format=text`. It always goes last, because generators take the first
# content type that they can read.
AS_TEXT = {"text/plain": {"schema": {"type": "string"}}}
AS_CSV = {"text/csv": {"schema": {"type": "string"}}}
PICTURES = {
    Svg: {"image/svg+xml": {"schema": {"type": "string"}}},
    Png: {"image/png": {"schema": {"type": "string", "format": "binary"}}},
}


def describe(operation: Operation) -> dict[str, Any]:
    """Return the OpenAPI Operation Object for a route, with its view's docstring as the text."""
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
        if operation.body.also_accepts:
            # A typed client can then send back even a kind of object that it does not know.
            schema = {"anyOf": [reference(operation.body.also_accepts), schema]}
        content = {"schema": schema, "example": operation.example}
        described["requestBody"] = {
            "required": any(each.field.required for each in operation.body.declared.values()),
            "content": {"application/json": content},
        }
    return {
        **described,
        "responses": {**_success_responses(operation), **_error_responses(operation)},
    }


def response_type(operation: Operation) -> Any:
    """Return the type that an operation's response holds, such as Game for `Response[Game]`."""
    return get_args(operation.returns)[0]


def _security(operation: Operation) -> list[dict[str, list[str]]]:
    """Return an operation's security requirements: a token, an optional token, or none."""
    if not operation.credential:
        return []
    return [{"token": []}] if operation.credential.required else [{"token": []}, {}]


def _parameters(operation: Operation) -> list[dict[str, Any]]:
    """Return the spec's parameters for an operation's path, query and headers."""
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


def _success_responses(operation: Operation) -> dict[int, Any]:
    """Return the spec's successful responses for an operation, keyed by status."""
    if response_type(operation) is NoneType:
        return {operation.status: {"description": "It is done, and there is nothing to show."}}
    if get_origin(operation.returns) is EventStream:
        return _stream_responses(shape_of(response_type(operation)).__name__)
    if get_origin(operation.returns) is Lines:
        name = shape_of(response_type(operation)).__name__
        lines = {"schema": {"type": "string"}, "x-message": reference(name)}
        content = {"application/x-ndjson": lines, **AS_TEXT}
        return {200: {"description": f"Each line is one {name}.", "content": content}}
    answers = {operation.status: _unstreamed_response(operation)}
    return {**answers, 304: NOT_MODIFIED} if operation.cached else answers


def _unstreamed_response(operation: Operation) -> dict[str, Any]:
    """Return the spec's response for an operation that answers with one picture or one object."""
    if picture := PICTURES.get(response_type(operation)):
        return {"description": "A picture.", "content": {**picture, **AS_TEXT}}
    shape = shape_of(response_type(operation))
    as_json: dict[str, Any] = {"schema": shape}
    if example := _example_response(operation):
        as_json["example"] = example
    description = " ".join((shape.__doc__ or "").split())
    as_csv = AS_CSV if issubclass(operation.query, ExportQuery) else {}
    content = {"application/json": as_json, **as_csv, **AS_TEXT}
    return {"description": description, "content": content}


def _stream_responses(name: str) -> dict[int, Any]:
    """Return the spec's responses for a stream of events whose data has the named schema."""
    # A generator that reads streams takes this schema to be that of one message. Any other would
    # parse the whole body as that object, and fail, unless a string is among the choices. No value
    # fits `no_string`, so the schema still means the object alone.
    no_string = {"type": "string", "allOf": [{"type": "string"}, {"type": "null"}]}
    messages = {"schema": {"anyOf": [reference(name), no_string]}, "x-message": reference(name)}
    return {
        200: {
            "description": f"Each message's data is one {name}.",
            "content": {"text/event-stream": messages, **AS_TEXT},
        },
        204: {"description": "It is over, and you have seen all of it."},
    }


def _error_codes(operation: Operation) -> list[Code]:
    """Return every error code that an operation can answer with.

    The order matters: the last code of each status becomes that status's example.
    """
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


def _error_responses(operation: Operation) -> dict[int, Any]:
    """Return the spec's error responses for an operation, keyed by status."""
    codes, responses = _error_codes(operation), {}
    for status in sorted({code.status for code in codes}):
        status_codes = [code for code in codes if code.status == status]
        problem = {"schema": shape_of(Problem), "example": _example_problem(status_codes[-1])}
        responses[status] = {
            "description": " ".join(f"`{code}`: {code.title}." for code in status_codes),
            "x-codes": [str(code) for code in status_codes],
            **({"headers": {"Retry-After": RETRY_AFTER}} if status in (429, 503) else {}),
            "content": {"application/problem+json": problem, **AS_TEXT},
        }
    return responses


_EXAMPLE_TIME_MS = 1_798_200_000_000
_EXAMPLE_HANDS = {
    "place": ["R2", "G1S", "B4P"],
    "swap": ["G1S", "R2", "B4P"],
    "exchange": ["R2", "R0"],
}
_BOARD_WHERE_NO_RED_FITS = [["G1"], ["B3"], ["Y3"], ["G4"], ["B5"], ["Y1"], ["G3"]]


def _example_problem(code: Code) -> Problem:
    """Return the example problem that the spec shows for an error code."""
    field, _, fault = code.example.partition(": ")
    errors = {field: [fault]} if code is Code.INVALID_REQUEST else None
    return problem_view(Refusal(code, code.example, params=code.params, errors=errors))


def _example_response(operation: Operation) -> object:
    """Play a move route's example body in a made-up game, and return the resulting Game.

    Any other route has no example response, and gets None.
    """
    group, _, kind = operation.name.partition(".")
    if group != "moves" or not operation.example:
        return None
    kind = str(operation.example.get("type", kind))
    board = _BOARD_WHERE_NO_RED_FITS if kind == "exchange" else None
    header = GameHeader(
        created_at=_EXAMPLE_TIME_MS,
        options=GameOptions(),
        seats=(Seat(name="Ada"), Seat(name="Bo")),
        seed="example",
        setup=Setup.from_dict(
            {"hands": [_EXAMPLE_HANDS[kind], ["Y5", "B0", "G2"]], "board": board}
        ),
        custom=True,
    )
    game = Game.open("1f6c0d9a4be27738a51c90e4d2", header, _EXAMPLE_TIME_MS)
    if kind == "swap":
        game.play(0, parse_move({"type": "place", "tile": "G1S", "column": 1}), _EXAMPLE_TIME_MS)
    game.play(0, parse_move({"type": kind, **operation.example}), _EXAMPLE_TIME_MS)
    return orjson.loads(encode_json(projection.game_view(game, 0, stream_key="your-stream-key")))
