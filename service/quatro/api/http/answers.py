"""A view's answer. Its type says what the spec declares, and mypy holds the view to it."""

import re
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any, Generic, TypeVar
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_accept_header

from quatro.table.rounds import encode

Shown = TypeVar("Shown")

STATUS_LINES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}

_HOST = re.compile(r"[\w.:\[\]-]{1,100}", re.ASCII)
_FORMAT = re.compile(r"(?:^|&)format=(text|json)(?:&|$)")


class Answer(Generic[Shown]):
    """A WSGI application. Flask's own Response would be a twentieth of the cost of a move."""

    __slots__ = ("body", "headers", "status")

    outlives_view = False  # if so, it ends its Call itself

    def __init__(self, body: bytes = b"", content_type: str = "", status: int = 200) -> None:
        self.body = body
        self.status = status
        self.headers = [("Content-Type", content_type)] if content_type else []

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if self.body:
            self.headers.append(("Content-Length", str(len(self.body))))
        start_response(STATUS_LINES[self.status], self.headers)
        return () if environ["REQUEST_METHOD"] == "HEAD" else (self.body,)


def json(value: Shown) -> Answer[Shown]:
    return Answer(encode(value) + b"\n", "application/json")


def text(page: str) -> Answer[Any]:
    return Answer(page.encode(), "text/plain; charset=utf-8")


def nothing() -> Answer[None]:
    return Answer(status=204)


def wants_text(environ: WSGIEnvironment) -> bool:
    query = environ.get("QUERY_STRING", "")
    if "format=" in query and (asked := _FORMAT.search(query)):
        return asked[1] == "text"
    header = environ.get("HTTP_ACCEPT", "")
    if "text/" not in header.lower():
        return False
    accept = parse_accept_header(header, MIMEAccept)
    for_text = max(accept["text/plain"], accept["text/plain;charset=utf-8"])
    return for_text > accept["application/json"]


def origin_of(environ: WSGIEnvironment) -> str:
    """For a command that someone will paste into a shell."""
    host = environ.get("HTTP_HOST", "")
    return f"{environ['wsgi.url_scheme']}://{host if _HOST.fullmatch(host) else 'HOST'}"
