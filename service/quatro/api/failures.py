"""Whatever goes wrong in a request becomes a problem."""

import logging
from difflib import get_close_matches

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from quatro.api import problems
from quatro.api.call import wants_text
from quatro.api.routes import ENDPOINTS
from quatro.refusal import Refusal
from quatro.store.link import Unavailable

log = logging.getLogger(__name__)


def install(app: Flask) -> None:
    app.register_error_handler(Refusal, _refused)
    app.register_error_handler(HTTPException, _unrouted)
    app.register_error_handler(Exception, _failed)


def _refused(refusal: Refusal) -> Response:
    environ = request.environ
    environ["quatro.facts"] = {"code": refusal.code}
    if isinstance(refusal, Unavailable):
        environ["quatro.facts"]["cause"] = refusal.cause
    return problems.respond(refusal, wants_text(environ))


def _unrouted(error: HTTPException) -> Response:
    if isinstance(error, MethodNotAllowed):
        allowed = sorted(error.valid_methods or ())
        wanted = " or ".join(method for method in allowed if method not in ("HEAD", "OPTIONS"))
        response = _refused(Refusal("method_not_allowed", f"Use {wanted} for this route"))
        response.headers["Allow"] = ", ".join(allowed)
        return response
    if error.code != 404:
        return _refused(Refusal("malformed_request", error.description or "Send valid HTTP"))
    parts = [part if len(part) < 20 else "{id}" for part in request.path[:200].split("/")]
    near = get_close_matches("/".join(parts), [endpoint.path for endpoint, _ in ENDPOINTS], 1)
    hint = f"did you mean {near[0]}?" if near else "/docs lists them all"
    return _refused(Refusal("not_found", f"There is no such route; {hint}"))


def _failed(error: Exception) -> Response:
    facts = {"request_id": request.environ.get("quatro.request_id")}
    log.error("A request failed", exc_info=error, extra={"facts": facts})
    return _refused(Refusal("internal_error", "Report this, with the answer's X-Request-Id"))
