"""What a seated player does."""

from quatro.games.repository import GameRepository, Outcome
from quatro.players.credentials import Attempt, Caller
from quatro.rules import Move
from quatro.table import Table


def move(
    tables: GameRepository,
    caller: Caller,
    attempt: Attempt,
    game_id: str,
    move: Move,
    version: int | None,
) -> Outcome:
    def play(table: Table, now: int) -> int:
        seat = caller.own_seat_at(table)
        table.play(seat, move, now, version)
        return seat

    return tables.change(game_id, play, attempt)


def leave(tables: GameRepository, caller: Caller, attempt: Attempt, game_id: str) -> Table:
    def go(table: Table, now: int) -> int:
        seat = caller.own_seat_at(table)
        table.leave(seat, now)
        return seat

    return tables.change(game_id, go, attempt).table


def look(tables: GameRepository, caller: Caller, game_id: str) -> tuple[Table, int | None]:
    """The game and the caller's seat in it. Before the start, looking shows that they are there."""
    table = tables.get(game_id)
    seat = caller.seat_at(table)
    if seat is not None and table.status == "waiting" and table.header.options.public:
        tables.store.touch(game_id, seat, tables.clock.now())
    return table, seat


def has_no_need_to_wait(table: Table, seat: int | None) -> bool:
    return bool(table.result) or (seat is not None and (table.turn == seat or table.is_out(seat)))
