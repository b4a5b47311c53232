"""`request` and `service`, which any view may use, and what a request asks of the service."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from random import getrandbits
from typing import Any, cast

import flask
from werkzeug.datastructures import MIMEAccept
from werkzeug.local import LocalProxy
from werkzeug.utils import cached_property

from quatro.api.proxies import Proxies
from quatro.api.throttle import MOST_COSTLY, Share, Throttle
from quatro.api.waiting import State, Subject, Wait, Waiters
from quatro.errors import Code, ProblemParams, Refusal
from quatro.players.attempts import Attempt
from quatro.players.credentials import Caller
from quatro.players.limits import LimitName
from quatro.service import Service
from quatro.settings import Settings

IDEMPOTENCY_KEY = re.compile(r"[!-~]{16,128}")

_REQUEST_ID = re.compile(r"[0-9A-Za-z-]{8,64}")


class WebService(Service):
    """What one web worker holds."""

    def __init__(self, settings: Settings, on_waiters: Callable[[int], None]) -> None:
        super().__init__(settings)
        self.proxies = Proxies(settings.trusted_proxies)
        self.throttle = Throttle(settings)
        self.waiters = Waiters(settings, self.listener, on_waiters)
        self.stopping = False
        self.connection.throttle = _share_of_redis

    def start(self) -> None:
        """Raises SettingError if Redis answers and cannot serve."""
        self.heartbeat.start_for_api(self.check_redis)

    def close(self) -> None:
        """It ends its waits, and takes no more. Other requests are still answered."""
        super().close()
        self.stopping = True
        self.waiters.release_all()


class Request(flask.Request):
    route = "other"  # the path as the spec has it, for logs and metrics
    fingerprint = b"{}"  # what a retry's body must repeat

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.started = time.perf_counter()
        self.problem_facts: dict[str, str] = {}  # for the log

    @cached_property
    def id(self) -> str:
        given: str = self.environ.get("HTTP_X_REQUEST_ID", "")
        return given if _REQUEST_ID.fullmatch(given) else f"{getrandbits(64):016x}"

    @cached_property
    def client(self) -> str:
        """A hash of the address that this request counts against."""
        forwarded_for = self.environ.get("HTTP_X_FORWARDED_FOR", "")
        return current_service().proxies.client_of(self.remote_addr or "", forwarded_for)

    @cached_property
    def share(self) -> Share:
        return current_service().throttle.share_of(self.client)

    @cached_property
    def wants_text(self) -> bool:
        """By `format`, or else if `Accept` ranks plain text above JSON and server-sent events."""
        if (asked := self.args.get("format", "").lower()) in ("text", "json"):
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
        return f"{self.scheme}://{self.host or 'HOST'}{self.script_root}"


# What runs for every request calls these once, because each use of a proxy costs a microsecond.
current_request: Callable[[], Request] = flask.request._get_current_object  # type: ignore[attr-defined]
_current_app: Callable[[], flask.Flask] = flask.current_app._get_current_object  # type: ignore[attr-defined]


def current_service() -> WebService:
    found: WebService = _current_app().extensions["quatro"]
    return found


request = cast(Request, flask.request)
service = cast(WebService, LocalProxy(current_service))


def _share_of_redis() -> AbstractContextManager[object]:
    return current_request().share.connections if flask.has_request_context() else nullcontext()


def spend(limit: LimitName) -> None:
    """Counts the request against one of its address's rate limits."""
    service.spend(limit, request.client)


def attempt_by(caller: Caller) -> Attempt:
    request = current_request()
    key = request.environ.get("HTTP_IDEMPOTENCY_KEY")
    if key is not None and not IDEMPOTENCY_KEY.fullmatch(key):
        wanted = "Give 16 to 128 random ASCII characters with no spaces, such as a UUID."
        raise Refusal.of_fields({"Idempotency-Key": [wanted]})
    return Attempt.of(key, f"{request.path.rstrip('/')} {caller.proof or ''}", request.fingerprint)


def wait_for(subject: Subject[State]) -> Wait[State]:
    """Use it in a `with`."""
    request, waiters = current_request(), current_service().waiters
    check_not_stopping()
    if not waiters.make_room_for(request.client):
        detail = "Too many clients are waiting on this server; try again, or ask without waiting"
        raise Refusal(Code.UNAVAILABLE, detail, retry_after=2)
    socket = request.environ.get("gunicorn.socket")
    return Wait(waiters, subject, request.client, request.share, socket)


def check_not_stopping() -> None:
    if current_service().stopping:
        raise Refusal(Code.UNAVAILABLE, "This server is stopping; try again", retry_after=1)


def pace() -> None:
    """Long work calls this between its steps."""
    request.share.pace()


def admit_costly() -> Callable[[], None]:
    """The request counts until its client has read the answer, or until you call the result."""
    open_requests, this = request.share.costly_requests, current_request()
    if service.settings.rate_limit and len(open_requests) >= MOST_COSTLY:
        detail = f"Your address has {MOST_COSTLY} costly requests waiting; let some finish"
        params = ProblemParams(limit="costly", requests=MOST_COSTLY)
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
        check_not_stopping()
        pace()
        yield


def costly(is_costly: bool = True) -> AbstractContextManager[None]:
    """For a view's work of more than a millisecond or two."""
    if not is_costly:
        return nullcontext()
    admit_costly()
    return one_at_a_time()
