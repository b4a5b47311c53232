"""Around every request: its address's throttle, the headers that all answers share, and its log."""

import logging
from time import perf_counter

from flask import Blueprint, Response

from quatro.api.context import Request, current_request
from quatro.api.resources import metrics
from quatro.api.throttle import let_others_catch_up

blueprint = Blueprint("hooks", __name__)

log = logging.getLogger("quatro.requests")

_METHODS = ("GET", "POST", "PUT", "DELETE", "HEAD", "OPTIONS")
_PROBES = ("/healthz", "/readyz", "/metrics")
_EXPOSED = "Retry-After, Location, Date, ETag, X-Request-Id"
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, PUT, DELETE",
    # The wildcard does not cover Authorization.
    "Access-Control-Allow-Headers": (
        "Authorization, Content-Type, Idempotency-Key, Last-Event-ID, *"
    ),
    "Access-Control-Max-Age": "7200",
}


@blueprint.before_app_request
def begin() -> Response | None:
    request = current_request()
    let_others_catch_up()
    request.share.pace()
    # On any path, so that a page can read the 404 that follows.
    if request.method == "OPTIONS" and "Access-Control-Request-Method" in request.headers:
        return Response(status=204, headers=_PREFLIGHT)
    return None


@blueprint.after_app_request
def finish(response: Response) -> Response:
    let_others_catch_up()
    request = current_request()
    if "Cache-Control" not in response.headers:
        response.headers.add("Cache-Control", "no-store")
    response.headers.add("X-Content-Type-Options", "nosniff")
    response.headers.add("X-Request-Id", request.id)
    _allow_origin(request, response)
    _record(request, response.status_code)
    return response


def _allow_origin(request: Request, response: Response) -> None:
    """There are no cookies, so any origin is safe by default."""
    allowed, origin = request.service.settings.cors_origins, request.environ.get("HTTP_ORIGIN")
    response.headers.add("Vary", "Origin")
    if origin and ("*" in allowed or (origin != "none" and origin.lower() in allowed)):
        response.headers.add("Access-Control-Allow-Origin", "*" if "*" in allowed else origin)
        response.headers.add("Access-Control-Expose-Headers", _EXPOSED)


def _record(request: Request, status: int) -> None:
    # The route's pattern, never its path: a private game's id is an invitation.
    route, seconds = request.route, perf_counter() - request.started
    method = request.method if request.method in _METHODS else "other"
    metrics.observe(method, route, status, seconds)
    level = logging.WARNING if status >= 500 else logging.INFO
    if log.isEnabledFor(level) and (status != 200 or request.path not in _PROBES):
        facts = {
            "request_id": request.id,
            "method": method,
            "route": route,
            "status": status,
            "ms": round(seconds * 1000, 1),
            **request.problem_facts,
        }
        # Not `log.log`, which would search the stack for its caller.
        log.handle(
            log.makeRecord(log.name, level, "", 0, "request", (), None, extra={"facts": facts})
        )
