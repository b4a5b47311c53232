"""Whatever goes wrong in a request becomes a problem."""

import logging
from difflib import get_close_matches
from typing import Any

from flask import Response
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from quatro.api.http import problems
from quatro.api.http.call import wants_text
from quatro.api.http.endpoint import ENDPOINTS
from quatro.refusal import Refusal
from quatro.rules.tiles import listed
from quatro.store.link import Unavailable

log = logging.getLogger(__name__)


def as_problem(error: Exception, environ: dict[str, Any]) -> Response:
    if isinstance(error, Refusal):
        refusal = error
    elif isinstance(error, HTTPException):
        refusal = _unrouted(error, environ["PATH_INFO"])
    else:
        facts = {"request_id": environ.get("quatro.request_id")}
        log.error("A request failed", exc_info=error, extra={"facts": facts})
        refusal = Refusal("internal_error", "Report this, with the answer's X-Request-Id")
    environ["quatro.facts"] = {"code": refusal.code}
    if isinstance(refusal, Unavailable):
        environ["quatro.facts"]["cause"] = refusal.cause
    response = problems.respond(refusal, wants_text(environ))
    if isinstance(error, MethodNotAllowed):
        response.headers["Allow"] = ", ".join(sorted(error.valid_methods or ()))
    return response


def _unrouted(error: HTTPException, path: str) -> Refusal:
    if isinstance(error, MethodNotAllowed):
        wanted = " or ".join(sorted(set(error.valid_methods or ()) - {"HEAD", "OPTIONS"}))
        return Refusal("method_not_allowed", f"Use {wanted} for this route")
    if error.code != 404:
        return Refusal("malformed_request", error.description or "Send valid HTTP")
    if "//" in path:
        return Refusal("not_found", "A part of the path is empty; is the game's id missing?")
    if path.startswith("/v1/v1/"):
        return Refusal("not_found", "The path has /v1 twice; leave it out of the base URL")
    parts = [part if len(part) < 20 else "{id}" for part in path[:200].split("/")]
    routes = list(dict.fromkeys(endpoint.path for endpoint, _ in ENDPOINTS))
    # People guess a route from its method in the SDK, such as `join`.
    named = [
        e.path for e, _ in ENDPOINTS if e.name.partition(".")[2] == parts[-1] and "{" in e.path
    ]
    asked = "/".join(parts).rstrip("/")
    below = [route for route in routes if route.startswith(f"{asked}/")]
    near = below or named or get_close_matches(asked, routes, 1)
    hint = f"did you mean {listed(near, 'or')}?" if 0 < len(near) < 4 else "/docs lists them all"
    return Refusal("not_found", f"There is no such route; {hint}")
