"""Every error code, and its RFC 9457 form."""

from typing import Any, NamedTuple

import orjson
from flask import Response

from quatro.refusal import Refusal
from quatro.render.text import printable


class Kind(NamedTuple):
    status: int
    title: str


PROBLEMS = {
    "malformed_body": Kind(400, "The body cannot be read"),
    "malformed_request": Kind(400, "This is not valid HTTP"),
    "unauthorized": Kind(401, "The token is missing or wrong"),
    "not_found": Kind(404, "There is no such thing"),
    "method_not_allowed": Kind(405, "This route takes another method"),
    "too_slow": Kind(408, "The body came too slowly"),
    "not_started": Kind(409, "The game has not started"),
    "game_over": Kind(409, "The game is over"),
    "stale_version": Kind(409, "The game has moved on"),
    "not_your_turn": Kind(409, "It is not your turn"),
    "wrong_phase": Kind(409, "Another kind of move is owed"),
    "tile_not_in_hand": Kind(409, "You do not hold that tile"),
    "must_place": Kind(409, "You can place a tile, so you may not exchange"),
    "column_full": Kind(409, "The column is full"),
    "no_match": Kind(409, "The tile matches none that it would touch"),
    "game_full": Kind(409, "The game has no free seat"),
    "seat_reserved": Kind(409, "The free seats are reserved"),
    "already_started": Kind(409, "The game has already started"),
    "not_finished": Kind(409, "The game is not over yet"),
    "name_taken": Kind(409, "That name is taken"),
    "too_large": Kind(413, "The request is too large"),
    "invalid_request": Kind(422, "A field has a wrong value"),
    "idempotency_mismatch": Kind(422, "The Idempotency-Key belongs to another request"),
    "rate_limited": Kind(429, "Too many requests"),
    "internal_error": Kind(500, "The service failed"),
    "unavailable": Kind(503, "The service cannot answer now"),
}


def as_json(refusal: Refusal) -> bytes:
    status, title = PROBLEMS[refusal.code]
    problem: dict[str, Any] = {"status": status, "title": title, "code": refusal.code}
    problem["detail"] = printable(refusal.detail)
    if refusal.errors:
        problem["errors"] = refusal.errors
    return orjson.dumps(problem)


def respond(refusal: Refusal, as_text: bool) -> Response:
    status, title = PROBLEMS[refusal.code]
    headers = {}
    if refusal.retry_after:
        headers["Retry-After"] = str(refusal.retry_after)
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if as_text:
        text = f"{title} ({status} {refusal.code}).\n{printable(refusal.detail)}\n"
        return Response(text, status, headers, "text/plain")
    return Response(as_json(refusal), status, headers, content_type="application/problem+json")
