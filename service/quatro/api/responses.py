"""Build the responses that views return.

A response's type says what the spec declares, and mypy holds the view to that type.
"""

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

View = TypeVar("View")
Svg = NewType("Svg", str)
Png = NewType("Png", bytes)

JSON = "application/json; charset=utf-8"  # Old PowerShell would otherwise assume Latin-1.
TEXT = "text/plain; charset=utf-8"
MIN_GZIP_BYTES = 1024

_UNBUFFERED = {"X-Accel-Buffering": "no"}  # nginx would otherwise hold a stream back.


class Response(flask.Response, Generic[View]):
    """A Flask response whose type parameter says what its body holds."""

    default_mimetype = None

    def get_wsgi_headers(self, environ: WSGIEnvironment) -> Headers:
        """Return the headers to send, skipping Werkzeug's corrections for a 200.

        This is a speed trick. Werkzeug copies the headers in order to correct them, and a 200 of
        ours needs no correction.
        """
        return self.headers if self.status_code == 200 else super().get_wsgi_headers(environ)


class EventStream(Response[View]):
    """A stream of server-sent events, each of which has a `View` as its data."""


class Lines(Response[View]):
    """A download with a `View` on each line."""


def json(value: View) -> Response[View]:
    """Return a response with the value as JSON."""
    return Response(encode_json(value) + b"\n", content_type=JSON)


def text(page: str) -> Response[Any]:
    """Return a plain text response."""
    return Response(page, content_type=TEXT)


def show(value: View, as_text: Callable[[View], str]) -> Response[View]:
    """Return the value as JSON, or as the text that `as_text` makes if the request wants text."""
    return text(as_text(value)) if request.wants_text else json(value)


def from_pieces(pieces: list[bytes]) -> Response[Any]:
    """Return a response that joins pieces of JSON or text, whichever the request asks for.

    The pieces must already be encoded in that form.
    """
    if request.wants_text:
        return Response(b"".join(pieces), content_type=TEXT)
    return Response(b"".join([*pieces, b"\n"]), content_type=JSON)


def svg(picture: str) -> Response[Svg]:
    """Return an SVG response, with a policy that lets the picture run and load nothing."""
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return Response(picture, headers=policy, content_type="image/svg+xml")


def png(picture: bytes) -> Response[Png]:
    """Return a PNG response."""
    return Response(picture, content_type="image/png")


def no_content() -> Response[None]:
    """Return an empty 204 response."""
    return Response(status=204)


def event_stream(messages: Iterator[bytes]) -> EventStream[Any]:
    """Return a response that streams these messages, as server-sent events or as plain text."""
    content_type = TEXT if request.wants_text else "text/event-stream; charset=utf-8"
    return EventStream(
        flask.stream_with_context(messages), headers=_UNBUFFERED, content_type=content_type
    )


def lines(pieces: Iterator[bytes]) -> Lines[Any]:
    """Return a download of these pieces, as one JSON object a line or as plain text."""
    return download(pieces, TEXT if request.wants_text else "application/x-ndjson; charset=utf-8")


def download(pieces: Iterator[bytes], content_type: str) -> Lines[Any]:
    """Return a response that streams these pieces as they are made.

    If `pieces` raises, the response breaks off without its last chunk, so that it never looks
    complete.
    """

    def send_or_break_off() -> Iterator[bytes]:
        """Yield the pieces, turning a Refusal into an error that drops the connection."""
        # This sends the headers, so that a failure from here on can only break the response off.
        yield b""
        try:
            yield from pieces
        except Refusal:
            raise ConnectionResetError(errno.ECONNRESET, "The download broke off") from None

    return Lines(
        flask.stream_with_context(send_or_break_off()),
        headers=_UNBUFFERED,
        content_type=content_type,
    )


def cacheable(depends_on: tuple[object, ...], make: Callable[[], Response[View]]) -> Response[View]:
    """Return what `make` builds, with an ETag and gzip, or a 304 if the client already has it.

    `make` is not called for a 304. `depends_on` must hold all that the response depends on, besides
    its path, its format and the release.
    """
    resource = (quatro.__version__, request.script_root, request.path, request.wants_text)
    etag = digest(repr((resource, depends_on)), size=12)
    response = Response[View](status=304) if request.if_none_match.contains_weak(etag) else make()
    would_shrink = len(response.data) >= MIN_GZIP_BYTES and response.mimetype != "image/png"
    if request.accept_encodings["gzip"] and would_shrink:
        response.data = gzip.compress(response.data, compresslevel=3)
        response.content_encoding = "gzip"
    response.set_etag(etag, weak=True)  # A weak ETag holds with and without gzip.
    response.headers["Cache-Control"] = "private, no-cache"  # The body may show a hand.
    response.headers["Vary"] = "Accept, Accept-Encoding, Authorization"
    return response
