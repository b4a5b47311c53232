"""A game's rounds, its scores and its result."""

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
    players: int = 2
    rounds: int = 1
    target_score: int | None = None
    scoring: Scoring = "wins"
    bots: frozenset[int] = frozenset()  # seats that do not play on by themselves


@dataclass(slots=True, repr=False)
class Match:
    options: MatchOptions
    round: Round
    opener: int  # of the present round
    scores: list[int]
    round_number: int = 1
    result: Result | None = None
    events: list[Event] = field(default_factory=list)

    @staticmethod
    def start(
        terms: MatchOptions, opener: int, chance: Chance, setup: Setup | None = None
    ) -> Match:
        first = Round.deal(terms.players, opener, chance, setup=setup)
        match = Match(options=terms, round=first, opener=opener, scores=[0] * terms.players)
        match._announce_round()
        return match

    def play(self, move: Move) -> None:
        self._check_not_over()
        self.round.play(move)
        self._follow_round()

    def put_out(self, seat: int) -> None:
        """The seat has left, or its clock has run out."""
        self._check_not_over()
        self.round.put_out(seat)
        remaining = self.round.seats_in()
        if len(remaining) == 1 or self.options.bots.issuperset(remaining):
            self.round.over, self.round.owes_swap = True, False
            self._finish(Result(remaining, "forfeit"))
        elif seat == self.round.turn:
            self.round.end_turn()
            self._follow_round()

    def take_events(self) -> list[Event]:
        events, self.events = self.events, []
        return events

    def _check_not_over(self) -> None:
        if self.result:
            raise IllegalMove("game_over", "The game is over")

    def _announce_round(self) -> None:
        self.events.append(RoundStarted(number=self.round_number, board=_columns(self.round)))
        self._follow_round()

    def _follow_round(self) -> None:
        ended = self.round
        self.events += ended.events
        ended.events.clear()
        if not ended.over:
            return
        won = 0
        if ended.winner is not None:
            won = self._count_hands() if self.options.scoring == "tiles" else 1
            self.scores[ended.winner] += won
        line, board = ended.board.line(), _columns(ended)
        self.events.append(RoundEnded(winner=ended.winner, points=won, line=line, board=board))
        target = self.options.target_score
        if self.round_number >= self.options.rounds or (target and max(self.scores) >= target):
            self._finish(self._result_on_points())
        else:
            self.round_number += 1
            self.opener = ended.next_seat(self.opener)
            self.round = Round.deal(self.options.players, self.opener, ended.chance, ended.out)
            self._announce_round()

    def _count_hands(self) -> int:
        counted = [
            Counted(seat=seat, tiles=list(hand), points=sum(map(_worth, hand)))
            for seat, hand in enumerate(self.round.hands)
            if hand and seat != self.round.winner
        ]
        self.events += counted
        return 10 + sum(hand.points for hand in counted)

    def _result_on_points(self) -> Result:
        if not any(self.scores):
            return Result([], "draw")
        remaining = self.round.seats_in()
        best = max(self.scores[seat] for seat in remaining)
        winners = [seat for seat in remaining if self.scores[seat] == best]
        return Result(winners, "line" if self.options.rounds == 1 else "score")

    def _finish(self, result: Result) -> None:
        self.result = result
        self.events.append(Finished(result=result))


def _worth(tile: Tile) -> int:
    return NUMBER[tile] + (5 if ACTION[tile] else 0)


def choose_opener(ages: Sequence[int | None], seed: str) -> int:
    """The youngest of those who gave an age; by lot on a tie, or if no one did."""
    youngest = min((age for age in ages if age is not None), default=None)
    candidates = [seat for seat, age in enumerate(ages) if age == youngest]
    return candidates[Draws(seed, label="opener")(len(candidates))]


def _columns(of: Round) -> list[list[int]]:
    return [list(stack) for stack in of.board.columns]
