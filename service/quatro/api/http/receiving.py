"""Taking a request's body off its socket."""

from contextlib import suppress
from socket import SHUT_RD
from typing import Any

import gevent

from quatro.errors import Code, Refusal

MOST_BYTES = 64 * 1024
MOST_SECONDS = 5


def receive(environ: dict[str, Any]) -> bytes:
    promised = int(environ.get("CONTENT_LENGTH") or 0)
    if promised > MOST_BYTES:
        raise _too_large()
    if not promised and "HTTP_TRANSFER_ENCODING" not in environ:
        return b""
    try:
        with gevent.Timeout(MOST_SECONDS, TimeoutError):
            raw: bytes = environ["wsgi.input"].read(promised or MOST_BYTES + 1)
    except TimeoutError:
        with suppress(KeyError, OSError):
            environ["gunicorn.socket"].shutdown(SHUT_RD)  # or it would wait for the rest
        detail = f"Send the whole body within {MOST_SECONDS} seconds"
        raise Refusal(Code.TOO_SLOW, detail, params={"seconds": MOST_SECONDS}) from None
    except Exception:  # each server has its own errors for a broken chunk
        raise Refusal(Code.MALFORMED_BODY, "The body's chunks are broken") from None
    if len(raw) > MOST_BYTES:
        raise _too_large()
    if len(raw) < promised:
        raise Refusal(Code.MALFORMED_BODY, f"The body stopped after {len(raw)} of {promised} bytes")
    return raw


def _too_large() -> Refusal:
    detail = f"A body may have at most {MOST_BYTES} bytes"
    return Refusal(Code.TOO_LARGE, detail, params={"bytes": MOST_BYTES})
