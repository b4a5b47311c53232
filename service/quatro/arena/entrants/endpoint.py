"""Asks a bot at a URL for its moves, with the same requests that a webhook gets."""

import os
import secrets
import socket
from contextlib import suppress
from time import monotonic

import httpx2

from quatro.arena.entrants.entrant import (
    CannotStart,
    Entrant,
    EntrantOptions,
    Forfeit,
    Question,
    TimedMove,
    describe_timeout,
    quote_output,
)
from quatro.webhooks import protocol

SECRET_VARIABLE = "QUATRO_WEBHOOK_SECRET"


class EndpointEntrant(Entrant):
    """A bot that runs elsewhere, and answers HTTP requests at a URL."""

    def __init__(self, url: str, options: EntrantOptions) -> None:
        self._url = url
        self._start_seconds = options.start_seconds
        self._secret = os.environ.get(SECRET_VARIABLE, "").strip()
        self._client = httpx2.Client(trust_env=False)

    def start(self) -> None:
        """Check that the signing secret is well formed and that the URL's host accepts connections.

        Raises CannotStart if either check fails.
        """
        if self._secret and not protocol.SECRET.match(self._secret):
            raise CannotStart(f"{SECRET_VARIABLE} must be whsec_ and then base64")
        try:
            url = httpx2.URL(self._url)
            address = (url.host, url.port or socket.getservbyname(url.scheme))
            socket.create_connection(address, self._start_seconds).close()
        except (httpx2.InvalidURL, OSError, OverflowError, UnicodeError) as error:
            raise CannotStart(f"Nothing answers at {self._url}: {error}") from None

    def ask(self, question: Question) -> TimedMove:
        """POST the question as a `your_turn` delivery, and return the move in the response.

        Raises Forfeit if the request fails or the response holds no move.
        """
        started_at = monotonic()
        body = self._post("your_turn", question, question.seconds)
        try:
            move = protocol.parse_answer(body)
        except ValueError as error:
            raise Forfeit(f"answered with no move: {error}", is_mistake=True) from None
        if move is None:
            raise Forfeit(f"answered {quote_output(body)}, which is no move", is_mistake=True)
        return TimedMove(move=move, seconds=monotonic() - started_at)

    def notify_game_end(self, question: Question) -> None:
        """POST the final state as a `game_finished` delivery, and ignore any failure."""
        with suppress(Forfeit):
            self._post("game_finished", question, self._start_seconds)

    def close(self) -> None:
        """Close the HTTP connections to the bot."""
        self._client.close()

    def _post(self, kind: str, question: Question, seconds: float | None) -> bytes:
        """POST the question as a delivery of this kind, and return the response's body.

        Raises Forfeit if the request fails, the status is not 2xx, or the response is too long or
        takes more than `seconds`.
        """
        body = b'{"type":"%s",%s' % (kind.encode(), question.to_json_line()[1:-1])
        headers = protocol.build_headers(f"msg_{secrets.token_hex(12)}", body, self._secret)
        started_at, received = monotonic(), b""
        try:
            with self._client.stream(
                "POST", self._url, content=body, headers=headers, timeout=seconds
            ) as response:
                if not response.is_success:
                    raise Forfeit(self._describe_status(response.status_code))
                for chunk in response.iter_raw():
                    received += chunk
                    if len(received) > protocol.MAX_ANSWER_BYTES:
                        raise Forfeit("gave an answer with no end", is_mistake=True)
                    if seconds is not None and monotonic() - started_at > seconds:
                        raise Forfeit(describe_timeout(seconds))
        except httpx2.TimeoutException:
            raise Forfeit(describe_timeout(seconds)) from None
        except httpx2.TransportError as error:
            raise Forfeit(f"could not be asked: {error}") from None
        return received

    def _describe_status(self, status: int) -> str:
        """Return the forfeit's reason for an HTTP error status, with any hint about signing."""
        if status in (400, 401, 403):
            return (
                f"answered {status}. If it checks signatures, give its secret in {SECRET_VARIABLE}"
            )
        return f"answered {status}"
