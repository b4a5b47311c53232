"""gunicorn's gevent worker, with a quick stop and with errors in the API's own form."""

import gc
import logging
import os
import resource
from contextlib import suppress
from errno import EBADF
from http import HTTPStatus
from typing import Any

import gevent
import orjson
from gunicorn import glogging
from gunicorn.http.errors import LimitRequestHeaders, LimitRequestLine, ParseException
from gunicorn.workers.ggevent import GeventWorker

from quatro.errors import Code, Refusal
from quatro.logs import JsonFormatter
from quatro.server.connections import SEND_SECONDS, Client, Connections, cut
from quatro.views.problems import PROBLEM_JSON, problem_view

SPARE = 900  # of a worker's connections, which no one address can take


class Logger(glogging.Logger):  # type: ignore[misc]
    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        for handler in logging.getLogger("gunicorn.error").handlers:
            handler.setFormatter(JsonFormatter())


class WebWorker(GeventWorker):  # type: ignore[misc]
    def init_process(self) -> None:
        self._idle: set[Any] = set()
        gevent.config.track_greenlet_tree = False  # a debugging aid, at 1 KB a connection
        # gunicorn reads two dozen of these for each request, by a slow way round.
        self.cfg.__dict__.update({name: each.get() for name, each in self.cfg.settings.items()})
        super().init_process()

    def load_wsgi(self) -> None:
        super().load_wsgi()
        # The app has read it. gunicorn would refuse every path without it, and so the probes too.
        os.environ.pop("SCRIPT_NAME", None)
        # Not imported: the arbiter must not load the app before gevent has patched a worker.
        self._service = self.wsgi.extensions["quatro"]
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        places = self.worker_connections if files < 0 else min(self.worker_connections, files)
        self._connections = Connections(most_of_one=max(places - SPARE, places * 3 // 4))
        # A full collection stops everyone while it walks every waiter, so let it be rare.
        gc.freeze()
        gc.set_threshold(*gc.get_threshold()[:2], 1000)

    def handle(self, listener: Any, client: Any, addr: Any) -> None:
        address = addr[0] if isinstance(addr, tuple) else ""  # a unix socket has none
        peer = self._service.proxies.peer(address)
        owner = peer.client if address and not peer.is_trusted_proxy else None
        pace = self._service.throttle.share_for(peer.client).pace
        client = Client(client, pace, is_shared=owner is None)
        if not self._connections.add(client, owner):
            client.close()
            return
        try:
            super().handle(listener, client, addr)
        finally:
            self._idle.discard(gevent.getcurrent())
            self._connections.remove(client, owner)

    def handle_request(self, listener_name: Any, req: Any, sock: Any, addr: Any) -> None:
        self._idle.discard(gevent.getcurrent())
        sock.settimeout(SEND_SECONDS)
        try:
            try:
                super().handle_request(listener_name, req, sock, addr)
            finally:
                sock.sendall(b"")  # a head that had no body
        except OSError as error:
            if not isinstance(error, TimeoutError) and error.errno != EBADF:  # it has been cut
                raise
            cut(sock)
            raise StopIteration from None  # which is how gunicorn says: close the connection
        sock.settimeout(None)

    def timeout_ctx(self) -> gevent.Timeout:
        """Around the wait for a connection's next request."""
        self._idle.add(gevent.getcurrent())
        return gevent.Timeout(self.cfg.keepalive if self.alive else 0.1, False)

    def handle_exit(self, sig: int, frame: Any) -> None:
        super().handle_exit(sig, frame)
        gevent.spawn(self._release)

    def _release(self) -> None:
        """Or the stop would sit out its whole grace period."""
        if self.booted:
            self._service.close()
        gevent.sleep(0.2)
        for connection in tuple(self._idle):
            if connection in self._idle:
                connection.kill(block=False)
        if self.booted:
            self._connections.cut_those_not_reading()

    def handle_error(self, req: Any, client: Any, addr: Any, exc: BaseException) -> None:
        """gunicorn's own would answer in HTML, and log the request line with its stream key."""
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
        status, body = refusal.code.status, orjson.dumps(problem_view(refusal))
        anyone = "*" in self._service.settings.cors_origins
        head = [
            f"HTTP/1.1 {status} {HTTPStatus(status).phrase}",
            "Connection: close",
            f"Content-Type: {PROBLEM_JSON}",
            f"Content-Length: {len(body)}",
            *(["Access-Control-Allow-Origin: *"] if anyone else []),
        ]
        with suppress(OSError):
            client.sendall("\r\n".join([*head, "", ""]).encode())
            client.sendall(body)
