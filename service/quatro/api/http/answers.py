"""A view's answer. Its type says what the spec declares, and mypy holds the view to it."""

import re
from typing import Any, Generic, TypeVar
from wsgiref.types import WSGIEnvironment

from flask import Response
from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_accept_header

from quatro.table.rounds import encode

Shown = TypeVar("Shown")

_HOST = re.compile(r"[\w.:\[\]-]{1,100}", re.ASCII)
_FORMAT = re.compile(r"(?:^|&)format=(text|json)(?:&|$)")


class Answer(Response, Generic[Shown]):
    outlives_view = False  # if so, it ends its Call itself


def json(value: Shown) -> Answer[Shown]:
    return Answer(encode(value) + b"\n", content_type="application/json")


def text(page: str) -> Answer[Any]:
    return Answer(page, mimetype="text/plain")


def nothing() -> Answer[None]:
    return Answer(status=204)


def wants_text(environ: WSGIEnvironment) -> bool:
    if (query := environ.get("QUERY_STRING")) and (asked := _FORMAT.search(query)):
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
