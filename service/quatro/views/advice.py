"""Looking one turn ahead: at a position that someone gives, or back over a round. Pure."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from quatro.bots.lookahead import Risk, Turn, legal_turns
from quatro.model.events import LogEntry
from quatro.model.history import Position
from quatro.rules import CODE, TILES, Board, Exchange, Move, Place, Swap, Tile
from quatro.rules.events import Exchanged, Placed, RoundStarted, Swapped, TurnStarted
from quatro.rules.tiles import tile_codes
from quatro.views import projection, schemas

RISKY = 0.15
_ROUNDING = 1e-9


def analyse_position(
    board: Board, hand: Sequence[Tile], *, next_holds: int, owes_swap: bool
) -> Iterator[schemas.Turn]:
    risk = _risk(board, hand, next_holds)
    for turn in legal_turns(board, hand, owes_swap):  # at most 3 * 7 * 21
        yield _shown(turn, risk.after(turn))


def review_round(
    players: int, log: Iterable[LogEntry], number: int, pause: Callable[[], None] = lambda: None
) -> schemas.Review:
    """`log` starts at version 1. It is read no further than that round."""
    played = _turns_of(players, log, number)
    turns = [turn.judged(reply, pause) for turn, reply in zip_longest(played, played[1:])]
    return {"round": number, "turns": turns}


@dataclass(kw_only=True, repr=False)
class _Played:
    version: int
    seat: int
    board: Board  # before the turn
    hand: list[Tile]  # that the drop was chosen from, so after any exchange
    next_seat: int
    next_holds: int
    steps: list[Move] = field(default_factory=list)
    must_place: bool = False  # the tile that its exchange drew fits

    def judged(self, reply: "_Played | None", pause: Callable[[], None]) -> schemas.ReviewedTurn:
        risk = _risk(self.board, self.hand, self.next_holds)
        best, least = None, 0.0
        for turn in legal_turns(self.board, self.hand):
            chance = risk.after(turn)
            if best is None or turn.wins or chance < least:
                best, least = turn, chance
            if turn.wins:
                break
            pause()
        played = self._as_one_turn()
        taken = risk.after(played)
        handed_over = reply and reply.seat == self.next_seat and reply._as_one_turn().wins
        verdict: schemas.Verdict = "sound"
        if best and best.wins and not played.wins:
            verdict = "missed_win"
        elif best and handed_over and taken - least > _ROUNDING:
            verdict = "losing"
        elif best and taken - least >= RISKY - _ROUNDING:
            verdict = "risky"
        return {
            "version": self.version,
            "before": self.version - 1,
            "seat": self.seat,
            "steps": [*map(projection.move, self.steps)],
            "risk": taken,
            "best": _shown(best, least) if best else None,
            "verdict": verdict,
        }

    def _as_one_turn(self) -> Turn:
        board, place, swap = self.board, None, None
        for step in self.steps:
            if isinstance(step, Place):
                place, board = step, board.place(step.tile, step.column)
            elif isinstance(step, Swap):
                swap, board = step, board.swap(step.left, step.right)
        return Turn(place, swap, board, board.has_line())


def _turns_of(players: int, log: Iterable[LogEntry], number: int) -> list[_Played]:
    position, turns = Position(players), list[_Played]()
    for entry in log:
        for event in entry.events:
            if isinstance(event, RoundStarted) and event.number > number:
                return turns
            if position.round == number and isinstance(event, Exchanged | Placed | Swapped):
                _add_step(turns, position, entry, event)
            position.follow(event)
    return turns


def _add_step(
    turns: list[_Played], before: Position, entry: LogEntry, event: Exchanged | Placed | Swapped
) -> None:
    if isinstance(event, Swapped):
        turns[-1].steps.append(Swap(*event.columns))
        return
    rival = before.state().next_seat(event.seat)
    turn = _Played(
        version=entry.version,
        seat=event.seat,
        board=before.board,
        hand=before.hands[event.seat][:],
        next_seat=rival,
        next_holds=len(before.hands[rival]),
    )
    if isinstance(event, Exchanged):
        turn.steps += [Exchange(tile) for tile in event.tiles if tile is not None]
        turn.must_place = not any(isinstance(later, TurnStarted) for later in entry.events)
    else:
        if turns and turns[-1].seat == event.seat and turns[-1].must_place:
            exchange = turns.pop()
            turn.version, turn.steps = exchange.version, exchange.steps
        turn.steps.append(Place(event.tile, event.column))
    turns.append(turn)


def _risk(board: Board, hand: Sequence[Tile], next_holds: int) -> Risk:
    return Risk(sorted(set(TILES).difference(board.tiles(), hand)), next_holds)


def _shown(turn: Turn, risk: float) -> schemas.Turn:
    return {
        "tile": CODE[turn.place.tile] if turn.place else None,
        "column": turn.place.column if turn.place else None,
        "swap": [turn.swap.left, turn.swap.right] if turn.swap else None,
        "steps": [projection.move(move) for move in (turn.place, turn.swap) if move],
        "board": [tile_codes(stack) for stack in turn.board.columns],
        "wins": turn.wins,
        "risk": risk,
    }
