"""A long poll's answer, which waits after Flask has let go of the request.

Waiting inside the view would keep Flask's frames and contexts alive: a tenth more memory for each
of thousands of waiters.
"""

from collections.abc import Callable, Iterator
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Response

from quatro.api.http import failures
from quatro.table import Table


class Held(Response):
    def __init__(self, wait: Callable[[], Table], answer: Callable[[Table], Response]) -> None:
        super().__init__()
        self._wait, self._answer = wait, answer

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
        return _held(self._wait, self._answer, environ, start_response)


def _held(
    wait: Callable[[], Table],
    answer: Callable[[Table], Response],
    environ: WSGIEnvironment,
    start_response: StartResponse,
) -> Iterator[bytes]:
    try:
        response = answer(wait())
    except Exception as error:
        response = failures.as_problem(error, environ)
    yield from response(environ, start_response)
