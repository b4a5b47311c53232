"""This module describes one pairing of a round, and the scores of its games. It does no I/O."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from enum import StrEnum


class Score(StrEnum):
    """How one game went for a pairing's first entrant. A pairing stores a letter for each game."""

    WON = "1"
    LOST = "0"
    RIVAL_ABSENT = "w"  # The second entrant was a no-show.
    ABSENT = "l"
    DRAWN = "="
    ABORTED = "x"  # The game scores for no one.
    BOTH_ABSENT = "a"  # This is never stored. It replaces a win by someone who has not turned up.
    BOTH_WITHDREW = "q"  # Both withdrew in the course of the game.
    WALKED_OVER = "+"
    FORFEITED = "-"
    BOTH_FORFEITED = "n"
    BYE = "b"


WINS = (Score.WON, Score.RIVAL_ABSENT, Score.WALKED_OVER)
LOSSES = (Score.LOST, Score.ABSENT, Score.FORFEITED)
BOTH_LOSE = (Score.BOTH_ABSENT, Score.BOTH_WITHDREW, Score.BOTH_FORFEITED)
UNPLAYED = (Score.WALKED_OVER, Score.FORFEITED, Score.BOTH_FORFEITED, Score.BYE)


@dataclass(kw_only=True)
class Pairing:
    """Two entrants who meet for one or more games in a round, or one entrant who has a bye.

    `scores` holds a Score letter for each game that is over.
    """

    round: int
    board: int
    names: Sequence[str]  # The first game's opener comes first. One name alone has a bye.
    scores: str = ""
    # These number the games in the order that the tournament made them.
    serials: list[int] = field(default_factory=list)
    is_making: bool = False  # The last game is decided on, but may not exist yet.
    ended_late: bool = False  # The last game ended after a cancellation, and does not count.

    @property
    def is_playing(self) -> bool:
        """Return True if one of the pairing's games has begun and has no score yet."""
        return len(self.serials) > len(self.scores)

    def is_done(self, games: int) -> bool:
        """Return True if all `games` of the pairing have a score. A bye needs only one."""
        return len(self.scores) >= (games if len(self.names) == 2 else 1)

    @property
    def was_played(self) -> bool:
        """Return True if at least one of the pairing's games was really played.

        A no-show counts if the opener won, since the other's turn comes only after the opener has
        moved.
        """
        return any(
            score in (Score.WON, Score.LOST, Score.DRAWN)
            or (score not in UNPLAYED and self.winner(game) == self.seats(game)[0])
            for game, score in enumerate(self.scores)
        )

    def as_counted(self, absent: Set[str]) -> "Pairing":
        """Return the pairing with its scores as the standings count them, copied if they differ.

        A game that ended late is left out, and a win by one of the `absent` becomes a loss for
        both.
        """
        # Every step counts every pairing, and few of them have anything to correct.
        if not self.ended_late and absent.isdisjoint(self.names):
            return self
        scores = self.scores[:-1] if self.ended_late else self.scores
        for name, wins in zip(self.names, (WINS, LOSSES), strict=False):
            for win in wins if name in absent else ():
                loss = Score.BOTH_FORFEITED if win in UNPLAYED else Score.BOTH_ABSENT
                scores = scores.replace(win, loss)
        return replace(self, scores=scores)

    def seats(self, game_number: int) -> list[str]:
        """Return the two names in seat order for one of the pairing's games.

        Seat 0 opens, and the entrants change seats after each game.
        """
        return list(self.names[::-1] if game_number % 2 else self.names)

    def winner(self, game_number: int) -> str | None:
        """Return the name of the winner of one of the pairing's games, or None if it has none."""
        score = self.scores[game_number : game_number + 1]
        return self.names[0] if score in WINS else self.names[1] if score in LOSSES else None
