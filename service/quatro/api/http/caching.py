"""ETags and gzip, for answers that seldom change and can be long."""

import zlib
from typing import Any
from wsgiref.types import WSGIEnvironment

from werkzeug.http import parse_accept_header, parse_etags

import quatro
from quatro.api.http.answers import Answer, asks_for_text
from quatro.api.http.turns import Pause
from quatro.players.credentials import digest

LEAST_GZIPPED = 1024
_GZIP = 31  # zlib's window of 15 bits, plus 16 for gzip's framing


def tag_of(environ: WSGIEnvironment, *facts: object) -> str:
    """`facts` are all that the answer depends on, besides its path, its format and the release."""
    url = (environ.get("SCRIPT_NAME"), environ["PATH_INFO"], asks_for_text(environ))
    return digest(repr((quatro.__version__, url, facts)), size=12)


def unchanged(environ: WSGIEnvironment, tag: str) -> Answer[Any] | None:
    if not parse_etags(environ.get("HTTP_IF_NONE_MATCH")).contains_weak(tag):
        return None
    return _tagged(Answer(status=304), tag)


def cacheable(
    environ: WSGIEnvironment, answer: Answer[Any], tag: str, pause: Pause = lambda: None
) -> Answer[Any]:
    wanted = parse_accept_header(environ.get("HTTP_ACCEPT_ENCODING"))["gzip"]
    if wanted and sum(map(len, answer.pieces)) >= LEAST_GZIPPED:
        packer, packed = zlib.compressobj(level=3, wbits=_GZIP), []
        for piece in answer.pieces:
            packed.append(packer.compress(piece))
            pause()
        answer.pieces = [*packed, packer.flush()]
        answer.headers.append(("Content-Encoding", "gzip"))
    return _tagged(answer, tag)


def _tagged(answer: Answer[Any], tag: str) -> Answer[Any]:
    answer.headers += [
        ("ETag", f'W/"{tag}"'),  # weak, because it is the same with and without gzip
        ("Cache-Control", "private, no-cache"),  # it may show a hand
        ("Vary", "Accept, Accept-Encoding, Authorization"),
    ]
    return answer
