"""Turn whatever goes wrong in a request into a problem response (RFC 9457)."""

import orjson
from flask import Blueprint, Response, current_app
from werkzeug.exceptions import (
    HTTPException,
    InternalServerError,
    MethodNotAllowed,
    NotFound,
    RequestedRangeNotSatisfiable,
)

from quatro.api import responses
from quatro.api.blueprint import all_operations
from quatro.api.context import request
from quatro.api.inputs import closest_match
from quatro.errors import Code, Refusal
from quatro.rules.tiles import join_words
from quatro.store.failures import StorageUnavailable
from quatro.views.problems import PROBLEM_JSON, problem_text, problem_view

blueprint = Blueprint("problems", __name__)

# These statuses mean the same from Werkzeug as from us. Any other 4xx is a malformed request.
_CODE_BY_STATUS = {
    code.status: code for code in (Code.TOO_SLOW, Code.PRECONDITION_FAILED, Code.TOO_LARGE)
}


@blueprint.app_errorhandler(Refusal)
def handle_refusal(refusal: Refusal) -> Response:
    """Answer a Refusal with its problem response, but re-raise an internal error."""
    if refusal.code is Code.INTERNAL_ERROR:
        # Flask then reports it like any other failure, and passes it to `handle_http_error`.
        raise refusal
    return _problem_response(refusal)


@blueprint.app_errorhandler(HTTPException)
def handle_http_error(error: HTTPException) -> Response:
    """Answer an HTTP error from Flask or Werkzeug, a crash included, with a problem response."""
    if isinstance(error, InternalServerError) and isinstance(error.original_exception, Refusal):
        return _problem_response(error.original_exception)
    if not error.code or error.code >= 500:
        return _problem_response(
            Refusal(Code.INTERNAL_ERROR, "Report this, with the answer's X-Request-Id")
        )
    if isinstance(error, NotFound):
        return _problem_response(
            Refusal(Code.NOT_FOUND, _no_route_message(), params={"reason": "route"})
        )
    if isinstance(error, MethodNotAllowed):
        return _wrong_method_response(sorted(error.valid_methods or ()))
    if isinstance(error, RequestedRangeNotSatisfiable):
        return _wrong_range_response(error.length or 0)
    code = _CODE_BY_STATUS.get(error.code, Code.MALFORMED_REQUEST)
    return _problem_response(Refusal(code, error.description or "Send valid HTTP"))


def _problem_response(refusal: Refusal) -> Response:
    """Return the response for a refusal, as JSON or as text, and note its code for the log."""
    request.problem_facts = {"code": str(refusal.code)}
    if isinstance(refusal, StorageUnavailable):
        request.problem_facts["cause"] = refusal.cause
    response: Response
    if request.wants_text:
        response = responses.text(problem_text(refusal))
    else:
        problem = problem_view(refusal, request.script_root)
        response = Response(orjson.dumps(problem), content_type=PROBLEM_JSON)
    response.status_code = refusal.code.status
    if refusal.retry_after:
        response.headers["Retry-After"] = refusal.retry_after
    if refusal.code is Code.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _wrong_method_response(allowed: list[str]) -> Response:
    """Return the 405 response, which names the methods that the route allows."""
    methods = [method for method in allowed if method not in ("HEAD", "OPTIONS")]
    detail = f"Use {' or '.join(methods)} for this route"
    response = _problem_response(
        Refusal(Code.METHOD_NOT_ALLOWED, detail, params={"methods": methods})
    )
    response.headers["Allow"] = ", ".join(allowed)
    return response


def _wrong_range_response(size: int) -> Response:
    """Return the 416 response for a range outside a file of `size` bytes."""
    detail = f"The file has {size} bytes; ask for one range within them, or leave Range out"
    response = _problem_response(
        Refusal(Code.RANGE_NOT_SATISFIABLE, detail, params={"bytes": size})
    )
    response.headers["Content-Range"] = f"bytes */{size}"
    return response


def _no_route_message() -> str:
    """Return the message for a path that matches no route, with a guess at what was meant."""
    if "//" in request.path:
        return "A part of the path is empty; is the game's id missing?"
    if request.path.startswith("/v1/v1/"):
        return "The path has /v1 twice; leave it out of the base URL"
    near = _similar_routes(request.path)
    if 0 < len(near) < 4:
        return f"There is no such route; did you mean {join_words(near, 'or')}?"
    root = request.script_root
    return f"There is no such route; start at {root}/docs, or see them all in {root}/openapi.json"


def _similar_routes(path: str) -> list[str]:
    """Return the paths of the routes that a client who asked for `path` may have meant."""
    operations = all_operations(current_app.blueprints.values())
    asked = path[:200].strip("/").split("/")
    routes = {each.path: each.path.strip("/").split("/") for each in operations}
    for parts in (asked, ["v1", *asked]):
        matching = [
            route for route, segments in routes.items() if _roughly_starts_with(segments, parts)
        ]
        same_length = [route for route in matching if len(routes[route]) == len(parts)]
        if matching:
            return same_length or matching
    # People guess a route from its method in the SDK, such as `join`.
    method = f".{asked[-1].lower()}"
    return [each.path for each in operations if each.name.endswith(method) and "{" in each.path]


def _roughly_starts_with(route: list[str], asked: list[str]) -> bool:
    """Return True if the route's path segments start with those asked for, allowing for typos."""
    return len(asked) <= len(route) and all(
        part.startswith("{") or closest_match(word, [part])
        for part, word in zip(route, asked, strict=False)
    )
