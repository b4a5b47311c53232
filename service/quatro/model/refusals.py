"""Why a game turns a move or a newcomer down."""

from typing import cast

from quatro.errors import Code, ProblemParams, Refusal
from quatro.model.header import GameHeader
from quatro.rules import IllegalMove


def of_illegal(move: IllegalMove) -> Refusal:
    return Refusal(Code[move.code.upper()], move.detail, params=cast(ProblemParams, move.params))


def not_your_turn(turn: int, *, is_out: bool) -> Refusal:
    if is_out:
        detail, reason = "You are out of this game", "out"
    else:
        detail, reason = f"It is seat {turn}'s move; wait for yours with ?wait=turn", "waiting"
    return Refusal(Code.NOT_YOUR_TURN, detail, params={"reason": reason, "turn": turn})


def game_over(*, abandoned: bool) -> Refusal:
    if abandoned:
        instead, reason = "create a new one", "abandoned"
    else:
        instead, reason = "get its replay, or ask for a rematch", "finished"
    return Refusal(Code.GAME_OVER, f"The game is over; {instead}", params={"reason": reason})


def not_started(free_seats: int) -> Refusal:
    seats = "1 more seat is" if free_seats == 1 else f"{free_seats} more seats are"
    detail = f"The game starts when {seats} taken; wait with ?wait=turn"
    return Refusal(Code.NOT_STARTED, detail, params={"reason": "waiting", "free_seats": free_seats})


def never_began(wanted: str) -> Refusal:
    detail = f"This game never began, so it has no {wanted}; create a new one"
    return Refusal(Code.NOT_STARTED, detail, params={"reason": "abandoned"})


def not_invited() -> Refusal:
    detail = "You were not invited to this game; its host withdraws it by leaving"
    return Refusal(Code.FORBIDDEN, detail, params={"reason": "not_invited"})


def already_started(game_id: str) -> Refusal:
    detail = f"Your game {game_id} has started; play it, or leave it"
    return Refusal(Code.ALREADY_STARTED, detail, params={"game": game_id})


def reserved(header: GameHeader) -> Refusal:
    if header.invited:
        detail = (
            "These seats are reserved; the players who were invited take them with their tokens"
        )
        return Refusal(Code.SEAT_RESERVED, detail, params={"reason": "invited"})
    if last := header.rematch_of:
        how, params = f"POST /v1/games/{last}/rematch", ProblemParams(reason="rematch", game=last)
    else:
        how, params = "POST /v1/matchmaking", ProblemParams(reason="rated")
    detail = f"These seats are reserved; they are taken with {how}"
    return Refusal(Code.SEAT_RESERVED, detail, params=params)
