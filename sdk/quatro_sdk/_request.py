"""A request that can be sent again unchanged, and when to send it again."""

import logging
import random
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

import httpx2
from pydantic_core import to_json

from quatro_sdk.errors import ConnectionFailed, QuatroError, RateLimited, Unavailable
from quatro_sdk.models import Tile

DEFAULT_WAIT_SECONDS = 25
LONGEST_BACKOFF = 5.0
LONGEST_RETRY_AFTER = 60.0
PASSING = (ConnectionFailed, RateLimited, Unavailable)

log = logging.getLogger("quatro_sdk")


def segment(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(
            f"Give an id or a name as text, such as game.id, not a {type(text).__name__}"
        )
    # An empty or dotted segment would lead to another route.
    return quote(text, safe="").replace(".", "%2E") or "%20"


def _as_codes(value: Any) -> Any:
    """Answers have Tiles where requests take their codes."""
    if isinstance(value, Mapping):
        return {name: _as_codes(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_as_codes(inner) for inner in value]
    return value.code if isinstance(value, Tile) else value


def as_text(value: object) -> str:
    """A scalar as a path or a header has it."""
    return str(value).lower() if isinstance(value, bool) else str(_as_codes(value))


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _as_codes(value) for name, value in values.items() if value is not None}


def encode(body: Mapping[str, Any]) -> bytes:
    return to_json(_given(body), fallback=_as_plain)


def _as_plain(value: Any) -> Any:
    """The numbers and arrays of NumPy and PyTorch."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON")


@dataclass(repr=False, kw_only=True)
class Request:
    method: str
    path: str
    query: Mapping[str, Any] = field(default_factory=dict)
    headers: Mapping[str, Any] = field(default_factory=dict)
    body: Mapping[str, Any] = field(default_factory=dict)
    key: str | None = None

    def options(self, *, url: str, token: str | None, timeout: float) -> dict[str, Any]:
        """Arguments for httpx2. They fix the idempotency key, so make them once for all tries."""
        query = _given(self.query)
        if "wait" in query:
            timeout += float(query.get("timeout", DEFAULT_WAIT_SECONDS))
        headers = {name: as_text(value) for name, value in _given(self.headers).items()}
        if token is not None:
            headers["Authorization"] = f"Bearer {token}"
        if self.method == "POST":
            headers["Idempotency-Key"] = self.key or secrets.token_urlsafe(24)
        content = None
        if self.method == "POST" or self.body:
            headers["Content-Type"] = "application/json"
            content = encode(self.body)
        return {
            "method": self.method,
            "url": url + self.path,
            "params": query,
            "headers": httpx2.Headers(headers, encoding="utf-8"),
            "content": content,
            "timeout": timeout,
        }


def pause(error: QuatroError, failures: int, retries: float) -> float:
    """Seconds until the next try. Raises the error if there is to be none."""
    asked: float = getattr(error, "retry_after", None) or 0
    if not isinstance(error, PASSING) or failures > retries or asked > LONGEST_RETRY_AFTER:
        raise error from None
    if failures == 4:  # about a second has passed, so it is more than a blip
        log.warning("%s. Still trying.", error.detail.rstrip("?."))
    backoff = min(LONGEST_BACKOFF, 0.1 * 2.0 ** min(failures, 10))
    # Not the shared generator: a bot may have seeded that one.
    return max(asked, backoff * random.SystemRandom().uniform(0.5, 1))
