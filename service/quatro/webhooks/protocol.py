"""This module defines the headers that a webhook is sent, and how its answer is read.

The arena asks an HTTP endpoint for moves in the same way.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson
import standardwebhooks

import quatro
from quatro.rules import Move, parse_move

MAX_ANSWER_BYTES = 16_384
MIN_SECRET_BYTES = 24  # Standard Webhooks asks for this many.

_BASE64_DIGIT = "[A-Za-z0-9+/]"
SECRET = re.compile(
    f"^whsec_({_BASE64_DIGIT}{{4}})+({_BASE64_DIGIT}{{2}}(==)?|{_BASE64_DIGIT}{{3}}=?)?$(?!\\n)"
)


def secret_bytes(secret: str) -> int:
    """Return how many bytes the base64 of a well-formed secret holds."""
    return len(secret.removeprefix("whsec_").rstrip("=")) * 3 // 4


def build_headers(message_id: str, body: bytes, secret: str | None) -> dict[str, str]:
    """Return a delivery's HTTP headers, with a Standard Webhooks signature if there is a secret."""
    now = datetime.now(UTC)
    headers = {
        "Accept": "*/*",
        "Accept-Encoding": "identity",
        "Content-Type": "application/json",
        "User-Agent": f"quatro/{quatro.__version__}",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
    }
    if secret:
        headers["webhook-signature"] = standardwebhooks.Webhook(secret).sign(message_id, now, body)
    return headers


def parse_answer(body: bytes) -> Move | None:
    """Return the move in a webhook's answer, or None for an answer with no move, such as `ok`.

    Raises ValueError if the answer seems to be meant as a move, but is not a well-formed one.
    """
    # An answer that is nested too deeply to look at gets the advice below.
    with suppress(orjson.JSONDecodeError, RecursionError):
        decoded = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
        if isinstance(decoded, dict) and not {"tile", "column", "columns"}.isdisjoint(decoded):
            return parse_move_leniently(decoded)
    if b"tile" in body or b"column" in body:
        raise ValueError("Give one entry of `legal_moves` as JSON, with nothing around it")
    return None


def parse_move_leniently(decoded: dict[str, Any]) -> Move:
    """Parse a move from a JSON object, as leniently as the API does, or raise ValueError.

    For example, the type may be in any letter case, a column may be 3.0, and a tile may be an
    object with a `code`.
    """

    def normalise(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(normalise, value[:3])]
        if isinstance(value, float) and value.is_integer():
            return int(value)
        return value.get("code") if isinstance(value, dict) else value

    with suppress(ValueError):
        return parse_move(decoded)
    fields = {name: normalise(value) for name, value in decoded.items()}
    return parse_move({**fields, "type": str(fields.get("type")).lower()})
