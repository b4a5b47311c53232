"""Answers that go on after Flask has let go of the request: long polls and streams.

Waiting inside the view would keep Flask's frames and contexts alive: a tenth more memory for each
of thousands of waiters.
"""

from collections.abc import Callable, Iterator
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Response

from quatro.api.http import failures
from quatro.api.http.answers import Answer, Shown
from quatro.api.http.call import Call


class Held(Answer[Shown]):
    """`later` may wait, and then gives the real answer or raises a Refusal."""

    outlives_view = True

    def __init__(self, call: Call, later: Callable[[], Answer[Shown]]) -> None:
        super().__init__()
        self._call, self._later = call, later

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
        return _held(self._call, self._later, start_response)


def _held(
    call: Call, later: Callable[[], Answer[Shown]], start_response: StartResponse
) -> Iterator[bytes]:
    response: Response
    try:
        response = later()
    except Exception as error:
        response = failures.as_problem(error, call.environ)
    finally:
        call.end()
    yield from response(call.environ, start_response)


class Stream(Answer[Shown]):
    """Server-sent events, each of which has a `Shown` as its data. With none to come, a 204."""

    outlives_view = True

    def __init__(self, call: Call, messages: Iterator[bytes] | None) -> None:
        if messages is None:
            super().__init__(status=204)
        else:
            # The header keeps nginx from holding messages back.
            headers = {"X-Accel-Buffering": "no"}
            super().__init__(messages, headers=headers, mimetype="text/event-stream")
        self.call_on_close(call.end)
