"""The error handlers. Whatever goes wrong in a request becomes a problem (RFC 9457)."""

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
from quatro.api.inputs import closest
from quatro.errors import Code, Refusal
from quatro.rules.tiles import join_words
from quatro.store.failures import StorageUnavailable
from quatro.views.problems import PROBLEM_JSON, problem_text, problem_view

blueprint = Blueprint("problems", __name__)

# The statuses that mean the same from Werkzeug as from us. Any other 4xx is a malformed request.
_BY_STATUS = {
    code.status: code for code in (Code.TOO_SLOW, Code.PRECONDITION_FAILED, Code.TOO_LARGE)
}


@blueprint.app_errorhandler(Refusal)
def refused(refusal: Refusal) -> Response:
    if refusal.code is Code.INTERNAL_ERROR:
        raise refusal  # so that Flask reports it like any other failure
    return _respond(refusal)


@blueprint.app_errorhandler(HTTPException)
def http_error(error: HTTPException) -> Response:
    if isinstance(error, InternalServerError) and isinstance(error.original_exception, Refusal):
        return _respond(error.original_exception)
    if not error.code or error.code >= 500:
        return _respond(Refusal(Code.INTERNAL_ERROR, "Report this, with the answer's X-Request-Id"))
    if isinstance(error, NotFound):
        return _respond(Refusal(Code.NOT_FOUND, _no_route(), params={"reason": "route"}))
    if isinstance(error, MethodNotAllowed):
        return _wrong_method(sorted(error.valid_methods or ()))
    if isinstance(error, RequestedRangeNotSatisfiable):
        return _wrong_range(error.length or 0)
    code = _BY_STATUS.get(error.code, Code.MALFORMED_REQUEST)
    return _respond(Refusal(code, error.description or "Send valid HTTP"))


def _respond(refusal: Refusal) -> Response:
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


def _wrong_method(allowed: list[str]) -> Response:
    methods = [method for method in allowed if method not in ("HEAD", "OPTIONS")]
    detail = f"Use {' or '.join(methods)} for this route"
    response = _respond(Refusal(Code.METHOD_NOT_ALLOWED, detail, params={"methods": methods}))
    response.headers["Allow"] = ", ".join(allowed)
    return response


def _wrong_range(size: int) -> Response:
    detail = f"The file has {size} bytes; ask for one range within them, or leave Range out"
    response = _respond(Refusal(Code.RANGE_NOT_SATISFIABLE, detail, params={"bytes": size}))
    response.headers["Content-Range"] = f"bytes */{size}"
    return response


def _no_route() -> str:
    if "//" in request.path:
        return "A part of the path is empty; is the game's id missing?"
    if request.path.startswith("/v1/v1/"):
        return "The path has /v1 twice; leave it out of the base URL"
    near = _routes_near(request.path)
    if 0 < len(near) < 4:
        return f"There is no such route; did you mean {join_words(near, 'or')}?"
    return f"There is no such route; {request.script_root}/docs lists them all"


def _routes_near(path: str) -> list[str]:
    operations = all_operations(current_app.blueprints.values())
    asked = path[:200].strip("/").split("/")
    routes = {each.path: each.path.strip("/").split("/") for each in operations}
    for parts in (asked, ["v1", *asked]):
        begun = [route for route, its in routes.items() if _begins(its, parts)]
        if near := [route for route in begun if len(routes[route]) == len(parts)] or begun:
            return near
    # People guess a route from its method in the SDK, such as `join`.
    method = f".{asked[-1].lower()}"
    return [each.path for each in operations if each.name.endswith(method) and "{" in each.path]


def _begins(route: list[str], asked: list[str]) -> bool:
    return len(asked) <= len(route) and all(
        part.startswith("{") or closest(word, [part])
        for part, word in zip(route, asked, strict=False)
    )
