"""Defines `Refusal`, by which any layer turns a request down, with its codes and their facts."""

from __future__ import annotations

from enum import Enum
from typing import Annotated, Any, NotRequired, Self, TypedDict, cast


class PlayableTile(TypedDict):
    """A tile of yours that can be placed."""

    tile: Annotated[str, "The code of the tile."]
    fits: Annotated[list[int], "The columns that it may be dropped into."]


class FieldFault(TypedDict):
    """What is wrong with one field."""

    field: Annotated[str, "The field, with the path into it if it has parts, as in `hand[1]`."]
    reason: Annotated[
        str,
        "It is `missing` or `unknown`, out of `range`, of the wrong `length`, no known `choice`, "
        "`unprintable`, or otherwise `invalid`.",
    ]
    least: NotRequired[Annotated[int, "The least value or length that is allowed."]]
    most: NotRequired[Annotated[int, "The greatest value or length that is allowed."]]
    choices: NotRequired[Annotated[list[str], "The values or fields that you may have meant."]]


class FaultMessage(str):
    """The error message for a wrong field, as a str that carries its facts through marshmallow."""

    facts: FieldFault

    def __new__(cls, message: str, reason: str, **facts: Any) -> Self:
        """Create the message, and attach the reason and other facts as a FieldFault."""
        fault = super().__new__(cls, message)
        fault.facts = cast(FieldFault, {"field": "", "reason": reason, **facts})
        return fault


def field_fault_for(message: str, field: str) -> FieldFault:
    """Return the FieldFault for a field's error message. A plain str has the reason `invalid`."""
    known = message if isinstance(message, FaultMessage) else FaultMessage(message, "invalid")
    return {**known.facts, "field": field + known.facts["field"]}


class ProblemParams(TypedDict):
    """The facts of a problem. The spec's `x-problems` lists those of each code."""

    reason: NotRequired[Annotated[str, "Which of this code's causes it is."]]
    tile: NotRequired[Annotated[str, "The code of the tile that you named."]]
    column: NotRequired[Annotated[int, "The column that you named."]]
    touches: NotRequired[Annotated[list[str], "The tiles that it would touch there."]]
    fits: NotRequired[Annotated[list[int], "The columns that this tile does fit."]]
    playable: NotRequired[Annotated[list[PlayableTile], "Those of your tiles that fit somewhere."]]
    hand: NotRequired[Annotated[list[str], "The tiles that you hold."]]
    phase: NotRequired[Annotated[str, "The kind of move that you owe."]]
    turn: NotRequired[Annotated[int, "The seat that is to move."]]
    version: NotRequired[Annotated[int, "The version that the game is at."]]
    sent: NotRequired[Annotated[int, "The version that you sent."]]
    status: NotRequired[Annotated[str, "The status that the game or tournament has."]]
    entrants: NotRequired[Annotated[int, "How many entrants the tournament has."]]
    free_seats: NotRequired[Annotated[int, "How many seats are still to be taken."]]
    game: NotRequired[Annotated[str, "The id of the game to turn to."]]
    name: NotRequired[Annotated[str, "The name of the player that it is about."]]
    faults: NotRequired[Annotated[list[FieldFault], "What is wrong with each field."]]
    methods: NotRequired[Annotated[list[str], "The methods that this route takes."]]
    bytes: NotRequired[Annotated[int, "The size that you must stay within."]]
    limit: NotRequired[Annotated[str, "The name of the limit."]]
    requests: NotRequired[Annotated[int, "How many requests the limit allows."]]
    seconds: NotRequired[Annotated[int, "The time that the limit covers."]]
    retry_after: NotRequired[Annotated[int, "The seconds to wait before you try again."]]


_GAME = "1f6c0d9a4be27738a51c90e4d2"


class Code(Enum):
    """The error codes of the API, which shows each one's name in lower case.

    Each has an HTTP status, a title, and an example: a `detail`, and all the params that it can
    have.
    """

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
        ProblemParams(reason="missing"),
    )
    FORBIDDEN = (
        403,
        "You may not do this",
        "Registration is closed; ask whoever runs this ladder for a name",
        ProblemParams(reason="closed"),
    )
    NOT_FOUND = (
        404,
        "There is no such thing",
        "There is no game with this id: check it, or it has expired",
        ProblemParams(reason="game"),
    )
    METHOD_NOT_ALLOWED = (
        405,
        "This route takes another method",
        "Use POST for this route",
        ProblemParams(methods=["POST"]),
    )
    TOO_SLOW = (
        408,
        "The body came too slowly",
        "Send the whole body within 5 seconds",
        ProblemParams(seconds=5),
    )
    NOT_STARTED = (
        409,
        "The game has not started",
        "The game starts when 1 more seat is taken; wait with ?wait=turn",
        ProblemParams(reason="waiting", free_seats=1),
    )
    GAME_OVER = (
        409,
        "The game is over",
        "The game is over; get its replay, or ask for a rematch",
        ProblemParams(reason="finished"),
    )
    STALE_VERSION = (
        409,
        "The game has moved on",
        "The game is at version 7, not 6; get it again",
        ProblemParams(version=7, sent=6),
    )
    NOT_YOUR_TURN = (
        409,
        "It is not your turn",
        "It is seat 1's move; wait for yours with ?wait=turn",
        ProblemParams(reason="waiting", turn=1),
    )
    WRONG_PHASE = (
        409,
        "Another kind of move is owed",
        "A swap only follows a swap tile; place a tile instead",
        ProblemParams(phase="place"),
    )
    TILE_NOT_IN_HAND = (
        409,
        "You do not hold that tile",
        "R2 is not in your hand; you hold G1, B3 and Y5",
        ProblemParams(tile="R2", hand=["G1", "B3", "Y5"]),
    )
    MUST_PLACE = (
        409,
        "You can place a tile, so you may not exchange",
        "You may only exchange when no tile can be placed, and R2 fits column 3",
        ProblemParams(playable=[{"tile": "R2", "fits": [3]}]),
    )
    COLUMN_FULL = (
        409,
        "The column is full",
        "Column 0 is full and R2 is not a push tile; it fits column 3",
        ProblemParams(tile="R2", column=0, fits=[3], playable=[{"tile": "R2", "fits": [3]}]),
    )
    NO_MATCH = (
        409,
        "The tile matches none that it would touch",
        "R2 would touch G1 in column 1 and does not match it; it fits column 3",
        ProblemParams(
            tile="R2", column=1, touches=["G1"], fits=[3], playable=[{"tile": "R2", "fits": [3]}]
        ),
    )
    GAME_FULL = (
        409,
        "The game has no free seat",
        "Every seat is taken; watch this game, or create another",
    )
    SEAT_RESERVED = (
        409,
        "The free seats are reserved",
        f"These seats are reserved; they are taken with POST /v1/games/{_GAME}/rematch",
        ProblemParams(reason="rematch", game=_GAME),
    )
    ALREADY_STARTED = (
        409,
        "It has already started",
        f"Your game {_GAME} has started; play it, or leave it",
        ProblemParams(game=_GAME, status="playing"),
    )
    NOT_FINISHED = (
        409,
        "The game is not over yet",
        "The game is still playing; its replay comes after",
        ProblemParams(status="playing"),
    )
    NAME_TAKEN = (
        409,
        "That name is taken",
        "ada is or was taken, in some letter case; choose another name",
        ProblemParams(name="ada"),
    )
    TOO_FEW_ENTRANTS = (
        409,
        "The tournament has too few entrants",
        "A tournament needs two entrants, one of them a registered player",
        ProblemParams(entrants=1),
    )
    TOURNAMENT_FULL = (
        409,
        "The tournament is full",
        "This tournament is full with 64; it may have 64 entrants and 20,000 games",
        ProblemParams(entrants=64),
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
        ProblemParams(bytes=65536),
    )
    RANGE_NOT_SATISFIABLE = (
        416,
        "The file has no such range",
        "The file has 2048 bytes; ask for one range within them, or leave Range out",
        ProblemParams(bytes=2048),
    )
    INVALID_REQUEST = (
        422,
        "A field has a wrong value",
        "formt: Unknown field; did you mean `format`?",
        ProblemParams(faults=[{"field": "formt", "reason": "unknown", "choices": ["format"]}]),
    )
    IDEMPOTENCY_MISMATCH = (
        422,
        "The Idempotency-Key belongs to another request",
        "This Idempotency-Key was used with another body; make one for each request",
    )
    RATE_LIMITED = (
        429,
        "Too many requests",
        "Your address is over the `create` limit of 1200 requests in 60 s; try again in 2 s",
        ProblemParams(limit="create", requests=1200, seconds=60, name="ada", retry_after=2),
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
        ProblemParams(retry_after=1),
    )

    def __init__(
        self, status: int, title: str, example: str, params: ProblemParams | None = None
    ) -> None:
        self.status = status
        self.title = title
        self.example = example
        self.params = params or ProblemParams()

    def __str__(self) -> str:
        """Return the code as the API shows it, such as `not_found`."""
        return self.name.lower()


# This lists what `params.reason` can be, for the codes that have several causes.
REASONS = {
    Code.UNAUTHORIZED: {
        "missing": "the request has no token",
        "malformed": "the header is not `Bearer` and then a token",
        "doubled": "the header says `Bearer` twice",
        "unknown": "no one has this token or key now",
        "no_seat": "it opens no seat in this game",
        "no_player": "this needs a registered player's token",
    },
    Code.FORBIDDEN: {
        "closed": "registration is closed",
        "no_code": "registering needs a `code`",
        "wrong_code": "the `code` is wrong",
        "no_app_key": "the server has no `QUATRO_APP_KEY`",
        "not_invited": "you were not invited",
        "removed": "the tournament's organiser removed you",
        "not_organiser": "only the tournament's organiser may do this",
        "bot": "this cannot be done to one of the service's bots",
    },
    Code.NOT_FOUND: {
        "game": "no game has this id",
        "player": "no player has this name",
        "tournament": "no tournament has this id",
        "webhook": "no webhook is set",
        "route": "no route has this path",
    },
    Code.NOT_STARTED: {
        "waiting": "the game has free seats",
        "abandoned": "the game never began",
    },
    Code.GAME_OVER: {
        "finished": "the game was played to its end",
        "abandoned": "the game never began",
        "lapsed": "the rematch lapsed or was left, so ask with `again`",
        "no_more_offers": "the game has had all its offers of a rematch",
        "account_closed": "one of its players has closed their account, so it has no rematch",
    },
    Code.NOT_YOUR_TURN: {
        "waiting": "another seat is to move",
        "out": "you have left or run out of time",
    },
    Code.SEAT_RESERVED: {
        "rematch": "the seats belong to the players of `game`",
        "rated": "matchmaking fills the seats",
        "invited": "the seats belong to the players who were invited",
    },
}


class Refusal(Exception):
    """A request is turned down, and nothing was changed. The API sends this as a problem.

    `detail` says what to do instead, and `params` has its facts.
    """

    def __init__(
        self,
        code: Code,
        detail: str,
        *,
        params: ProblemParams | None = None,
        errors: dict[str, list[str]] | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(code)
        self.code = code
        self.detail = detail
        self.params = params or ProblemParams()
        self.errors = errors
        self.retry_after = retry_after

    @staticmethod
    def for_invalid_fields(errors: dict[str, list[str]]) -> Refusal:
        """Return the 422 refusal for these error messages, which are keyed by field name."""
        faults = [f"{name}: {' '.join(messages)}" for name, messages in errors.items()]
        more = f" ({len(faults) - 5} more are in `errors`)" if len(faults) > 5 else ""
        detail = " ".join(faults[:5]) + more
        facts = [field_fault_for(message, name) for name in errors for message in errors[name]]
        return Refusal(Code.INVALID_REQUEST, detail, params={"faults": facts}, errors=errors)

    @staticmethod
    def for_out_of_range(field: str, message: str, *, minimum: int, maximum: int) -> Refusal:
        """Return the 422 refusal for one field whose value is outside this range."""
        return Refusal.for_invalid_fields(
            {field: [FaultMessage(message, "range", least=minimum, most=maximum)]}
        )


class Unreadable(Refusal):
    """One stored record cannot be used. Lists and jobs skip the record, and nothing changes it."""


class TooNew(Unreadable):
    """A stored record was written by a newer release, so this release cannot read it."""

    def __init__(self, kind: str) -> None:
        detail = f"A newer release wrote this {kind}; try again"
        super().__init__(Code.UNAVAILABLE, detail, retry_after=5)


class Damaged(Unreadable):
    """A stored record cannot be decoded."""

    def __init__(self, kind: str) -> None:
        detail = f"This {kind}'s stored record is damaged; tell whoever runs the service"
        super().__init__(Code.INTERNAL_ERROR, detail)


class CommandError(Exception):
    """A failure that the command line shows as one plain line, with no traceback."""
