"""A match, which is a game's rounds, its scores and its result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from quatro.rules.deal import Chance, Draws, Setup
from quatro.rules.events import Counted, Event, Finished, Result, RoundEnded, RoundStarted
from quatro.rules.moves import IllegalMove, Move
from quatro.rules.round import Round
from quatro.rules.tiles import ACTION, NUMBER, Tile

MAX_ROUNDS = 50

Scoring: TypeAlias = Literal["wins", "tiles"]


@dataclass(frozen=True)
class MatchOptions:
    """The options of a game that the rules need to know."""

    players: int = 2
    rounds: int = 1
    target_score: int | None = None
    scoring: Scoring = "wins"
    # The seats of the service's bots. The match ends if only they are left.
    bots: frozenset[int] = frozenset()


@dataclass(slots=True, repr=False)
class Match:
    """The play of one game: its current round, the scores so far and, at the end, its result."""

    options: MatchOptions
    round: Round
    opener: int  # The seat that opened the current round.
    scores: list[int]
    round_number: int = 1
    result: Result | None = None
    events: list[Event] = field(default_factory=list)

    @staticmethod
    def start(
        options: MatchOptions, opener: int, chance: Chance, setup: Setup | None = None
    ) -> Match:
        """Deal the first round, which seat `opener` opens, and return the new match."""
        first = Round.deal(options.players, opener, chance, setup=setup)
        match = Match(options=options, round=first, opener=opener, scores=[0] * options.players)
        match._announce_round()
        return match

    def play(self, move: Move) -> None:
        """Make a move for the seat whose turn it is, or raise IllegalMove and change nothing.

        A move that ends the round also scores it, and then deals the next or ends the match.
        """
        self._check_not_over()
        self.round.play(move)
        self._settle_round()

    def put_out(self, seat: int) -> None:
        """Take a seat out for the rest of the match, because it left or ran out of time.

        The match ends by forfeit if only one seat, or only the service's bots, remain.
        """
        self._check_not_over()
        self.round.put_out(seat)
        remaining = self.round.active_seats()
        if len(remaining) == 1 or self.options.bots.issuperset(remaining):
            self.round.over, self.round.owes_swap = True, False
            self._finish(Result(remaining, "forfeit"))
        elif seat == self.round.turn:
            self.round.end_turn()
            self._settle_round()

    def take_events(self) -> list[Event]:
        """Return the events since the last call, and forget them."""
        events, self.events = self.events, []
        return events

    def _check_not_over(self) -> None:
        """Raise IllegalMove if the match has a result."""
        if self.result:
            raise IllegalMove("game_over", "The game is over")

    def _announce_round(self) -> None:
        """Record the event that starts the current round, followed by the events of its deal."""
        self.events.append(RoundStarted(number=self.round_number, board=_board_columns(self.round)))
        self._settle_round()

    def _settle_round(self) -> None:
        """Collect the round's events. If it is over, score it, and deal again or end the match."""
        state = self.round
        self.events += state.events
        state.events.clear()
        if not state.over:
            return
        points = 0
        if state.winner is not None:
            points = self._score_hands() if self.options.scoring == "tiles" else 1
            self.scores[state.winner] += points
        line, board = state.board.line(), _board_columns(state)
        self.events.append(RoundEnded(winner=state.winner, points=points, line=line, board=board))
        target = self.options.target_score
        if self.round_number >= self.options.rounds or (target and max(self.scores) >= target):
            self._finish(self._result_on_points())
        else:
            self.round_number += 1
            self.opener = state.next_seat(self.opener)
            self.round = Round.deal(self.options.players, self.opener, state.chance, state.out)
            self._announce_round()

    def _score_hands(self) -> int:
        """Return the round winner's points under `tiles` scoring: 10 plus the other hands.

        A `Counted` event is recorded for each of those hands.
        """
        counted = [
            Counted(seat=seat, tiles=list(hand), points=sum(map(_tile_points, hand)))
            for seat, hand in enumerate(self.round.hands)
            if hand and seat != self.round.winner
        ]
        self.events += counted
        return 10 + sum(hand.points for hand in counted)

    def _result_on_points(self) -> Result:
        """Return the result by score: the best of the seats still in win, unless no one scored."""
        if not any(self.scores):
            return Result([], "draw")
        remaining = self.round.active_seats()
        best = max(self.scores[seat] for seat in remaining)
        winners = [seat for seat in remaining if self.scores[seat] == best]
        return Result(winners, "line" if self.options.rounds == 1 else "score")

    def _finish(self, result: Result) -> None:
        """End the match with this result, and record the `Finished` event."""
        self.result = result
        self.events.append(Finished(result=result))


def _tile_points(tile: Tile) -> int:
    """Return what a tile left in a hand is worth: its number, plus 5 for an action tile."""
    return NUMBER[tile] + (5 if ACTION[tile] else 0)


def choose_opener(ages: Sequence[int | None], seed: str) -> int:
    """Return the seat that opens the first round: the youngest of those who gave an age.

    On a tie, or if no one gave an age, the seed decides by lot.
    """
    youngest = min((age for age in ages if age is not None), default=None)
    candidates = [seat for seat, age in enumerate(ages) if age == youngest]
    return candidates[Draws(seed, label="opener")(len(candidates))]


def _board_columns(state: Round) -> list[list[int]]:
    """Return the round's board as a list of tiles for each column, as events hold it."""
    return [list(stack) for stack in state.board.columns]
