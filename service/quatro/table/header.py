"""What a move never changes: the options, the seed and who sits where."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from quatro.rules import Scoring, Setup, Terms, commitment


@dataclass(frozen=True)
class Options:
    players: int = 2
    bots: tuple[str, ...] = ()
    public: bool = False
    first_seat: int | None = None
    rounds: int = 1
    target_score: int | None = None
    scoring: Scoring = "wins"
    turn_seconds: int | None = None


@dataclass(frozen=True, repr=False)
class Seat:
    name: str
    occupant: str | None = None  # a hash of the guest's token, or @ and a player's name
    age: int | None = None
    bot: str | None = None
    player: str | None = None
    since: int = 0
    bots_at: int | None = None  # when this seeker wants bots to fill the empty seats

    @staticmethod
    def for_bot(level: str) -> Seat:
        return Seat(f"{level.capitalize()} bot", bot=level)


@dataclass(frozen=True, repr=False)
class Header:
    created_at: int
    options: Options
    seats: tuple[Seat | None, ...]
    seed: str
    salt: str = ""  # tokens that must be handed out twice are derived from it
    client: str = ""  # whose share of the bots' time this game uses
    setup: Setup | None = None
    custom: bool = False
    reserved: bool = False  # a rematch or a rated game: no one may simply join
    rated: bool = False
    counted: bool = False  # the ladder has its result
    opener: int | None = None
    rematch: str | None = None
    rematch_of: str | None = None

    @cached_property
    def terms(self) -> Terms:
        options = self.options
        bots = frozenset(number for number, seat in self.taken if seat.bot)
        return Terms(options.players, options.rounds, options.target_score, options.scoring, bots)

    @cached_property
    def taken(self) -> list[tuple[int, Seat]]:
        return [(number, seat) for number, seat in enumerate(self.seats) if seat]

    @cached_property
    def seat_of(self) -> dict[str | None, int]:
        return {seat.occupant: number for number, seat in self.taken if seat.occupant}

    @cached_property
    def commitment(self) -> str | None:
        return None if self.custom else commitment(self.seed)

    def with_seat(self, number: int, seat: Seat | None) -> Header:
        return replace(self, seats=(*self.seats[:number], seat, *self.seats[number + 1 :]))
