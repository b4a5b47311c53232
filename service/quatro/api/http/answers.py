"""A view's answer. Its type says what the spec declares, and mypy holds the view to it."""

import re
from collections.abc import Callable, Iterable, Iterator
from http import HTTPStatus
from typing import Any, Generic, NewType, TypeVar
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_accept_header

from quatro.api.http.prefix import prefix_of
from quatro.views.projection import encode

Shown = TypeVar("Shown")
Picture = NewType("Picture", str)  # in SVG

JSON = "application/json; charset=utf-8"  # old PowerShell would read it as Latin-1 otherwise
TEXT = "text/plain; charset=utf-8"
PACKET_BYTES = 64 * 1024
STATUS_LINES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}

_HOST = re.compile(r"[\w.:\[\]-]{1,100}", re.ASCII)
_FORMAT = re.compile(r"(?:^|&)format=(text|json)(?:&|$)", re.IGNORECASE)


class Answer(Generic[Shown]):
    """A WSGI application. Flask's own Response would be a twentieth of the cost of a move."""

    __slots__ = ("headers", "pieces", "status")

    outlives_view = False  # if so, it ends its Call itself

    def __init__(self, body: bytes = b"", content_type: str = "", status: int = 200) -> None:
        self.pieces = [body] if body else []
        self.status = status
        self.headers = [("Content-Type", content_type)] if content_type else []

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if self.pieces:
            self.headers.append(("Content-Length", str(sum(map(len, self.pieces)))))
        start_response(STATUS_LINES[self.status], self.headers)
        return () if environ["REQUEST_METHOD"] == "HEAD" else in_packets(self.pieces)


def in_packets(pieces: list[bytes]) -> Iterator[bytes]:
    """Few enough to be cheap, and each small enough for a slow client to take in its time."""
    packet = b""
    for piece in pieces:
        packet += piece
        while len(packet) > PACKET_BYTES:
            yield packet[:PACKET_BYTES]
            packet = packet[PACKET_BYTES:]
    yield packet


def json(value: Shown) -> Answer[Shown]:
    return Answer(encode(value) + b"\n", JSON)


def json_in_pieces(pieces: list[bytes]) -> Answer[Any]:
    answer: Answer[Any] = Answer(content_type=JSON)
    answer.pieces = [*pieces, b"\n"]
    return answer


def text(page: str) -> Answer[Any]:
    return Answer(page.encode(), TEXT)


def text_in_pieces(pieces: list[bytes]) -> Answer[Any]:
    answer: Answer[Any] = Answer(content_type=TEXT)
    answer.pieces = pieces
    return answer


def show(environ: WSGIEnvironment, value: Shown, as_text: Callable[[Shown], str]) -> Answer[Shown]:
    """In the form that the request asks for."""
    return text(as_text(value)) if asks_for_text(environ) else json(value)


def picture(svg: str) -> Answer[Picture]:
    answer: Answer[Picture] = Answer(svg.encode(), "image/svg+xml")
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    answer.headers.append(("Content-Security-Policy", policy))
    return answer


def nothing() -> Answer[None]:
    return Answer(status=204)


def asks_for_text(environ: WSGIEnvironment) -> bool:
    """By its query. Programs that send any `Accept` rely on JSON from most routes."""
    query = environ.get("quatro.query")
    return query is not None and query.format == "text"


def wants_text(environ: WSGIEnvironment) -> bool:
    """By its query, or else by `Accept`: for a Game, a Seating and a problem."""
    query = environ.get("QUERY_STRING", "")
    if "format=" in query and (asked := _FORMAT.search(query)):
        return asked[1].lower() == "text"
    header = environ.get("HTTP_ACCEPT", "")
    if "text/" not in header.lower():
        return False
    accept = parse_accept_header(header, MIMEAccept)
    for_text = max(accept["text/plain"], accept["text/plain;charset=utf-8"])
    return for_text > accept["application/json"]


def base_url_of(environ: WSGIEnvironment) -> str:
    """For a command that someone will paste into a shell."""
    host = environ.get("HTTP_HOST", "")
    host = host if _HOST.fullmatch(host) else "HOST"
    return f"{environ['wsgi.url_scheme']}://{host}{prefix_of(environ)}"
