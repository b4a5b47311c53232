"""Which seat of a game a caller has."""

from quatro.errors import Code, ProblemParams, Refusal
from quatro.model import Header, Table
from quatro.players.credentials import Caller, is_stream_key, wrong_stream_key

_NO_SEAT = ProblemParams(reason="no_seat")


def seat_of(caller: Caller, header: Header) -> int | None:
    """Asked of every state that is shown, because a seat can change hands before the start."""
    seat = header.seat_of.get(caller.occupant)
    if seat is None and caller.proof and not caller.player:
        detail = "This token has no seat in this game; send the one from this game's Seating"
        raise Refusal(Code.UNAUTHORIZED, f"{detail}, or none to watch", params=_NO_SEAT)
    return seat


def own_seat_of(caller: Caller, header: Header) -> int:
    seat = seat_of(caller, header)
    if seat is None:
        raise Refusal(
            Code.UNAUTHORIZED, "You have no seat in this game; join it first", params=_NO_SEAT
        )
    return seat


def guest_with_key(table: Table, key: str) -> Caller:
    for _, seat in table.header.taken:
        if seat.occupant and not seat.player and is_stream_key(key, seat.occupant, table.id):
            return Caller(proof=seat.occupant)
    raise wrong_stream_key()
