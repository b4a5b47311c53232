"""A view's response. Its type says what the spec declares, and mypy holds the view to it."""

import errno
import gzip
from collections.abc import Callable, Iterator
from typing import Any, Generic, NewType, TypeVar
from wsgiref.types import WSGIEnvironment

import flask
from werkzeug.datastructures import Headers

import quatro
from quatro.api.context import request
from quatro.errors import Refusal
from quatro.players.credentials import digest
from quatro.views.projection import encode_json

Shown = TypeVar("Shown")
Svg = NewType("Svg", str)
Png = NewType("Png", bytes)

JSON = "application/json; charset=utf-8"  # old PowerShell would read it as Latin-1 otherwise
TEXT = "text/plain; charset=utf-8"
LEAST_GZIPPED = 1024

_UNBUFFERED = {"X-Accel-Buffering": "no"}  # or nginx would hold a stream back


class Response(flask.Response, Generic[Shown]):
    default_mimetype = None

    def get_wsgi_headers(self, environ: WSGIEnvironment) -> Headers:
        """Werkzeug's makes a copy to put right, and a 200 of ours has nothing to put right."""
        return self.headers if self.status_code == 200 else super().get_wsgi_headers(environ)


class EventStream(Response[Shown]):
    """Server-sent events, each of which has a `Shown` as its data."""


class Lines(Response[Shown]):
    """A download with a `Shown` on each line."""


def json(value: Shown) -> Response[Shown]:
    return Response(encode_json(value) + b"\n", content_type=JSON)


def text(page: str) -> Response[Any]:
    return Response(page, content_type=TEXT)


def show(value: Shown, as_text: Callable[[Shown], str]) -> Response[Shown]:
    """In the form that the request asks for."""
    return text(as_text(value)) if request.wants_text else json(value)


def encoded(pieces: list[bytes]) -> Response[Any]:
    """Of pieces that are already in the form that the request asks for."""
    if request.wants_text:
        return Response(b"".join(pieces), content_type=TEXT)
    return Response(b"".join([*pieces, b"\n"]), content_type=JSON)


def svg(picture: str) -> Response[Svg]:
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return Response(picture, headers=policy, content_type="image/svg+xml")


def png(picture: bytes) -> Response[Png]:
    return Response(picture, content_type="image/png")


def nothing() -> Response[None]:
    return Response(status=204)


def event_stream(messages: Iterator[bytes]) -> EventStream[Any]:
    kind = TEXT if request.wants_text else "text/event-stream; charset=utf-8"
    return EventStream(flask.stream_with_context(messages), headers=_UNBUFFERED, content_type=kind)


def lines(pieces: Iterator[bytes]) -> Lines[Any]:
    return download(pieces, TEXT if request.wants_text else "application/x-ndjson; charset=utf-8")


def download(pieces: Iterator[bytes], kind: str) -> Lines[Any]:
    """If `pieces` raises, the answer breaks off with no last chunk, and never looks whole."""

    def to_the_end() -> Iterator[bytes]:
        yield b""  # the headers, so that a failure from here on can only break the answer off
        try:
            yield from pieces
        except Refusal:
            raise ConnectionResetError(errno.ECONNRESET, "The download broke off") from None

    return Lines(flask.stream_with_context(to_the_end()), headers=_UNBUFFERED, content_type=kind)


def cached(facts: tuple[object, ...], make: Callable[[], Response[Shown]]) -> Response[Shown]:
    """With an ETag and gzip, or else a 304 for which nothing is made.

    `facts` are all that the answer depends on, besides its path, its form and the release.
    """
    where = (quatro.__version__, request.script_root, request.path, request.wants_text)
    tag = digest(repr((where, facts)), size=12)
    response = Response[Shown](status=304) if request.if_none_match.contains_weak(tag) else make()
    would_shrink = len(response.data) >= LEAST_GZIPPED and response.mimetype != "image/png"
    if request.accept_encodings["gzip"] and would_shrink:
        response.data = gzip.compress(response.data, compresslevel=3)
        response.content_encoding = "gzip"
    response.set_etag(tag, weak=True)  # it is the same with and without gzip
    response.headers["Cache-Control"] = "private, no-cache"  # it may show a hand
    response.headers["Vary"] = "Accept, Accept-Encoding, Authorization"
    return response
