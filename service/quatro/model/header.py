"""What a move never changes: the options, the seed, who sits where, and the game's origin."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Literal, TypeAlias

from quatro.bots.levels import Level
from quatro.model.webhook import Webhook
from quatro.rules import MatchOptions, Scoring, Setup, commitment

OpenerChosenBy: TypeAlias = Literal["age", "lot", "creator"]


@dataclass(frozen=True, kw_only=True, repr=False)
class GameOptions:
    """What a game's creator chose.

    An option is stored only when it differs from its default here, so never change a default.
    """

    players: int = 2
    bots: tuple[Level, ...] = ()
    public: bool = False
    first_seat: int | None = None
    rounds: int = 1
    target_score: int | None = None
    scoring: Scoring = "wins"
    turn_seconds: int | None = None


# The rules get each option that they have a field for. Their `bots` are seats, and not levels.
_OPTIONS_FOR_RULES = [field.name for field in fields(MatchOptions) if field.name != "bots"]


@dataclass(frozen=True, kw_only=True, repr=False)
class Seat:
    name: str
    occupant: str | None = None  # a hash of the guest's token, or @ and a player's name
    age: int | None = None  # only while the game waits
    bot: Level | None = None
    player: str | None = None
    since: int = 0
    bots_at: int | None = None  # when this seeker wants bots to fill the empty seats
    client: str | None = None  # a seeker's address, which answers for a no-show
    webhook: Webhook | None = None
    sealed_webhook: str | None = None  # for a rematch; only the seat's token opens it

    @staticmethod
    def for_bot(level: Level) -> Seat:
        return Seat(name=f"{level.capitalize()} bot", bot=level)


@dataclass(frozen=True, kw_only=True, repr=False)
class GameHeader:
    """A new field needs a default and a JSON value. The codec then stores it safely by itself."""

    options: GameOptions
    seats: tuple[Seat | None, ...]
    seed: str
    created_at: int = 0
    salt: str = ""  # tokens that must be handed out twice are derived from it
    client: str = ""  # whose share of the bots' time this game uses
    setup: Setup | None = None
    custom: bool = False
    reserved: bool = False  # a rematch, a challenge or a rated game: no one may simply join
    rated: bool = False
    counted: bool = False  # the ladder has its result
    opener: int | None = None
    youngest: Sequence[int] = ()  # the seats that may open a rematch; empty if any may
    rematch: str | None = None
    rematch_of: str | None = None
    past_offers: int = 0  # rematches that were declined, or asked for again
    # The version and seat of each declined rematch that a release before 3.0.0 left out of the log.
    declines: Sequence[Sequence[int]] = ()
    host: str | None = None  # of a challenge
    invited: Sequence[str] = ()  # in the order of their seats, from seat 1
    declined_by: str | None = None
    tournament: str | None = None
    reported: bool = False  # its tournament has its result
    told: int = 0  # the stage that its registered players have been told of
    edition: int = 1  # of the ladder's rules, by the release that ended it
    deleted: bool = False  # it goes as soon as its outbox is empty

    @cached_property
    def match_options(self) -> MatchOptions:
        return MatchOptions(
            **{name: getattr(self.options, name) for name in _OPTIONS_FOR_RULES},
            bots=frozenset(number for number, seat in self.occupied_seats if seat.bot),
        )

    @cached_property
    def occupied_seats(self) -> list[tuple[int, Seat]]:
        return [(number, seat) for number, seat in enumerate(self.seats) if seat]

    @cached_property
    def seat_by_occupant(self) -> dict[str | None, int]:
        return {seat.occupant: number for number, seat in self.occupied_seats if seat.occupant}

    @property
    def player_names(self) -> list[str]:
        return [seat.player for _, seat in self.occupied_seats if seat.player]

    @cached_property
    def has_registered_players(self) -> bool:
        """Registered ones. No other game has anything to do with the ladder."""
        return bool(self.player_names or self.invited)

    @cached_property
    def webhooks(self) -> dict[int, Webhook]:
        return {number: seat.webhook for number, seat in self.occupied_seats if seat.webhook}

    @cached_property
    def commitment(self) -> str | None:
        return None if self.custom else commitment(self.seed)

    @cached_property
    def opener_chosen_by(self) -> OpenerChosenBy:
        """A tie among the youngest is still "age": "lot" would tell each of them the other's."""
        if self.options.first_seat is not None or self.setup:
            return "creator"
        return "age" if self.without_ages().youngest else "lot"

    def with_seat(self, number: int, seat: Seat | None) -> GameHeader:
        return replace(self, seats=(*self.seats[:number], seat, *self.seats[number + 1 :]))

    def without_ages(self) -> GameHeader:
        """With only who is youngest."""
        ages = {number: seat.age for number, seat in self.occupied_seats if seat.age is not None}
        if not ages:
            return self
        youngest = [number for number, age in ages.items() if age == min(ages.values())]
        seats = tuple(seat and replace(seat, age=None) for seat in self.seats)
        # A rematch comes with the answer, from the game before it.
        return replace(self, seats=seats, youngest=self.youngest or youngest)

    def with_bots_from_seats(self) -> GameHeader:
        """With the bots that are seated as those of its options."""
        bots = tuple(seat.bot for _, seat in self.occupied_seats if seat.bot)
        return replace(self, options=replace(self.options, bots=bots))
