"""Which seat a caller has, and what a seated player does."""

from collections import Counter

from quatro.errors import Code, ProblemParams, Refusal
from quatro.games.repository import ChangeResult, GameRepository
from quatro.model import Game, GameHeader, refusals
from quatro.players.attempts import Attempt
from quatro.players.credentials import Caller, is_stream_key, wrong_stream_key
from quatro.rules import Move
from quatro.rules.events import Exchanged, Placed, Swapped

_NO_SEAT = ProblemParams(reason="no_seat")


def check_seated(games: GameRepository, caller: Caller, attempt: Attempt, game_id: str) -> None:
    """A retry passes too, though its first copy may have given the seat up."""
    known = games.known_seats(game_id)
    if known and caller.occupant in known.seat_by_occupant:
        return
    snapshot, receipt = games.read(game_id, attempt)
    if not receipt:
        require_seat(caller, snapshot.game.header)


def move(
    games: GameRepository,
    game_id: str,
    *,
    caller: Caller,
    attempt: Attempt,
    move: Move,
    version: int | None,
) -> ChangeResult:
    def play(game: Game, now: int) -> int:
        seat = require_seat(caller, game.header)
        game.play(seat, move, now, version)
        return seat

    return games.change(game_id, play, attempt)


def leave(
    games: GameRepository, game_id: str, *, caller: Caller, attempt: Attempt, resign: bool = True
) -> Game:
    def go(game: Game, now: int) -> int:
        seat = require_seat(caller, game.header)
        if not resign and game.status == "playing":
            raise refusals.already_started(game.id)
        game.leave(seat, now)
        return seat

    return games.change(game_id, go, attempt).game


def mark_present(games: GameRepository, caller: Caller, game: Game) -> int | None:
    """The caller's seat. Before the start, looking shows that they are there."""
    seat = seat_of(caller, game.header)
    if seat is not None and game.status == "waiting" and game.header.options.public:
        games.store.mark_seat_seen(game.id, seat, games.clock.now())
    if seat is not None:
        attend(games, caller, game)
    return seat


def attend(games: GameRepository, seated: Caller, game: Game) -> None:
    """Tells its tournament that they have turned up. With a second tile down, both have moved."""
    tournament, match = game.header.tournament, game.match
    if tournament and seated.player and match and sum(map(len, match.round.board.columns)) < 2:
        games.store.mark_entrant_looked(tournament, seated.player)


def moves_made(games: GameRepository, game: Game) -> Counter[int]:
    """By each seat."""
    events = (event for entry in games.read_log(game) for event in entry.events)
    return Counter(e.seat for e in events if isinstance(e, Placed | Swapped | Exchanged))


def seat_of(caller: Caller, header: GameHeader) -> int | None:
    """Asked of every state that is shown, because a seat can change hands before the start."""
    seat = header.seat_by_occupant.get(caller.occupant)
    if seat is None and caller.proof and not caller.player:
        detail = "This token has no seat in this game; send the one from this game's Seating"
        raise Refusal(Code.UNAUTHORIZED, f"{detail}, or none to watch", params=_NO_SEAT)
    return seat


def require_seat(caller: Caller, header: GameHeader) -> int:
    seat = seat_of(caller, header)
    if seat is None:
        raise Refusal(
            Code.UNAUTHORIZED, "You have no seat in this game; join it first", params=_NO_SEAT
        )
    return seat


def identify_guest_by_key(game: Game, key: str) -> Caller:
    for _, seat in game.header.occupied_seats:
        if seat.occupant and not seat.player and is_stream_key(key, seat.occupant, game.id):
            return Caller(proof=seat.occupant)
    raise wrong_stream_key()
