"""Makes a share of a sandbox's requests fail, in the ways that a real client must survive.

The faults are hooks on the whole app, so every route under /v1 gets them. No setting leads here:
only `quatro serve --sandbox --faults` gives gunicorn this module's app in place of the usual one.
"""

import errno
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import flask
from werkzeug.wsgi import ClosingIterator

from quatro import api
from quatro.api.context import current_request
from quatro.api.responses import EventStream
from quatro.errors import Code, Refusal

# Left to chance, a client would now and then run out of retries, and its tests would be flaky.
MAX_FAULTS_IN_A_ROW = 4
# With a greater share than this, the aim is to see a client give up, so the run has no limit.
MAX_SURVIVABLE_SHARE = 0.5
MAX_MESSAGES_BEFORE_CUT = 3

_FAULT = "quatro.fault"  # This key of a request's environ says how its answer is to break.


class Faults:
    """Picks the requests that are to fail, and makes them fail."""

    def __init__(self, app: WSGIApplication, share: float) -> None:
        self._app = app
        self._share = share
        self._in_a_row: Counter[tuple[str | None, ...]] = Counter()

    def before_request(self) -> None:
        """Refuse the request with a 503, or arrange for its answer to break, or leave it alone."""
        if not current_request().path.startswith("/v1/") or not self._is_due():
            return
        if random.random() < 0.5:
            detail = "The sandbox's --faults refused this request; try again"
            raise Refusal(Code.UNAVAILABLE, detail, retry_after=1)
        flask.after_this_request(_mark_answer)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Serve a request in full, and then break its answer if it was marked for that."""
        answer = self._app(environ, start_response)
        if _FAULT not in environ:
            return answer
        return _break_off(ClosingIterator(answer), is_stream=environ[_FAULT] == "cut")

    def _is_due(self) -> bool:
        """Return True if the current request is to fail, and count it among its retries."""
        request = current_request()
        header = request.headers.get
        key = (request.method, request.path, header("Authorization"), header("Idempotency-Key"))
        is_spared = (
            self._share <= MAX_SURVIVABLE_SHARE and self._in_a_row[key] >= MAX_FAULTS_IN_A_ROW
        )
        if is_spared or random.random() >= self._share:
            del self._in_a_row[key]
            return False
        self._in_a_row[key] += 1
        return True


def _mark_answer(response: flask.Response) -> flask.Response:
    """Mark a stream as one to be cut, or any other answer as one to be lost, and log which."""
    request = current_request()
    is_stream = isinstance(response, EventStream) and response.status_code == 200
    request.environ[_FAULT] = request.problem_facts["fault"] = "cut" if is_stream else "lost"
    return response


def _break_off(answer: ClosingIterator, *, is_stream: bool) -> Iterator[bytes]:
    """Drop the connection: partway through one of a stream's first messages, or else at once."""
    with closing(answer):
        if is_stream:
            messages = filter(None, answer)
            yield from islice(messages, random.randint(1, MAX_MESSAGES_BEFORE_CUT))
            last = next(messages, b"")
            yield last[: len(last) // 2]
    raise ConnectionResetError(errno.ECONNRESET, "The sandbox's --faults dropped the connection")


def create_app(share: float) -> flask.Flask:
    """Create the usual app, with faults in this share of its requests."""
    app = api.create_app()
    faults = Faults(app.wsgi_app, share)
    app.before_request(faults.before_request)
    app.wsgi_app = faults  # type: ignore[method-assign]
    return app
