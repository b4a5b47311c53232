"""An endpoint as an operation of the spec."""

import inspect
from typing import Any

from quatro.api.http.answers import Picture
from quatro.api.http.call import KEY
from quatro.api.http.inputs import schema_of
from quatro.api.http.problems import Problem
from quatro.api.http.resource import Endpoint
from quatro.api.openapi import examples
from quatro.api.openapi.nodes import reference
from quatro.api.openapi.shapes import shape_of
from quatro.errors import Code

IDEMPOTENCY_KEY = {
    "in": "header",
    "name": "Idempotency-Key",
    "description": "A random secret. For 24 hours, a repeat with it has no second effect.",
    "schema": {"type": "string", "pattern": f"^{KEY.pattern}$"},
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


def operation_of(endpoint: Endpoint) -> dict[str, Any]:
    summary, _, description = (inspect.getdoc(endpoint.view) or "").partition("\n\n")
    if not summary:
        raise TypeError(f"{endpoint.name} needs a docstring, for the spec")
    operation: dict[str, Any] = {
        "operationId": endpoint.name,
        "tags": [endpoint.name.partition(".")[0]],
        "summary": summary,
        "description": " ".join(description.split()) or f"{summary}.",
        "security": _security(endpoint),
        "parameters": _parameters(endpoint),
    }
    if endpoint.body:
        content = {"schema": schema_of(endpoint.body), "example": endpoint.example}
        operation["requestBody"] = {
            "required": any(each.field.required for each in endpoint.body.declared.values()),
            "content": {"application/json": content},
        }
    return {**operation, "responses": {**_successes(endpoint), **_problems(endpoint)}}


def _security(endpoint: Endpoint) -> list[dict[str, list[str]]]:
    if not endpoint.credential:
        return []
    return [{"token": []}] if endpoint.credential.required else [{"token": []}, {}]


def _parameters(endpoint: Endpoint) -> list[dict[str, Any]]:
    parameters: list[dict[str, Any]] = [
        {"in": "path", "name": name, "description": description, "schema": {"type": "string"}}
        for name, description in endpoint.path_parameters.items()
    ]
    parameters.append({"in": "query", "schema": schema_of(endpoint.query)})
    if endpoint.method == "POST":
        parameters.append(IDEMPOTENCY_KEY)
    if endpoint.streams:
        parameters.append(LAST_EVENT_ID)
    return parameters


def _successes(endpoint: Endpoint) -> dict[int, Any]:
    if endpoint.answer is None:
        return {endpoint.status: {"description": "It is done, and there is nothing to show."}}
    if endpoint.streams:
        return _stream(shape_of(endpoint.answer).__name__)
    if endpoint.is_lines:
        name = shape_of(endpoint.answer).__name__
        lines = {"schema": {"type": "string"}, "x-message": reference(name)}
        content = {"application/x-ndjson": lines, **AS_TEXT}
        return {200: {"description": f"Each line is one {name}.", "content": content}}
    answers = {endpoint.status: _whole_answer(endpoint)}
    return {**answers, 304: NOT_MODIFIED} if endpoint.cached else answers


def _whole_answer(endpoint: Endpoint) -> dict[str, Any]:
    if endpoint.answer is Picture:
        picture = {"image/svg+xml": {"schema": {"type": "string"}}}
        return {"description": "A picture, as SVG.", "content": {**picture, **AS_TEXT}}
    shape = shape_of(endpoint.answer)
    as_json: dict[str, Any] = {"schema": shape}
    if example := examples.answer_to(endpoint):
        as_json["example"] = example
    description = " ".join((shape.__doc__ or "").split())
    return {"description": description, "content": {"application/json": as_json, **AS_TEXT}}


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


def _codes(endpoint: Endpoint) -> list[Code]:
    """The last one of each status is its example."""
    codes = []
    if endpoint.method == "POST":
        codes += [Code.MALFORMED_BODY, Code.TOO_SLOW, Code.TOO_LARGE, Code.IDEMPOTENCY_MISMATCH]
    if endpoint.credential:
        codes.append(Code.UNAUTHORIZED)
    if endpoint.path_parameters:
        codes.append(Code.NOT_FOUND)
    if endpoint.limit or endpoint.costly or endpoint.method == "POST":
        codes.append(Code.RATE_LIMITED)
    return list(dict.fromkeys([*codes, Code.INVALID_REQUEST, Code.UNAVAILABLE, *endpoint.errors]))


def _problems(endpoint: Endpoint) -> dict[int, Any]:
    codes, responses = _codes(endpoint), {}
    for status in sorted({code.status for code in codes}):
        own = [code for code in codes if code.status == status]
        problem = {"schema": shape_of(Problem), "example": examples.problem(own[-1])}
        responses[status] = {
            "description": " ".join(f"`{code}`: {code.title}." for code in own),
            "x-codes": [str(code) for code in own],
            **({"headers": {"Retry-After": RETRY_AFTER}} if status in (429, 503) else {}),
            "content": {"application/problem+json": problem, **AS_TEXT},
        }
    return responses
