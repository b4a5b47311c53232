"""Adapts gunicorn's gevent worker, so that it stops quickly and gives errors in the API's form."""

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
from quatro.server.connections import (
    ClientSocket,
    OpenConnections,
    abort_connection,
)
from quatro.views.problems import PROBLEM_JSON, problem_view

RESERVED_CONNECTIONS = 900  # No one address can take this many of a worker's connections.


class Logger(glogging.Logger):  # type: ignore[misc]
    """gunicorn's logger, writing JSON lines as the app does."""

    def setup(self, cfg: Any) -> None:
        """Set up gunicorn's logging, and switch its error log to our JSON format."""
        super().setup(cfg)
        for handler in logging.getLogger("gunicorn.error").handlers:
            handler.setFormatter(JsonFormatter())


class WebWorker(GeventWorker):  # type: ignore[misc]
    """A gunicorn gevent worker that limits each address's connections and stops promptly."""

    def init_process(self) -> None:
        """Tune gevent and gunicorn in a newly forked worker, and then run the worker."""
        self._idle: set[Any] = set()
        # Greenlet tracking is a debugging aid that costs 1 KB for each connection.
        gevent.config.track_greenlet_tree = False
        # gunicorn reads two dozen settings for each request, through a slow `__getattr__`.
        self.cfg.__dict__.update({name: each.get() for name, each in self.cfg.settings.items()})
        super().init_process()

    def load_wsgi(self) -> None:
        """Load the app, and then set the cap on each address's connections and tune the GC."""
        super().load_wsgi()
        # The app has read SCRIPT_NAME. gunicorn would refuse every path without that prefix,
        # including the health probes.
        os.environ.pop("SCRIPT_NAME", None)
        # The service is not imported, because the arbiter must not load the app before gevent has
        # patched a worker.
        self._service = self.wsgi.extensions["quatro"]
        max_files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        capacity = (
            self.worker_connections if max_files < 0 else min(self.worker_connections, max_files)
        )
        self._connections = OpenConnections(
            max_per_address=max(capacity - RESERVED_CONNECTIONS, capacity * 3 // 4)
        )
        # A full collection stops everyone while it walks every waiter, so let it be rare.
        # A batch's answer has thousands of short-lived objects, which need no collection either.
        gc.freeze()
        gc.set_threshold(20_000, 2, 200)

    def handle(self, listener: Any, client: Any, addr: Any) -> None:
        """Serve a newly accepted connection, or close it if its address has too many."""
        address = addr[0] if isinstance(addr, tuple) else ""  # A unix socket has no address.
        peer = self._service.proxies.peer(address)
        owner = peer.client if address and not peer.is_trusted_proxy else None
        pace = self._service.throttle.share_for(peer.client).pace
        client = ClientSocket(client, pace, is_shared=owner is None)
        if not self._connections.add(client, owner):
            client.close()
            return
        try:
            super().handle(listener, client, addr)
        finally:
            self._idle.discard(gevent.getcurrent())
            self._connections.remove(client, owner)

    def handle_request(self, listener_name: Any, req: Any, sock: Any, addr: Any) -> None:
        """Serve one request, and abort the connection if the client stops reading the answer."""
        self._idle.discard(gevent.getcurrent())
        try:
            try:
                super().handle_request(listener_name, req, sock, addr)
            finally:
                sock.sendall(b"")  # This flushes any headers that no body followed.
        except OSError as error:
            # EBADF means that the connection has already been aborted.
            if not isinstance(error, TimeoutError) and error.errno != EBADF:
                raise
            abort_connection(sock)
            # StopIteration tells gunicorn to close the connection.
            raise StopIteration from None

    def timeout_ctx(self) -> gevent.Timeout:
        """Mark the connection as idle, and return the timeout for awaiting its next request."""
        self._idle.add(gevent.getcurrent())
        return gevent.Timeout(self.cfg.keepalive if self.alive else 0.1, False)

    def handle_exit(self, sig: int, frame: Any) -> None:
        """Begin a graceful stop on SIGTERM, and release the connections that would delay it."""
        super().handle_exit(sig, frame)
        gevent.spawn(self._release_connections)

    def _release_connections(self) -> None:
        """End the waiting requests, and close the idle and the stalled connections.

        Otherwise the stop would sit out its whole grace period.
        """
        if self.booted:
            self._service.close()
        gevent.sleep(0.2)
        for connection in tuple(self._idle):
            if connection in self._idle:
                connection.kill(block=False)
        if self.booted:
            self._connections.abort_stalled_connections()

    def handle_error(self, req: Any, client: Any, addr: Any, exc: BaseException) -> None:
        """Answer with a JSON problem when a request fails outside the app, as bad HTTP does.

        gunicorn's own handler would answer in HTML, and log the request line with its stream key.
        """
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
        allows_any_origin = "*" in self._service.settings.cors_origins
        head = [
            f"HTTP/1.1 {status} {HTTPStatus(status).phrase}",
            "Connection: close",
            f"Content-Type: {PROBLEM_JSON}",
            f"Content-Length: {len(body)}",
            *(["Access-Control-Allow-Origin: *"] if allows_any_origin else []),
        ]
        with suppress(OSError):
            client.sendall("\r\n".join([*head, "", ""]).encode())
            client.sendall(body)
