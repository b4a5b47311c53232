"""The one way in which any layer turns a request down, and every code that it can give."""

from __future__ import annotations

from enum import Enum


class Code(Enum):
    """The API shows a code's name in small letters. The spec shows its example of a `detail`."""

    MALFORMED_BODY = (
        400,
        "The body cannot be read",
        "The body must be a JSON object, not a list",
    )
    MALFORMED_REQUEST = (
        400,
        "This is not valid HTTP",
        "The request cannot be parsed: InvalidRequestLine",
    )
    UNAUTHORIZED = (
        401,
        "The token is missing or wrong",
        "Send the token as `Authorization: Bearer TOKEN`",
    )
    NOT_FOUND = (
        404,
        "There is no such thing",
        "There is no game with this id: check it, or it has expired",
    )
    METHOD_NOT_ALLOWED = (
        405,
        "This route takes another method",
        "Use POST for this route",
    )
    TOO_SLOW = (
        408,
        "The body came too slowly",
        "Send the whole body within 5 seconds",
    )
    NOT_STARTED = (
        409,
        "The game has not started",
        "The game starts when 1 more seat is taken; wait with ?wait=turn",
    )
    GAME_OVER = (
        409,
        "The game is over",
        "The game is over; get its replay, or ask for a rematch",
    )
    STALE_VERSION = (
        409,
        "The game has moved on",
        "The game is at version 7, not 6; get it again",
    )
    NOT_YOUR_TURN = (
        409,
        "It is not your turn",
        "It is seat 1's move; wait for yours with ?wait=turn",
    )
    WRONG_PHASE = (
        409,
        "Another kind of move is owed",
        "A swap only follows a swap tile; place a tile instead",
    )
    TILE_NOT_IN_HAND = (
        409,
        "You do not hold that tile",
        "R2 is not in your hand; you hold G1, B3 and Y5",
    )
    MUST_PLACE = (
        409,
        "You can place a tile, so you may not exchange",
        "You may only exchange when no tile can be placed, and R2 fits column 3",
    )
    COLUMN_FULL = (
        409,
        "The column is full",
        "Column 0 is full and R2 is not a push tile; it fits column 3",
    )
    NO_MATCH = (
        409,
        "The tile matches none that it would touch",
        "R2 would touch G1 in column 1 and does not match it; it fits column 3",
    )
    GAME_FULL = (
        409,
        "The game has no free seat",
        "Every seat is taken; watch this game, or create another",
    )
    SEAT_RESERVED = (
        409,
        "The free seats are reserved",
        "These seats are reserved; they are taken with POST /v1/matchmaking",
    )
    ALREADY_STARTED = (
        409,
        "The game has already started",
        "Your game has started; play it, or leave it",
    )
    NOT_FINISHED = (
        409,
        "The game is not over yet",
        "The game is still playing; its replay comes after",
    )
    NAME_TAKEN = (
        409,
        "That name is taken",
        "ada is taken, in some letter case; choose another name",
    )
    PRECONDITION_FAILED = (
        412,
        "The file is not the one that you expect",
        "The file does not meet the request's condition; get it again without If-Match",
    )
    TOO_LARGE = (
        413,
        "The request is too large",
        "A body may have at most 65536 bytes",
    )
    RANGE_NOT_SATISFIABLE = (
        416,
        "The file has no such range",
        "The file has 2048 bytes; ask for one range within them, or leave Range out",
    )
    INVALID_REQUEST = (
        422,
        "A field has a wrong value",
        "formt: Unknown field; did you mean `format`?",
    )
    IDEMPOTENCY_MISMATCH = (
        422,
        "The Idempotency-Key belongs to another request",
        "This Idempotency-Key was used with another body; make one for each request",
    )
    RATE_LIMITED = (
        429,
        "Too many requests",
        "Your address is over a limit; try again in 2 s",
    )
    INTERNAL_ERROR = (
        500,
        "The service failed",
        "Report this, with the answer's X-Request-Id",
    )
    UNAVAILABLE = (
        503,
        "The service cannot answer now",
        "This server is stopping; try again",
    )

    def __init__(self, status: int, title: str, example: str) -> None:
        self.status = status
        self.title = title
        self.example = example

    def __str__(self) -> str:
        return self.name.lower()


class Refusal(Exception):
    """Nothing was changed. `detail` says what to do instead."""

    def __init__(
        self,
        code: Code,
        detail: str,
        *,
        errors: dict[str, list[str]] | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(code)
        self.code = code
        self.detail = detail
        self.errors = errors
        self.retry_after = retry_after

    @staticmethod
    def of_fields(errors: dict[str, list[str]]) -> Refusal:
        faults = [f"{name}: {' '.join(messages)}" for name, messages in errors.items()]
        more = f" ({len(faults) - 5} more are in `errors`)" if len(faults) > 5 else ""
        return Refusal(Code.INVALID_REQUEST, " ".join(faults[:5]) + more, errors=errors)


class Unreadable(Refusal):
    """One stored record cannot be used. Lists and jobs go on without it, and nothing changes it."""


class TooNew(Unreadable):
    def __init__(self, kind: str) -> None:
        detail = f"A newer release wrote this {kind}; try again"
        super().__init__(Code.UNAVAILABLE, detail, retry_after=5)


class Damaged(Unreadable):
    def __init__(self, kind: str) -> None:
        detail = f"This {kind}'s stored record is damaged; tell whoever runs the service"
        super().__init__(Code.INTERNAL_ERROR, detail)
