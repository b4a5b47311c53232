"""`request` and `service`, which any view may use, and what a request asks of the service."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from random import getrandbits
from typing import cast

import flask
from prometheus_client import Gauge
from werkzeug.datastructures import MIMEAccept
from werkzeug.local import LocalProxy

from quatro.api.inputs import Query
from quatro.api.proxies import Proxies
from quatro.api.throttle import MAX_COSTLY_REQUESTS, Throttle
from quatro.api.waiting import State, Subject, Wait, Waiters
from quatro.errors import Code, ProblemParams, Refusal
from quatro.players.attempts import Attempt
from quatro.players.credentials import Caller
from quatro.players.limits import LimitName
from quatro.service import Service
from quatro.settings import Settings

IDEMPOTENCY_KEY = re.compile(r"[!-~]{16,128}")

_REQUEST_ID = re.compile(r"[0-9A-Za-z-]{8,64}")
_MAY_HAVE_FORMAT = re.compile(rb"format|%")  # it spares a move the parsing of its query


class WebService(Service):
    """What one web worker holds."""

    def __init__(self, settings: Settings, waiters_gauge: Gauge) -> None:
        super().__init__(settings, throttle=_share_of_redis)
        self.proxies = Proxies(settings.trusted_proxies)
        self.throttle = Throttle(settings)
        self.waiters = Waiters(settings, self.listener, waiters_gauge)

    def start(self) -> None:
        """Raises SettingError if Redis answers and cannot serve."""
        self.heartbeat.start_for_api(self.check_redis)

    def close(self) -> None:
        """It ends its waits, and takes no more. Other requests are still answered."""
        super().close()
        self.waiters.release_all()

    def check_not_stopping(self) -> None:
        if self.waiters.stopping:
            raise Refusal(Code.UNAVAILABLE, "This server is stopping; try again", retry_after=1)


class Request(flask.Request):
    route = "other"  # the path as the spec has it, for logs and metrics
    query: Query  # once it has been validated
    fingerprint = b"{}"  # what a retry's body must repeat

    def begin(self, service: WebService) -> None:
        self.service = service
        self.started = time.perf_counter()
        given_id: str = self.environ.get("HTTP_X_REQUEST_ID", "")
        self.id = given_id if _REQUEST_ID.fullmatch(given_id) else f"{getrandbits(64):016x}"
        # A hash of the address that it counts against.
        forwarded_for = self.environ.get("HTTP_X_FORWARDED_FOR", "")
        self.client = service.proxies.client_id_for(self.remote_addr or "", forwarded_for)
        self.share = service.throttle.share_for(self.client)
        self.problem_facts: dict[str, str] = {}  # for the log

    @property
    def wants_text(self) -> bool:
        """By `format`, or else if `Accept` ranks plain text above JSON and server-sent events."""
        if _MAY_HAVE_FORMAT.search(self.query_string):
            asked = self.args.get("format", "").lower()
            if asked in ("text", "json"):
                return asked == "text"
        if "text/" not in self.environ.get("HTTP_ACCEPT", "").lower():
            return False
        named = {kind.partition(";")[0].lower(): q for kind, q in self.accept_mimetypes}
        accept = MIMEAccept(named.items())
        for_json = max(accept["application/json"], accept["application/problem+json"])
        return accept["text/plain"] > max(for_json, named.get("text/event-stream", 0))

    @property
    def service_url(self) -> str:
        """For a command that someone will paste into a shell."""
        scheme = "https" if self.is_secure else "http"
        return f"{scheme}://{self.host or 'HOST'}{self.script_root}"

    def attempt_by(self, caller: Caller) -> Attempt:
        key = self.environ.get("HTTP_IDEMPOTENCY_KEY")
        if key is not None and not IDEMPOTENCY_KEY.fullmatch(key):
            wanted = "Give 16 to 128 random ASCII characters with no spaces, such as a UUID."
            raise Refusal.for_invalid_fields({"Idempotency-Key": [wanted]})
        return Attempt.from_key(
            key, f"{self.path.rstrip('/')} {caller.proof or ''}", self.fingerprint
        )


# The code that a move runs through calls this once, since each use of a proxy has its cost.
current_request: Callable[[], Request] = flask.request._get_current_object  # type: ignore[attr-defined]

request = cast(Request, flask.request)
service = cast(WebService, LocalProxy(lambda: current_request().service))


def _share_of_redis() -> AbstractContextManager[object]:
    return current_request().share.connection() if flask.has_request_context() else nullcontext()


def spend(limit: LimitName) -> None:
    """Counts the request against one of its address's rate limits."""
    service.spend_rate_limit(limit, request.client)


def wait_for(subject: Subject[State]) -> Wait[State]:
    """Use it in a `with`."""
    request = current_request()
    request.service.check_not_stopping()
    waiters = request.service.waiters
    if not waiters.make_room_for(request.client):
        detail = "Too many clients are waiting on this server; try again, or ask without waiting"
        raise Refusal(Code.UNAVAILABLE, detail, retry_after=2)
    socket = request.environ.get("gunicorn.socket")
    return Wait(waiters, subject, request.client, request.share, socket)


def pace() -> None:
    """Costly work calls this between its steps."""
    request.share.pace_costly()


def admit_costly() -> Callable[[], None]:
    """The request counts until its client has read the answer, or until you call the result."""
    open_requests, this = request.share.costly_requests, current_request()
    if service.settings.rate_limit and len(open_requests) >= MAX_COSTLY_REQUESTS:
        detail = f"Your address has {MAX_COSTLY_REQUESTS} costly requests waiting; let some finish"
        params = ProblemParams(limit="costly", requests=MAX_COSTLY_REQUESTS)
        raise Refusal(Code.RATE_LIMITED, detail, params=params, retry_after=1)
    open_requests.add(this)
    release = partial(open_requests.discard, this)

    @flask.after_this_request
    def release_when_sent(response: flask.Response) -> flask.Response:
        response.call_on_close(release)
        return response

    return release


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """A step of costly work. An address's others queue for it, and its moves do not."""
    with request.share.costly_work:
        service.check_not_stopping()
        pace()
        yield


def costly(is_costly: bool = True) -> AbstractContextManager[None]:
    """For a view's work of more than a millisecond or two."""
    if not is_costly:
        return nullcontext()
    admit_costly()
    return one_at_a_time()
