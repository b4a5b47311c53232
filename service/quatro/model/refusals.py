"""The refusals that a game gives to a move, a newcomer or another request."""

from typing import cast

from quatro.errors import Code, ProblemParams, Refusal
from quatro.model.header import GameHeader
from quatro.rules import IllegalMove


def from_illegal_move(error: IllegalMove) -> Refusal:
    """Convert the rules' IllegalMove to a Refusal with the same code, detail and params."""
    return Refusal(Code[error.code.upper()], error.detail, params=cast(ProblemParams, error.params))


def not_your_turn(turn: int, *, is_out: bool) -> Refusal:
    """Return the refusal for a move out of turn. `turn` is the seat whose turn it is."""
    if is_out:
        detail, reason = "You are out of this game", "out"
    else:
        detail, reason = f"It is seat {turn}'s move; wait for yours with ?wait=turn", "waiting"
    return Refusal(Code.NOT_YOUR_TURN, detail, params={"reason": reason, "turn": turn})


def game_over(*, abandoned: bool) -> Refusal:
    """Return the refusal for acting in a game that has finished, or was abandoned unplayed."""
    if abandoned:
        advice, reason = "create a new one", "abandoned"
    else:
        advice, reason = "get its replay, or ask for a rematch", "finished"
    return Refusal(Code.GAME_OVER, f"The game is over; {advice}", params={"reason": reason})


def not_started(free_seats: int) -> Refusal:
    """Return the refusal for a move in a game that is still waiting for players."""
    seats = "1 more seat is" if free_seats == 1 else f"{free_seats} more seats are"
    detail = f"The game starts when {seats} taken; wait with ?wait=turn"
    return Refusal(Code.NOT_STARTED, detail, params={"reason": "waiting", "free_seats": free_seats})


def never_began(wanted: str) -> Refusal:
    """Return the refusal for wanting something, such as a "review", of a game that never began."""
    detail = f"This game never began, so it has no {wanted}; create a new one"
    return Refusal(Code.NOT_STARTED, detail, params={"reason": "abandoned"})


def not_invited() -> Refusal:
    """Return the refusal for declining a game that the caller was not invited to."""
    detail = "You were not invited to this game; its host withdraws it by leaving"
    return Refusal(Code.FORBIDDEN, detail, params={"reason": "not_invited"})


def already_started(game_id: str) -> Refusal:
    """Return the refusal for backing out of a game that has already started."""
    detail = f"Your game {game_id} has started; play it, or leave it"
    return Refusal(Code.ALREADY_STARTED, detail, params={"game": game_id})


def seats_reserved(header: GameHeader) -> Refusal:
    """Return the refusal for joining a reserved game, which says how its seats are taken."""
    if header.invited:
        detail = (
            "These seats are reserved; the players who were invited take them with their tokens"
        )
        return Refusal(Code.SEAT_RESERVED, detail, params={"reason": "invited"})
    if previous_id := header.rematch_of:
        route, params = (
            f"POST /v1/games/{previous_id}/rematch",
            ProblemParams(reason="rematch", game=previous_id),
        )
    else:
        route, params = "POST /v1/matchmaking", ProblemParams(reason="rated")
    detail = f"These seats are reserved; they are taken with {route}"
    return Refusal(Code.SEAT_RESERVED, detail, params=params)
