"""One pairing of a round, and its games. Pure."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum


class Score(StrEnum):
    """How one game went for a pairing's first name. A pairing stores one letter for each."""

    WON = "1"
    LOST = "0"
    RIVAL_ABSENT = "w"  # a no-show
    ABSENT = "l"
    DRAWN = "="
    ABORTED = "x"  # it scores for no one
    BOTH_ABSENT = "a"  # never stored: it is a win of someone who has not turned up
    BOTH_WITHDREW = "q"  # in the course of the game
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
    round: int
    board: int
    names: Sequence[str]  # the first game's opener first; one alone has a bye
    scores: str = ""
    serials: list[int] = field(default_factory=list)  # each game's place in the order made
    is_making: bool = False  # its last game is decided on, but may not exist yet
    ended_late: bool = False  # its last game ended after a cancel, and does not count

    @property
    def is_playing(self) -> bool:
        return len(self.serials) > len(self.scores)

    def is_done(self, games: int) -> bool:
        return len(self.scores) >= (games if len(self.names) == 2 else 1)

    @property
    def was_played(self) -> bool:
        """A no-show that the opener won counts, since the other's turn comes only after a move."""
        return any(
            score in (Score.WON, Score.LOST, Score.DRAWN)
            or (score not in UNPLAYED and self.winner(game) == self.seats(game)[0])
            for game, score in enumerate(self.scores)
        )

    def as_counted(self, absent: Collection[str]) -> "Pairing":
        """Without a game that ended late, and with a loss for both where an absentee won."""
        scores = self.scores[:-1] if self.ended_late else self.scores
        for name, wins in zip(self.names, (WINS, LOSSES), strict=False):
            for win in wins if name in absent else ():
                loss = Score.BOTH_FORFEITED if win in UNPLAYED else Score.BOTH_ABSENT
                scores = scores.replace(win, loss)
        return replace(self, scores=scores)

    def seats(self, game: int) -> list[str]:
        """Seat 0 opens."""
        return list(self.names[::-1] if game % 2 else self.names)

    def winner(self, game: int) -> str | None:
        score = self.scores[game : game + 1]
        return self.names[0] if score in WINS else self.names[1] if score in LOSSES else None
