"""What a run of the arena is asked for, and what each of its games gives back."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Skipped(NamedTuple):
    """An entrant that cannot start."""

    place: int  # on the command line
    name: str
    why: str


@dataclass(frozen=True, kw_only=True)
class ArenaConfig:
    entrants: tuple[str, ...]
    labels: dict[int, str] = field(default_factory=dict)  # by entrant
    skipped: tuple[Skipped, ...] = ()
    seed: str
    move_seconds: float = 10  # 0 is no limit
    start_seconds: float = 30
    replays: Literal["none", "losses", "all"] = "none"  # the losses are the first entrant's
    debugging: bool = False  # a Python bot gets the terminal, for `breakpoint()`
    has_spare_cores: bool = False  # one for each bot that is thinking, besides its referee's

    def name_of(self, entrant: int) -> str:
        return self.labels.get(entrant, self.entrants[entrant])


class ScheduledGame(NamedTuple):
    """A game that is to be played."""

    number: int
    seats: tuple[int, ...]  # the entrant in each


@dataclass
class EntrantFault:
    entrant: int
    game: int
    why: str  # it goes on from "it", as in "took more than 1 s for a move"
    traceback: str | None = None


@dataclass(kw_only=True)
class PlayedGame:
    """Its lists are by seat."""

    number: int
    seats: tuple[int, ...]
    seconds: list[float]
    moves: list[int]
    winner: int | None = None  # an entrant
    faults: list[EntrantFault] = field(default_factory=list)
    replay: bytes | None = None

    def is_lost_by(self, entrant: int) -> bool:
        forfeited = any(fault.entrant == entrant for fault in self.faults)
        return entrant in self.seats and (forfeited or self.winner not in (None, entrant))
