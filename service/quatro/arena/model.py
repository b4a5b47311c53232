"""Defines the arena's plain data: a run's configuration, its games to play, and their outcomes.

An entrant is identified by its index in `ArenaConfig.entrants`.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

DEFAULT_SEED = "arena"  # It is no secret, unlike one that the user chose.


class RunFileError(Exception):
    """A run file cannot be used. The message is for the user."""


class SkippedEntrant(NamedTuple):
    """An entrant that is left out of a run because it cannot start."""

    position: int  # This is its index among the bots on the command line.
    name: str
    why: str


@dataclass(frozen=True, kw_only=True)
class ArenaConfig:
    """The entrants and the settings of one run of the arena."""

    entrants: tuple[str, ...]
    labels: dict[int, str] = field(default_factory=dict)  # The keys are entrants' indexes.
    skipped: tuple[SkippedEntrant, ...] = ()
    seed: str
    move_seconds: float = 10  # 0 means no limit.
    start_seconds: float = 30
    # "losses" keeps the replays of the first entrant's losses.
    replays: Literal["none", "losses", "all"] = "none"
    debugging: bool = False  # A Python bot gets the terminal, for `breakpoint()`.
    # This is True if each thinking bot has a core to itself, besides its referee's.
    has_spare_cores: bool = False

    def name_of(self, entrant: int) -> str:
        """Return an entrant's label if it has one, or else its name from the command line."""
        return self.labels.get(entrant, self.entrants[entrant])


class ScheduledGame(NamedTuple):
    """A game that is to be played."""

    number: int
    seats: tuple[int, ...]  # This holds the entrant in each seat.


@dataclass
class EntrantFault:
    """The record of one forfeit. Its fields are keys in the JSON report and in run files."""

    entrant: int
    game: int
    why: str  # This completes a sentence that starts with "it": "took more than 1 s for a move".
    traceback: str | None = None


@dataclass(kw_only=True)
class PlayedGame:
    """The outcome of one game.

    `seats`, `seconds` and `moves` are indexed by seat. They hold each seat's entrant, its total
    thinking time and its number of moves.
    """

    number: int
    seats: tuple[int, ...]
    seconds: list[float]
    moves: list[int]
    winner: int | None = None  # This is an entrant's index, and not a seat.
    faults: list[EntrantFault] = field(default_factory=list)
    replay: bytes | None = None

    def is_loss_for(self, entrant: int) -> bool:
        """Return True if the entrant played in this game, and forfeited or saw another win."""
        forfeited = any(fault.entrant == entrant for fault in self.faults)
        return entrant in self.seats and (forfeited or self.winner not in (None, entrant))
