"""This module finds a caller's seat in a game, and carries out what a seated player does."""

from collections import Counter

from quatro.errors import Code, ProblemParams, Refusal
from quatro.games import reservations
from quatro.games.repository import ChangeResult, GameChange, GameRepository
from quatro.model import Game, GameHeader, refusals
from quatro.players.attempts import Attempt
from quatro.players.credentials import Caller, is_stream_key, wrong_stream_key
from quatro.rules import Move
from quatro.rules.events import Exchanged, Placed, Swapped
from quatro.store.quota import OverQuota

_NO_SEAT = ProblemParams(reason="no_seat")


def check_seated(games: GameRepository, caller: Caller, attempt: Attempt, game_id: str) -> None:
    """Raise a Refusal unless the caller has a seat in the game.

    The retry of a request that succeeded passes too, though its first copy may have given the seat
    up.
    """
    cached = games.cached_header(game_id)
    if cached and caller.occupant in cached.seat_by_occupant:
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
    """Play a move for the caller's seat and commit it, or raise a Refusal.

    If `version` is given, the move is refused unless the game is still at that version.
    """
    try:
        return games.change(game_id, move_change(games, caller, move, version), attempt)
    except OverQuota:
        stop_clock_for_room(games, game_id, caller)
        raise


def move_change(
    games: GameRepository, caller: Caller, move: Move, version: int | None
) -> GameChange:
    """Return the change that plays a move for the caller's seat.

    Only a game that has outgrown its reserved room is subject to the quota.
    """

    def play(game: Game, now: int) -> int:
        seat = require_seat(caller, game.header)
        game.play(seat, move, now, version)
        if reservations.has_outgrown(game):
            games.quota.admit(game.header.client, "running")
        return seat

    return play


def stop_clock_for_room(games: GameRepository, game_id: str, caller: Caller) -> None:
    """Stop the caller's clock, because the quota has refused their move."""

    def stop_clock(game: Game, now: int) -> int:
        seat = require_seat(caller, game.header)
        if game.turn == seat:
            game.begin_wait_for_room(now)
        return seat

    games.change(game_id, stop_clock)


def leave(
    games: GameRepository, game_id: str, *, caller: Caller, attempt: Attempt, resign: bool = True
) -> Game:
    """Take the caller out of the game, and return the game.

    With `resign=False`, this raises a Refusal instead if the game is being played.
    """

    def leave_seat(game: Game, now: int) -> int:
        seat = require_seat(caller, game.header)
        if not resign and game.status == "playing":
            raise refusals.already_started(game.id)
        game.leave(seat, now)
        return seat

    return games.change(game_id, leave_seat, attempt).game


def mark_present(games: GameRepository, caller: Caller, game: Game) -> int | None:
    """Record that the caller has looked at the game, and return their seat, or None if they watch.

    A look from a seat keeps a waiting public game from being abandoned, and shows a tournament that
    its entrant has turned up.
    """
    seat = find_seat(caller, game.header)
    if seat is not None and game.status == "waiting" and game.header.options.public:
        games.store.mark_seat_seen(game.id, seat, games.clock.now())
    if seat is not None:
        note_tournament_attendance(games, caller, game)
    return seat


def note_tournament_attendance(games: GameRepository, caller: Caller, game: Game) -> None:
    """Tell the game's tournament, if it has one, that this seated player has turned up.

    Nothing is written once a second tile is on the board, because by then both players have moved.
    """
    tournament, match = game.header.tournament, game.match
    if tournament and caller.player and match and sum(map(len, match.round.board.columns)) < 2:
        games.store.mark_entrant_looked(tournament, caller.player)


def count_moves(games: GameRepository, game: Game) -> Counter[int]:
    """Return how many moves each seat has made, by reading the game's log."""
    events = (event for entry in games.read_log(game) for event in entry.events)
    return Counter(e.seat for e in events if isinstance(e, Placed | Swapped | Exchanged))


def find_seat(caller: Caller, header: GameHeader) -> int | None:
    """Return the caller's seat, or None if they are only watching.

    Raises a Refusal for a guest's token that has no seat here. Call this for every state that is
    shown, because a seat can change hands before the start.
    """
    seat = header.seat_by_occupant.get(caller.occupant)
    if seat is None and caller.proof and not caller.player:
        detail = "This token has no seat in this game; send the one from this game's Seating"
        raise Refusal(Code.UNAUTHORIZED, f"{detail}, or none to watch", params=_NO_SEAT)
    return seat


def require_seat(caller: Caller, header: GameHeader) -> int:
    """Return the caller's seat, or raise a Refusal if they have none."""
    seat = find_seat(caller, header)
    if seat is None:
        advice = "join it first" if caller.proof else "send your seat's token"
        raise Refusal(
            Code.UNAUTHORIZED, f"You have no seat in this game; {advice}", params=_NO_SEAT
        )
    return seat


def identify_guest_by_key(game: Game, key: str) -> Caller:
    """Return the seated guest whose stream key this is, or raise a Refusal."""
    for _, seat in game.header.occupied_seats:
        if seat.occupant and not seat.player and is_stream_key(key, seat.occupant, game.id):
            return Caller(proof=seat.occupant)
    raise wrong_stream_key()
