"""Cross-origin headers. There are no cookies, so any origin is safe by default."""

from typing import TypeAlias

Headers: TypeAlias = list[tuple[str, str]]

_EXPOSED = ("Access-Control-Expose-Headers", "Retry-After, Location, Date, ETag, X-Request-Id")
PREFLIGHT: Headers = [
    ("Access-Control-Allow-Methods", "GET, POST, DELETE"),
    # The wildcard does not cover Authorization.
    (
        "Access-Control-Allow-Headers",
        "Authorization, Content-Type, Idempotency-Key, Last-Event-ID, *",
    ),
    ("Access-Control-Max-Age", "7200"),
]


def headers_for(origin: str | None, allowed: tuple[str, ...]) -> Headers:
    if "*" in allowed:
        return [("Access-Control-Allow-Origin", "*"), _EXPOSED] if origin else []
    if origin and origin.lower() in allowed and origin != "none":
        return [("Access-Control-Allow-Origin", origin), _EXPOSED, ("Vary", "Origin")]
    return [("Vary", "Origin")]
