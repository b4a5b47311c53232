"""Around every request: its id, the headers that all answers share, and one line in the log."""

import re
from collections.abc import Callable, Iterable
from random import getrandbits
from time import perf_counter
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from quatro import logs
from quatro.api.http import cors
from quatro.api.http.addresses import client_of
from quatro.api.http.prefix import Prefixer
from quatro.api.pacing import Pacer
from quatro.settings import Settings

_NO_SNIFFING = ("X-Content-Type-Options", "nosniff")
_NO_CACHING = ("Cache-Control", "no-store")
_REQUEST_ID = re.compile(r"[0-9A-Za-z-]{8,64}")
_METHODS = ("GET", "POST", "DELETE", "HEAD", "OPTIONS")
_PROBES = ("/healthz", "/readyz", "/metrics")


class Edge:
    def __init__(
        self,
        app: WSGIApplication,
        settings: Settings,
        pacer: Pacer,
        observe: Callable[[str, str, int, float], None],
    ) -> None:
        self._observe = observe
        self._app = app
        self._settings = settings
        self._pacer = pacer
        self._prefixer = Prefixer(settings)
        self._origins = settings.cors_origins
        self._least_logged = {"debug": 0, "info": 0, "warning": 500, "error": 600}[
            settings.log_level
        ]

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started = perf_counter()
        client = environ["quatro.client"] = client_of(environ, self._settings)
        self._pacer.pace(client)
        self._prefixer.apply(environ)
        request_id = environ.get("HTTP_X_REQUEST_ID")
        if not request_id or not _REQUEST_ID.fullmatch(request_id):
            request_id = f"{getrandbits(64):016x}"
        environ["quatro.request_id"] = request_id

        def start(status: str, headers: cors.Headers, exc_info: Any = None) -> Any:
            if "Cache-Control" not in dict(headers):
                headers.append(_NO_CACHING)
            headers += (_NO_SNIFFING, ("X-Request-Id", request_id))
            headers += cors.headers_for(environ.get("HTTP_ORIGIN"), self._origins)
            self._record(environ, int(status[:3]), perf_counter() - started)
            return start_response(status, headers, exc_info)

        # Any path, so that a page can read the 404 that follows.
        if (
            environ["REQUEST_METHOD"] == "OPTIONS"
            and "HTTP_ACCESS_CONTROL_REQUEST_METHOD" in environ
        ):
            start("204 No Content", list(cors.PREFLIGHT))
            return []
        return self._app(environ, start)

    def _record(self, environ: WSGIEnvironment, status: int, seconds: float) -> None:
        # The route's pattern, never its path: a private game's id is an invitation.
        route = environ.get("quatro.route", "other")
        method = environ["REQUEST_METHOD"] if environ["REQUEST_METHOD"] in _METHODS else "other"
        self._observe(method, route, status, seconds)
        if status >= self._least_logged and (status != 200 or environ["PATH_INFO"] not in _PROBES):
            logs.write(
                "warning" if status >= 500 else "info",
                "request",
                request_id=environ["quatro.request_id"],
                method=method,
                route=route,
                status=status,
                ms=round(seconds * 1000, 1),
                **environ.get("quatro.facts", {}),
            )
