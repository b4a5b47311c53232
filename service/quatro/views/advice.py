"""Advice from looking one turn ahead: the analysis of a position, and the review of a round.

A turn's risk is the chance that the next player holds a tile that then wins at once.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from quatro.bots.lookahead import RiskEstimator, Turn, legal_turns
from quatro.model.events import LogEntry
from quatro.model.history import PositionTracker
from quatro.rules import CODE, TILES, Board, Exchange, Move, Place, Swap, Tile
from quatro.rules.events import Exchanged, Placed, RoundStarted, Swapped, TurnStarted
from quatro.rules.tiles import tile_codes
from quatro.views import projection, schemas

MIN_RISKY_MARGIN = 0.15  # A turn is risky if its risk exceeds the best turn's by this much.
_ROUNDING_ERROR = 1e-9


def analyse_position(
    board: Board, hand: Sequence[Tile], *, next_holds: int, owes_swap: bool
) -> Iterator[schemas.Turn]:
    """Yield every whole turn that a hand allows, with whether it wins and its risk.

    `next_holds` is how many tiles the next player has.
    """
    estimator = _risk_estimator(board, hand, next_holds)
    for turn in legal_turns(board, hand, owes_swap):  # There are at most 3 * 7 * 21.
        yield _turn_view(turn, estimator.risk_after(turn))


def review_round(
    players: int, log: Iterable[LogEntry], number: int, pause: Callable[[], None] = lambda: None
) -> schemas.Review:
    """Return a verdict on each turn of round `number`, with the best turn that it had.

    `log` starts at version 1, and is read no further than that round. `pause` is called between
    steps, so that the caller can let other work run.
    """
    played = _played_turns(players, log, number)
    turns = [turn.review(reply, pause) for turn, reply in zip_longest(played, played[1:])]
    return {"round": number, "turns": turns}


@dataclass(kw_only=True, repr=False)
class _PlayedTurn:
    """One turn that was played, with the position that the player faced."""

    version: int
    seat: int
    board: Board  # The board before the turn.
    hand: list[Tile]  # The hand that the drop was chosen from, so after any exchange.
    next_seat: int
    next_holds: int
    steps: list[Move] = field(default_factory=list)
    must_place: bool = False  # The turn's exchange drew a tile that fits.

    def review(
        self, reply: "_PlayedTurn | None", pause: Callable[[], None]
    ) -> schemas.ReviewedTurn:
        """Compare this turn with the best one available, and return the verdict.

        `reply` is the turn that was played next, if any. `pause` is called between alternatives.
        """
        estimator = _risk_estimator(self.board, self.hand, self.next_holds)
        best, best_risk = None, 0.0
        for turn in legal_turns(self.board, self.hand):
            risk = estimator.risk_after(turn)
            if best is None or turn.wins or risk < best_risk:
                best, best_risk = turn, risk
            if turn.wins:
                break
            pause()
        played = self._as_one_turn()
        played_risk = estimator.risk_after(played)
        next_player_won = reply and reply.seat == self.next_seat and reply._as_one_turn().wins
        verdict: schemas.Verdict = "sound"
        if best and best.wins and not played.wins:
            verdict = "missed_win"
        elif best and next_player_won and played_risk - best_risk > _ROUNDING_ERROR:
            verdict = "losing"
        elif next_player_won:
            verdict = "cornered"
        elif best and played_risk - best_risk >= MIN_RISKY_MARGIN - _ROUNDING_ERROR:
            verdict = "risky"
        return {
            "version": self.version,
            "before": self.version - 1,
            "seat": self.seat,
            "steps": [*map(projection.move_view, self.steps)],
            "risk": played_risk,
            "best": _turn_view(best, best_risk) if best else None,
            "verdict": verdict,
        }

    def _as_one_turn(self) -> Turn:
        """Play this turn's steps on its board, and return them as one Turn with its outcome."""
        board, place, swap = self.board, None, None
        for step in self.steps:
            if isinstance(step, Place):
                place, board = step, board.place(step.tile, step.column)
            elif isinstance(step, Swap):
                swap, board = step, board.swap(step.left, step.right)
        return Turn(place, swap, board, board.has_line())


def _played_turns(players: int, log: Iterable[LogEntry], round_number: int) -> list[_PlayedTurn]:
    """Return the turns that were played in one round, from a log that starts at version 1."""
    position, turns = PositionTracker(players), list[_PlayedTurn]()
    for entry in log:
        for event in entry.events:
            if isinstance(event, RoundStarted) and event.number > round_number:
                return turns
            if position.round == round_number and isinstance(event, Exchanged | Placed | Swapped):
                _add_step(turns, position, entry, event)
            position.apply(event)
    return turns


def _add_step(
    turns: list[_PlayedTurn],
    before: PositionTracker,
    entry: LogEntry,
    event: Exchanged | Placed | Swapped,
) -> None:
    """Add an event's move to `turns`, either as a new turn or as a further step of the last.

    A swap continues the turn of its drop, and a drop continues the exchange that drew its tile.
    `before` is the position before the event.
    """
    if isinstance(event, Swapped):
        turns[-1].steps.append(Swap(*event.columns))
        return
    rival = before.to_round().next_seat(event.seat)
    turn = _PlayedTurn(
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


def _risk_estimator(board: Board, hand: Sequence[Tile], next_holds: int) -> RiskEstimator:
    """Return a risk estimator for a player who can see only this board and this hand."""
    return RiskEstimator(sorted(set(TILES).difference(board.tiles(), hand)), next_holds)


def _turn_view(turn: Turn, risk: float) -> schemas.Turn:
    """Return a whole turn and its risk as the API shows them."""
    return {
        "tile": CODE[turn.place.tile] if turn.place else None,
        "column": turn.place.column if turn.place else None,
        "swap": [turn.swap.left, turn.swap.right] if turn.swap else None,
        "steps": [projection.move_view(move) for move in (turn.place, turn.swap) if move],
        "board": [tile_codes(stack) for stack in turn.board.columns],
        "wins": turn.wins,
        "risk": risk,
    }
