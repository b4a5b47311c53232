"""One request, from its arrival to the end of its answer."""

import re
from collections.abc import Mapping
from wsgiref.types import WSGIEnvironment

from quatro.api.http import limits
from quatro.api.http.addresses import client_of
from quatro.api.http.waits import State, Subject, Versioned, Wait
from quatro.api.http.web_service import WebService
from quatro.players.attempts import Attempt
from quatro.players.credentials import Caller
from quatro.refusal import Refusal

KEY = re.compile(r"[!-~]{16,128}")


class Call:
    __slots__ = ("_wait", "environ", "fingerprint", "path", "service")

    def __init__(
        self, service: WebService, environ: WSGIEnvironment, path: Mapping[str, str]
    ) -> None:
        self.service = service
        self.environ = environ
        self.path = path  # its parameters
        self.fingerprint = b"{}"  # of its body
        self._wait: Wait[Versioned] | None = None

    @property
    def client(self) -> str:
        return client_of(self.environ, self.service.settings)

    def spend(self, limit: limits.LimitName) -> None:
        limits.spend(self.service, limit, self.client)

    def attempt(self, caller: Caller) -> Attempt:
        key = self.environ.get("HTTP_IDEMPOTENCY_KEY")
        if key is not None and not KEY.fullmatch(key):
            wanted = "Give 16 to 128 random ASCII characters with no spaces, such as a UUID."
            raise Refusal.of_fields({"Idempotency-Key": [wanted]})
        scope = f"{self.environ['PATH_INFO'].rstrip('/')} {caller.proof or ''}"
        return Attempt.of(key, scope, self.fingerprint)

    def begin_wait(self, subject: Subject[State]) -> Wait[State]:
        """It lasts until the call ends, however that happens. A view never closes it."""
        self.end()
        self._wait = wait = self.service.waiters.begin(subject, self.environ.get("gunicorn.socket"))
        return wait

    def end(self) -> None:
        if self._wait:
            self._wait.close()
            self._wait = None
