"""The requests that the service makes, for the spec's `webhooks`."""

from typing import Any

from quatro.api.openapi.rewriting import reference
from quatro.webhooks.sending import ANSWER_SECONDS

_HEADERS = {
    "webhook-id": "A repeat of a delivery has the same one.",
    "webhook-timestamp": "When it was sent, in seconds since 1970.",
    "webhook-signature": "With a `secret`: the signature, as in Standard Webhooks 1.0.",
}
_OTHER_ANSWERS = {
    "410": {"description": "The webhook is removed."},
    "default": {
        "description": f"Like no answer in {ANSWER_SECONDS} seconds, this is tried again, ever "
        "more slowly, until the turn is over or a day has passed."
    },
}


def describe() -> dict[str, Any]:
    with_a_move = {
        "description": "It is delivered. If the body is an entry of `legal_moves`, that is played.",
        "content": {"application/json": {"schema": reference("Move")}},
    }
    return {
        "your_turn": _delivery("It is your turn", with_a_move),
        "game_finished": _delivery("Your game is over", {"description": "It is delivered."}),
    }


def _delivery(summary: str, success: dict[str, Any]) -> dict[str, Any]:
    operation = {
        "summary": summary,
        "description": "The service sends this to a seat's webhook.",
        "parameters": [
            {"in": "header", "name": name, "description": text, "schema": {"type": "string"}}
            for name, text in _HEADERS.items()
        ],
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": reference("Delivery")}},
        },
        "responses": {"2XX": success, **_OTHER_ANSWERS},
    }
    return {"post": operation}
