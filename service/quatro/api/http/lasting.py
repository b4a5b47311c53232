"""Answers that go on after Flask has let go of the request: long polls and streams.

Waiting inside the view would keep Flask's frames and contexts alive: a tenth more memory for each
of thousands of waiters.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from socket import SHUT_RDWR
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug.wsgi import ClosingIterator

from quatro.api.http import failures
from quatro.api.http.answers import STATUS_LINES, TEXT, Answer, Shown, asks_for_text
from quatro.api.http.call import Call
from quatro.errors import Refusal

EVENT_STREAM = "text/event-stream; charset=utf-8"
NDJSON = "application/x-ndjson; charset=utf-8"
_UNBUFFERED = ("X-Accel-Buffering", "no")  # or nginx would hold it back


class Held(Answer[Shown]):
    """`later` may wait, and then gives the real answer or raises a Refusal."""

    __slots__ = ("_call", "_later")

    outlives_view = True

    def __init__(self, call: Call, later: Callable[[], Answer[Shown]]) -> None:
        self._call, self._later = call, later

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
        try:
            try:
                answer = self._later()
            except Exception as error:
                answer = failures.as_problem(error, environ)
            self._call.end_wait()
            yield from answer(environ, start_response)
        finally:
            self._call.end()


class Stream(Answer[Shown]):
    """Server-sent events, each of which has a `Shown` as its data. With none to come, a 204.

    If the request asks for text, the messages are plain text instead.
    """

    __slots__ = ("_call", "_messages")

    outlives_view = True

    def __init__(self, call: Call, messages: Iterator[bytes] | None) -> None:
        if messages is None:
            super().__init__(status=204)
        else:
            super().__init__(content_type=TEXT if asks_for_text(call.environ) else EVENT_STREAM)
            self.headers.append(_UNBUFFERED)
        self._call, self._messages = call, messages

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        start_response(STATUS_LINES[self.status], self.headers)
        wanted = self._messages if environ["REQUEST_METHOD"] != "HEAD" else None
        return ClosingIterator(wanted or (), self._call.end)


class Lines(Answer[Shown]):
    """A download with a `Shown` on each line, or else text.

    If `pieces` raises, the answer breaks off with no last chunk, so no client takes it for whole.
    """

    __slots__ = ("_call", "_pieces")

    outlives_view = True

    def __init__(self, call: Call, pieces: Iterator[bytes]) -> None:
        super().__init__(content_type=TEXT if asks_for_text(call.environ) else NDJSON)
        self.headers.append(_UNBUFFERED)
        self._call, self._pieces = call, pieces

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        start_response(STATUS_LINES[self.status], self.headers)
        wanted = self._to_the_end(environ) if environ["REQUEST_METHOD"] != "HEAD" else ()
        return ClosingIterator(wanted, self._call.end)

    def _to_the_end(self, environ: WSGIEnvironment) -> Iterator[bytes]:
        yield b""  # the headers, so that a failure from here on can only break the answer off
        try:
            yield from self._pieces
        except Refusal:
            if "gunicorn.socket" not in environ:
                raise
            with suppress(OSError):
                environ["gunicorn.socket"].shutdown(SHUT_RDWR)
