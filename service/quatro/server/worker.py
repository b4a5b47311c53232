"""gunicorn's gevent worker, with a quick stop and with errors in the API's own form."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from typing import Any

import gevent
from gunicorn import glogging
from gunicorn.http.errors import LimitRequestHeaders, LimitRequestLine, ParseException
from gunicorn.workers.ggevent import GeventWorker

from quatro.logs import JsonFormatter
from quatro.refusal import Code, Refusal


class Logger(glogging.Logger):  # type: ignore[misc]
    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        for handler in logging.getLogger("gunicorn.error").handlers:
            handler.setFormatter(JsonFormatter())


class Worker(GeventWorker):  # type: ignore[misc]
    def init_process(self) -> None:
        self._idle: set[Any] = set()
        gevent.config.track_greenlet_tree = False  # a debugging aid, at 1 KB a connection
        super().init_process()

    def timeout_ctx(self) -> Any:
        return self._between_requests()

    @contextmanager
    def _between_requests(self) -> Iterator[None]:
        current = gevent.getcurrent()
        self._idle.add(current)
        try:
            with gevent.Timeout(self.cfg.keepalive if self.alive else 0.1, TimeoutError):
                yield
        except (TimeoutError, gevent.GreenletExit):
            return
        finally:
            self._idle.discard(current)

    def handle_exit(self, sig: int, frame: Any) -> None:
        super().handle_exit(sig, frame)
        gevent.spawn(self._release)

    def _release(self) -> None:
        """Or the stop would sit out its whole grace period."""
        if self.booted:
            self.wsgi.extensions["quatro"].shut_down()
        gevent.sleep(0.2)
        for connection in tuple(self._idle):
            if connection in self._idle:
                connection.kill(block=False)

    def handle_error(self, req: Any, client: Any, addr: Any, exc: BaseException) -> None:
        """gunicorn's own would answer in HTML, and log the request line with its stream key."""
        from quatro.api.http import (
            problems,
        )  # the arbiter must not load the app before gevent patches

        if isinstance(exc, gevent.GreenletExit):
            return
        if isinstance(exc, LimitRequestLine | LimitRequestHeaders):
            refusal = Refusal(Code.TOO_LARGE, "Keep the URL under 4 KB, and each header under 8 KB")
        elif isinstance(exc, ParseException | ValueError):
            refusal = Refusal(
                Code.MALFORMED_REQUEST, f"The request cannot be parsed: {type(exc).__name__}"
            )
        else:
            self.log.error("A request failed outside the app", exc_info=exc)
            refusal = Refusal(
                Code.INTERNAL_ERROR, "Report this, with the time at which it happened"
            )
        status, body = refusal.code.status, problems.as_json(refusal)
        anyone = "*" in self.wsgi.extensions["quatro"].settings.cors_origins
        head = [
            f"HTTP/1.1 {status} {HTTPStatus(status).phrase}",
            "Connection: close",
            "Content-Type: application/problem+json",
            f"Content-Length: {len(body)}",
            *(["Access-Control-Allow-Origin: *"] if anyone else []),
        ]
        with suppress(OSError):
            client.sendall("\r\n".join([*head, "", ""]).encode() + body)
