"""Describe the requests that the service sends to webhooks, for the spec."""

from typing import Any

from quatro.api.openapi.rewriting import reference
from quatro.webhooks.sending import ANSWER_SECONDS

_HEADERS = {
    "webhook-id": "A repeat of a delivery has the same one.",
    "webhook-timestamp": "When it was sent, in seconds since 1970.",
    "webhook-signature": "With a `secret`: the signature, as in Standard Webhooks 1.0.",
}
_FAILURE_RESPONSES = {
    "410": {"description": "The service gives up on the webhook."},
    "default": {
        "description": f"Like no answer in {ANSWER_SECONDS} seconds, this is tried again, ever "
        "more slowly, until the turn is over or a day has passed. `Retry-After` is respected."
    },
}


def describe() -> dict[str, Any]:
    """Return the spec's `webhooks` section, with an entry for each kind of delivery."""
    with_a_move = {
        "description": "It is delivered. If the body is an entry of `legal_moves`, that is played.",
        "content": {"application/json": {"schema": reference("Move")}},
    }
    return {
        "your_turn": _describe_delivery("It is your turn", with_a_move),
        "game_finished": _describe_delivery(
            "Your game is over", {"description": "It is delivered."}
        ),
    }


def _describe_delivery(summary: str, success: dict[str, Any]) -> dict[str, Any]:
    """Return the spec's entry for one kind of delivery, with `success` as its 2XX response."""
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
        "responses": {"2XX": success, **_FAILURE_RESPONSES},
    }
    return {"post": operation}
