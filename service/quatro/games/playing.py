"""Which seat a caller has, and what a seated player does."""

from collections import Counter

from quatro.errors import Code, ProblemParams, Refusal
from quatro.games.repository import GameRepository, Outcome
from quatro.model import Header, Table, refusals
from quatro.players.attempts import Attempt
from quatro.players.credentials import Caller, is_stream_key, wrong_stream_key
from quatro.rules import Move
from quatro.rules.events import Exchanged, Placed, Swapped

_NO_SEAT = ProblemParams(reason="no_seat")


def check_seated(games: GameRepository, caller: Caller, attempt: Attempt, game_id: str) -> None:
    """A retry passes too, though its first copy may have given the seat up."""
    known = games.known_seats(game_id)
    if known and caller.occupant in known.seat_of:
        return
    snapshot, receipt = games.read(game_id, attempt)
    if not receipt:
        own_seat_of(caller, snapshot.table.header)


def move(
    games: GameRepository,
    game_id: str,
    *,
    caller: Caller,
    attempt: Attempt,
    move: Move,
    version: int | None,
) -> Outcome:
    def play(table: Table, now: int) -> int:
        seat = own_seat_of(caller, table.header)
        table.play(seat, move, now, version)
        return seat

    return games.change(game_id, play, attempt)


def leave(
    games: GameRepository, game_id: str, *, caller: Caller, attempt: Attempt, resign: bool = True
) -> Table:
    def go(table: Table, now: int) -> int:
        seat = own_seat_of(caller, table.header)
        if not resign and table.status == "playing":
            raise refusals.already_started(table.id)
        table.leave(seat, now)
        return seat

    return games.change(game_id, go, attempt).table


def look(games: GameRepository, caller: Caller, table: Table) -> int | None:
    """The caller's seat. Before the start, looking shows that they are there."""
    seat = seat_of(caller, table.header)
    if seat is not None and table.status == "waiting" and table.header.options.public:
        games.store.touch(table.id, seat, games.clock.now())
    if seat is not None:
        attend(games, caller, table)
    return seat


def attend(games: GameRepository, seated: Caller, table: Table) -> None:
    """Tells its tournament that they have turned up. With a second tile down, both have moved."""
    tournament, match = table.header.tournament, table.match
    if tournament and seated.player and match and sum(map(len, match.round.board.columns)) < 2:
        games.store.touch_tournament(tournament, seated.player)


def moves_made(games: GameRepository, table: Table) -> Counter[int]:
    """By each seat."""
    events = (event for entry in games.log(table) for event in entry.events)
    return Counter(e.seat for e in events if isinstance(e, Placed | Swapped | Exchanged))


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
