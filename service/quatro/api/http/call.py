"""One request, from its arrival to the end of its answer."""

import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from wsgiref.types import WSGIEnvironment

from quatro.api.http.turns import Pause
from quatro.api.http.waits import State, Subject, Versioned, Wait
from quatro.api.http.web_service import WebService
from quatro.errors import Refusal
from quatro.players import limits
from quatro.players.attempts import Attempt
from quatro.players.credentials import Caller
from quatro.store.connection import Unavailable

KEY = re.compile(r"[!-~]{16,128}")


class Call:
    __slots__ = (
        "_wait",
        "arrived_after",
        "client",
        "environ",
        "fingerprint",
        "is_costly",
        "path",
        "service",
    )

    def __init__(
        self, service: WebService, environ: WSGIEnvironment, path: Mapping[str, str]
    ) -> None:
        self.service = service
        self.environ = environ
        self.path = path  # its parameters
        self.fingerprint = b"{}"  # of its body
        self._wait: Wait[Versioned] | None = None
        self.client: str = environ["quatro.client"]
        self.arrived_after = service.connection.timeouts
        self.is_costly = False  # it counts among its address's costly requests

    def spend(self, limit: limits.LimitName, within: str = "") -> None:
        """`within` gives the address an allowance for each of many things."""
        self.service.spend(limit, self.client + within)

    def begin_costly(self, refusable: bool = True) -> None:
        """It counts from now until its answer has been sent."""
        if not self.is_costly:
            if refusable:
                self.service.turns.check_room(self.client)
            self.is_costly = True
            self.service.turns.count(self.client, +1)

    @contextmanager
    def costly_turn(self, refusable: bool = True) -> Iterator[Pause]:
        """For work of more than a millisecond or two."""
        self.begin_costly(refusable)
        self.arrived_after = self.service.connection.timeouts
        with self.service.turns.costly(self.client) as pause:
            self.fail_behind_silence()
            yield pause

    def fail_behind_silence(self) -> None:
        """After queueing: a queue behind a silent Redis fails with its head, all at once."""
        if self.service.connection.timeouts != self.arrived_after:
            raise Unavailable("TimeoutError")

    def attempt(self, caller: Caller) -> Attempt:
        key = self.environ.get("HTTP_IDEMPOTENCY_KEY")
        if key is not None and not KEY.fullmatch(key):
            wanted = "Give 16 to 128 random ASCII characters with no spaces, such as a UUID."
            raise Refusal.of_fields({"Idempotency-Key": [wanted]})
        scope = f"{self.environ['PATH_INFO'].rstrip('/')} {caller.proof or ''}"
        return Attempt.of(key, scope, self.fingerprint)

    def begin_wait(self, subject: Subject[State]) -> Wait[State]:
        """It lasts until the call ends, however that happens. A view never closes it."""
        self.end_wait()
        # gunicorn makes these two anew for each request, and thousands may wait.
        self.environ["wsgi.errors"] = sys.stderr
        self.environ.pop("wsgi.early_hints", None)
        socket = self.environ.get("gunicorn.socket")
        self._wait = wait = self.service.waiters.begin(subject, self.client, socket)
        return wait

    def end_wait(self) -> None:
        if self._wait:
            self._wait.close()
            self._wait = None

    def end_costly(self) -> None:
        if self.is_costly:
            self.is_costly = False
            self.service.turns.count(self.client, -1)

    def end(self) -> None:
        self.end_wait()
        self.end_costly()
