"""A bot at a URL, which is asked as a webhook is."""

import os
import re
import secrets
import socket
import zlib
from contextlib import suppress
from time import monotonic

import httpx2

from quatro.arena.entrants.entrant import (
    Answer,
    CannotStart,
    Entrant,
    EntrantOptions,
    Forfeit,
    Question,
    shown,
    too_slow,
)
from quatro.webhooks import protocol

SECRET_VARIABLE = "QUATRO_WEBHOOK_SECRET"


def name_of(url: str) -> str:
    """Its host, and a hash for the rest, which may hold a secret."""
    host = re.split("[/?#]", url)[2].rpartition("@")[2]
    return f"{host} {zlib.crc32(url.encode()) % 0x10000:04x}"


class Endpoint(Entrant):
    def __init__(self, url: str, terms: EntrantOptions) -> None:
        self._url = url
        self._start_seconds = terms.start_seconds
        self._secret = os.environ.get(SECRET_VARIABLE, "").strip()
        self._client = httpx2.Client(trust_env=False, headers={"Accept-Encoding": "identity"})

    def start(self) -> None:
        if self._secret and not protocol.SECRET.match(self._secret):
            raise CannotStart(f"{SECRET_VARIABLE} must be whsec_ and then base64")
        try:
            url = httpx2.URL(self._url)
            address = (url.host, url.port or socket.getservbyname(url.scheme))
            socket.create_connection(address, self._start_seconds).close()
        except (httpx2.InvalidURL, OSError, OverflowError, UnicodeError) as error:
            raise CannotStart(f"Nothing answers at {self._url}: {error}") from None

    def ask(self, question: Question) -> Answer:
        began = monotonic()
        body = self._post("your_turn", question, question.seconds)
        try:
            move = protocol.parse_answer(body)
        except ValueError as error:
            raise Forfeit(f"answered with no move: {error}", mistake=True) from None
        if move is None:
            raise Forfeit(f"answered {shown(body)}, which is no move", mistake=True)
        return Answer(move=move, seconds=monotonic() - began)

    def tell_end(self, question: Question) -> None:
        with suppress(Forfeit):
            self._post("game_finished", question, self._start_seconds)

    def close(self) -> None:
        self._client.close()

    def _post(self, kind: str, question: Question, seconds: float | None) -> bytes:
        body = b'{"type":"%s",%s' % (kind.encode(), question.line()[1:-1])
        headers = protocol.build_headers(f"msg_{secrets.token_hex(12)}", body, self._secret)
        began, received = monotonic(), b""
        try:
            with self._client.stream(
                "POST", self._url, content=body, headers=headers, timeout=seconds
            ) as response:
                if not response.is_success:
                    raise Forfeit(self._why_refused(response.status_code))
                for piece in response.iter_raw():
                    received += piece
                    if len(received) > protocol.MAX_ANSWER_BYTES:
                        raise Forfeit("gave an answer with no end", mistake=True)
                    if seconds is not None and monotonic() - began > seconds:
                        raise Forfeit(too_slow(seconds))
        except httpx2.TimeoutException:
            raise Forfeit(too_slow(seconds)) from None
        except httpx2.TransportError as error:
            raise Forfeit(f"could not be asked: {error}") from None
        return received

    def _why_refused(self, status: int) -> str:
        if status in (400, 401, 403):
            return (
                f"answered {status}. If it checks signatures, give its secret in {SECRET_VARIABLE}"
            )
        return f"answered {status}"
