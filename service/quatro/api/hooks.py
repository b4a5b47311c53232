"""Run around every request: throttle its address, add the shared headers, and log it."""

import logging
from time import perf_counter

from flask import Blueprint, Response

from quatro.api.concurrency import runtime
from quatro.api.context import Request, current_request
from quatro.api.resources import metrics

blueprint = Blueprint("hooks", __name__)

log = logging.getLogger("quatro.requests")

_METHODS = ("GET", "POST", "PUT", "DELETE", "HEAD", "OPTIONS")
_PROBE_PATHS = ("/healthz", "/readyz", "/metrics")
_EXPOSED_HEADERS = "Retry-After, Location, Date, ETag, Link, X-Request-Id"
_PREFLIGHT_HEADERS = {
    "Access-Control-Allow-Methods": "GET, POST, PUT, DELETE",
    # The wildcard does not cover Authorization.
    "Access-Control-Allow-Headers": (
        "Authorization, Content-Type, Idempotency-Key, Last-Event-ID, *"
    ),
    "Access-Control-Max-Age": "7200",
}


@blueprint.before_app_request
def before_request() -> Response | None:
    """Pace the request's address before the view runs, and answer a CORS preflight at once."""
    request = current_request()
    runtime.yield_to_event_loop()
    request.share.pace()
    # A preflight succeeds on any path, so that a page can read the 404 that follows.
    if request.method == "OPTIONS" and "Access-Control-Request-Method" in request.headers:
        return Response(status=204, headers=_PREFLIGHT_HEADERS)
    return None


@blueprint.after_app_request
def after_request(response: Response) -> Response:
    """Add the headers that all responses share, and record the request in metrics and the log."""
    runtime.yield_to_event_loop()
    request = current_request()
    if "Cache-Control" not in response.headers:
        response.headers.add("Cache-Control", "no-store")
    response.headers.add("X-Content-Type-Options", "nosniff")
    response.headers.add("X-Request-Id", request.id)
    _add_cors_headers(request, response)
    _record_request(request, response.status_code)
    return response


def _add_cors_headers(request: Request, response: Response) -> None:
    """Add the CORS headers that let the request's origin read the response, if it is allowed.

    The service uses no cookies, so it is safe to allow any origin by default.
    """
    allowed, origin = request.service.settings.cors_origins, request.environ.get("HTTP_ORIGIN")
    response.headers.add("Vary", "Origin")
    if origin and ("*" in allowed or (origin != "none" and origin.lower() in allowed)):
        response.headers.setdefault(
            "Access-Control-Allow-Origin", "*" if "*" in allowed else origin
        )
        response.headers.add("Access-Control-Expose-Headers", _EXPOSED_HEADERS)


def _record_request(request: Request, status: int) -> None:
    """Record a finished request in the metrics, and log it unless it is a successful probe."""
    # Record the route's pattern and never its path, because a private game's id is an invitation.
    route, seconds = request.route, perf_counter() - request.started
    method = request.method if request.method in _METHODS else "other"
    metrics.record_request(method, route, status, seconds)
    level = logging.WARNING if status >= 500 else logging.INFO
    if log.isEnabledFor(level) and (status != 200 or request.path not in _PROBE_PATHS):
        facts = {
            "request_id": request.id,
            "method": method,
            "route": route,
            "status": status,
            "ms": round(seconds * 1000, 1),
            **request.problem_facts,
        }
        # This is faster than `log.log`, which would search the stack for its caller.
        log.handle(
            log.makeRecord(log.name, level, "", 0, "request", (), None, extra={"facts": facts})
        )
