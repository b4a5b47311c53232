"""Give views the current `request` and `service`, and helpers to wait and to do costly work.

Work is costly if it can take more than a millisecond or two. An address does one step of such work
at a time, so that it cannot stall the worker for everyone else.
"""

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
from quatro.games.mirror import GameMirror
from quatro.players.attempts import Attempt
from quatro.players.credentials import Caller
from quatro.players.limits import LimitName
from quatro.service import Service
from quatro.settings import Settings
from quatro.store.echo import Echo

IDEMPOTENCY_KEY = re.compile(r"[!-~]{16,128}")

_REQUEST_ID = re.compile(r"[0-9A-Za-z-]{8,64}")
# A query string without a match cannot hold `format`, so a move is spared the parsing of its query.
_MAY_HAVE_FORMAT = re.compile(rb"format|%")


class WebService(Service):
    """The Service of one web worker, which adds its proxies, its throttle and its open waits."""

    def __init__(self, settings: Settings, waiters_gauge: Gauge) -> None:
        """Create the service. `waiters_gauge` is the metric that counts its long waits."""
        super().__init__(settings, throttle=_share_of_redis)
        self.proxies = Proxies(settings.trusted_proxies)
        self.throttle = Throttle(settings)
        self.waiters = Waiters(settings, self.listener, waiters_gauge)
        self.mirror = GameMirror(self.games, self.listener, Echo(self.connection, self.listener))

    def start(self) -> None:
        """Check Redis and start this API server's heartbeat.

        Raises SettingError if Redis answers but cannot serve.
        """
        self.heartbeat.start_for_api(self.check_redis)

    def close(self) -> None:
        """Close the service, end every open wait and refuse new ones.

        Requests that neither wait nor do costly work are still answered.
        """
        super().close()
        self.waiters.release_all()

    def check_not_stopping(self) -> None:
        """Refuse the request with a 503 if this worker is shutting down."""
        if self.waiters.stopping:
            raise Refusal(Code.UNAVAILABLE, "This server is stopping; try again", retry_after=1)


class Request(flask.Request):
    """A Flask request that also knows its service, its id and its client's share of the worker."""

    route = "other"  # Logs and metrics use this, the path's pattern as the spec has it.
    query: Query  # The blueprint sets this once it has validated the query.
    fingerprint = b"{}"  # This is the body in a canonical form, which a retry must repeat.

    def attach_service(self, service: WebService) -> None:
        """Attach the worker's service, and set the request's id, start time, client and share."""
        self.service = service
        self.started = time.perf_counter()
        given_id: str = self.environ.get("HTTP_X_REQUEST_ID", "")
        self.id = given_id if _REQUEST_ID.fullmatch(given_id) else f"{getrandbits(64):016x}"
        forwarded_for = self.environ.get("HTTP_X_FORWARDED_FOR", "")
        # The client is a hash of the address whose limits this request counts against.
        self.client = service.proxies.client_id_for(self.remote_addr or "", forwarded_for)
        self.share = service.throttle.share_for(self.client)
        self.problem_facts: dict[str, str] = {}  # A refusal adds these fields to the request's log.

    @property
    def wants_text(self) -> bool:
        """Return True if the client asks for plain text rather than JSON.

        `format` in the query decides. Without it, `Accept` must rank plain text above both JSON and
        server-sent events.
        """
        if _MAY_HAVE_FORMAT.search(self.query_string):
            wanted_format = self.args.get("format", "").lower()
            if wanted_format in ("text", "json"):
                return wanted_format == "text"
        if "text/" not in self.environ.get("HTTP_ACCEPT", "").lower():
            return False
        qualities = {mimetype.partition(";")[0].lower(): q for mimetype, q in self.accept_mimetypes}
        accept = MIMEAccept(qualities.items())
        json_quality = max(accept["application/json"], accept["application/problem+json"])
        return accept["text/plain"] > max(json_quality, qualities.get("text/event-stream", 0))

    @property
    def service_url(self) -> str:
        """Return the service's base URL as the client sees it, for commands in text responses."""
        scheme = "https" if self.is_secure else "http"
        return f"{scheme}://{self.host or 'HOST'}{self.script_root}"

    def attempt_by(self, caller: Caller) -> Attempt:
        """Return the Attempt by which a retry of this caller's request will be recognised.

        It is made from the Idempotency-Key, the path, the caller and the body. A malformed key is
        refused. A blank one, as Postman sends, is no key.
        """
        key = self.environ.get("HTTP_IDEMPOTENCY_KEY") or None
        if key is not None and not IDEMPOTENCY_KEY.fullmatch(key):
            advice = "Give 16 to 128 random ASCII characters with no spaces, such as a UUID."
            raise Refusal.for_invalid_fields({"Idempotency-Key": [advice]})
        return Attempt.from_key(
            key, f"{self.path.rstrip('/')} {caller.proof or ''}", self.fingerprint
        )


# This returns the request itself. It is a speed trick: every use of the `request` proxy below costs
# a look-up, so the code that a move runs through calls this once instead.
current_request: Callable[[], Request] = flask.request._get_current_object  # type: ignore[attr-defined]

request = cast(Request, flask.request)
service = cast(WebService, LocalProxy(lambda: current_request().service))


def _share_of_redis() -> AbstractContextManager[object]:
    """Return a context manager that holds one of the current address's Redis connections.

    Outside a request there is no address, so it holds nothing.
    """
    return current_request().share.connection() if flask.has_request_context() else nullcontext()


def count_against_limit(limit: LimitName, count: int = 1) -> None:
    """Count the request against one of its address's rate limits, or refuse it with a 429."""
    service.spend_rate_limit(limit, request.client, count)


def wait_for(subject: Subject[State], weight: int = 1) -> Wait[State]:
    """Return a context manager that subscribes the request to the subject's changes.

    The request is refused with a 503 if the worker is stopping, or has no room for another wait.
    A large subject counts as `weight` waits.
    """
    request = current_request()
    request.service.check_not_stopping()
    waiters = request.service.waiters
    if not waiters.make_room_for(request.client, weight):
        detail = "Too many clients are waiting on this server; try again, or ask without waiting"
        raise Refusal(Code.UNAVAILABLE, detail, retry_after=2)
    socket = request.environ.get("gunicorn.socket")
    return Wait(waiters, subject, request.client, request.share, socket, weight)


def pace_costly_work() -> None:
    """Pause if this address's costly work has run long enough that others should have a turn.

    Costly work calls this between its steps.
    """
    request.share.pace_costly()


def admit_costly_request() -> Callable[[], None]:
    """Count the request among its address's costly ones, or refuse it if there are too many.

    The request counts until its client has read the response, or until you call the function that
    this returns.
    """
    open_requests, this_request = request.share.costly_requests, current_request()
    if service.settings.rate_limit and len(open_requests) >= MAX_COSTLY_REQUESTS:
        detail = f"Your address has {MAX_COSTLY_REQUESTS} costly requests waiting; let some finish"
        params = ProblemParams(limit="costly", requests=MAX_COSTLY_REQUESTS)
        raise Refusal(Code.RATE_LIMITED, detail, params=params, retry_after=1)
    open_requests.add(this_request)
    release = partial(open_requests.discard, this_request)

    @flask.after_this_request
    def release_when_sent(response: flask.Response) -> flask.Response:
        """Arrange for the request to stop counting as costly once its response is closed."""
        response.call_on_close(release)
        return response

    return release


@contextmanager
def costly_step() -> Iterator[None]:
    """Run the block as one step of costly work, after this address's earlier steps.

    The address's other costly work queues behind the block, but its moves do not. The step is
    refused if the worker is stopping.
    """
    with request.share.costly_lock:
        service.check_not_stopping()
        pace_costly_work()
        yield


def throttle_as_costly(is_costly: bool = True) -> AbstractContextManager[None]:
    """Admit the request as costly, and return a context manager that runs one costly step.

    Use it around a view's work of more than a millisecond or two. If `is_costly` is False, the
    block runs with no throttling.
    """
    if not is_costly:
        return nullcontext()
    admit_costly_request()
    return costly_step()
