"""Whatever goes wrong in a request becomes a problem."""

import logging
from collections.abc import Mapping
from typing import Any

from werkzeug.exceptions import HTTPException, MethodNotAllowed, RequestedRangeNotSatisfiable

from quatro.api.http import problems
from quatro.api.http.answers import Answer, wants_text
from quatro.api.http.prefix import prefix_of
from quatro.api.http.suggestions import routes_near
from quatro.errors import Code, Refusal
from quatro.rules.tiles import listed
from quatro.store.connection import Unavailable

log = logging.getLogger(__name__)

# The statuses that mean the same from werkzeug as from us. Any other 4xx is a malformed request.
_BY_STATUS = {
    code.status: code for code in (Code.TOO_SLOW, Code.PRECONDITION_FAILED, Code.TOO_LARGE)
}


def as_problem(
    error: Exception, environ: dict[str, Any], paths: Mapping[str, str] | None = None
) -> Answer[Any]:
    """`paths` has every endpoint's, by its name, to suggest to someone who missed them all."""
    if isinstance(error, Refusal):
        refusal = error
    elif isinstance(error, HTTPException) and (error.code or 500) < 500:
        refusal = _from_werkzeug(error, environ["PATH_INFO"], paths or {}, prefix_of(environ))
    else:
        facts = {"request_id": environ.get("quatro.request_id")}
        log.error("A request failed", exc_info=error, extra={"facts": facts})
        refusal = Refusal(Code.INTERNAL_ERROR, "Report this, with the answer's X-Request-Id")
    environ["quatro.facts"] = {"code": str(refusal.code)}
    if isinstance(refusal, Unavailable):
        environ["quatro.facts"]["cause"] = refusal.cause
    response = problems.respond(refusal, wants_text(environ), prefix_of(environ))
    if isinstance(error, MethodNotAllowed):
        response.headers.append(("Allow", ", ".join(sorted(error.valid_methods or ()))))
    if isinstance(error, RequestedRangeNotSatisfiable) and error.length is not None:
        response.headers.append(("Content-Range", f"bytes */{error.length}"))
    return response


def _from_werkzeug(
    error: HTTPException, path: str, paths: Mapping[str, str], prefix: str
) -> Refusal:
    if isinstance(error, MethodNotAllowed):
        methods = sorted(set(error.valid_methods or ()) - {"HEAD", "OPTIONS"})
        detail = f"Use {' or '.join(methods)} for this route"
        return Refusal(Code.METHOD_NOT_ALLOWED, detail, params={"methods": methods})
    if isinstance(error, RequestedRangeNotSatisfiable):
        advice = "ask for one range within them, or leave Range out"
        detail = f"The file has {error.length} bytes; {advice}"
        return Refusal(Code.RANGE_NOT_SATISFIABLE, detail, params={"bytes": error.length or 0})
    if error.code == 404:
        return Refusal(Code.NOT_FOUND, _unrouted(path, paths, prefix), params={"reason": "route"})
    code = _BY_STATUS.get(error.code or 400, Code.MALFORMED_REQUEST)
    return Refusal(code, error.description or "Send valid HTTP")


def _unrouted(path: str, paths: Mapping[str, str], prefix: str) -> str:
    if "//" in path:
        return "A part of the path is empty; is the game's id missing?"
    if path.startswith("/v1/v1/"):
        return "The path has /v1 twice; leave it out of the base URL"
    near = routes_near(path, paths)
    if 0 < len(near) < 4:
        return f"There is no such route; did you mean {listed(near, 'or')}?"
    return f"There is no such route; {prefix}/docs lists them all"
