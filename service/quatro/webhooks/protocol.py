"""What an endpoint is sent, and how its answer is read. The arena asks in the same way."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson
import standardwebhooks

import quatro
from quatro.rules import Move, parse_move

MAX_ANSWER_BYTES = 16_384

_DIGIT = "[A-Za-z0-9+/]"
SECRET = re.compile(f"^whsec_({_DIGIT}{{4}})+({_DIGIT}{{2}}(==)?|{_DIGIT}{{3}}=?)?$(?!\\n)")


def build_headers(message_id: str, body: bytes, secret: str | None) -> dict[str, str]:
    now = datetime.now(UTC)
    found = {
        "Content-Type": "application/json",
        "User-Agent": f"quatro/{quatro.__version__}",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
    }
    if secret:
        found["webhook-signature"] = standardwebhooks.Webhook(secret).sign(message_id, now, body)
    return found


def parse_answer(body: bytes) -> Move | None:
    """None for an answer such as `ok`. Raises ValueError if it is meant as a move, and is none."""
    with suppress(orjson.JSONDecodeError):
        written = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
        if isinstance(written, dict) and not {"tile", "column", "columns"}.isdisjoint(written):
            return parse_move_leniently(written)
    if b"tile" in body or b"column" in body:
        raise ValueError("Give one entry of `legal_moves` as JSON, with nothing around it")
    return None


def parse_move_leniently(written: dict[str, Any]) -> Move:
    """As leniently as the API reads it. Raises ValueError."""

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(plain, value[:3])]
        if isinstance(value, float) and value.is_integer():
            return int(value)
        return value.get("code") if isinstance(value, dict) else value

    with suppress(ValueError):
        return parse_move(written)
    fields = {name: plain(value) for name, value in written.items()}
    return parse_move({**fields, "type": str(fields.get("type")).lower()})
