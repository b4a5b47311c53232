"""A game's header, which is what moves do not change: options, seed, seats and origin."""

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
    """Whoever sits in one seat: a guest, a registered player or a bot. The fields are stored."""

    name: str
    occupant: str | None = None  # A hash of a guest's token, or @ and a player's name.
    age: int | None = None  # The age is kept only while the game waits.
    bot: Level | None = None
    player: str | None = None  # A registered player's name.
    # It is True if `name` was the player's display name, which must not outlive their account.
    has_display_name: bool | None = None
    since: int = 0  # When the seat was taken.
    bots_at: int | None = None  # In matchmaking, when bots are to fill the empty seats.
    client: str | None = None  # In matchmaking, the address that answers for a no-show.
    webhook: Webhook | None = None
    # The webhook, encrypted and kept for a rematch. Only the seat's token opens it.
    sealed_webhook: str | None = None

    @staticmethod
    def for_bot(level: Level) -> Seat:
        """Return a seat that holds the service's bot of this level."""
        return Seat(name=f"{level.capitalize()} bot", bot=level)


@dataclass(frozen=True, kw_only=True, repr=False)
class GameHeader:
    """The part of a game that moves do not change. It is immutable, and its fields are stored.

    A new field needs a default and a JSON value. The codec then stores it safely by itself.
    """

    options: GameOptions
    seats: tuple[Seat | None, ...]  # A free seat is None.
    seed: str
    created_at: int = 0
    salt: str = ""  # Tokens that must be handed out twice are derived from this.
    client: str = ""  # The address whose share of the bots' time this game uses.
    setup: Setup | None = None
    custom: bool = False  # The creator chose the seed or a setup, and so could know the tiles.
    reserved: bool = False  # No one may simply join a rematch, a challenge or a rated game.
    rated: bool = False
    counted: bool = False  # The ladder has the game's result.
    opener: int | None = None  # The seat that opened round 1.
    youngest: Sequence[int] = ()  # The seats that may open this game or a rematch. Empty means any.
    rematch: str | None = None  # The id of the rematch that was offered after this game.
    rematch_of: str | None = None
    past_offers: int = 0  # How many rematches were declined, or asked for again.
    # The version and seat of each declined rematch that a release before 3.0.0 left out of the log.
    declines: Sequence[Sequence[int]] = ()
    host: str | None = None  # The player who made the challenge, if the game is one.
    invited: Sequence[str] = ()  # The invited players, in the order of their seats from seat 1.
    declined_by: str | None = None
    tournament: str | None = None
    reported: bool = False  # The tournament has the game's result.
    told: int = 0  # The stage of the game that its registered players have been notified of.
    edition: int = 1  # The edition of the ladder's rules under which the game ended.
    deleted: bool = False  # The game is to be removed as soon as its outbox is empty.
    owes_rematch_notice: bool = False  # Its players have yet to be told of the rematch on offer.
    # The starts and ends of the times, since the deadline was set, for which its clock stood still.
    pauses: Sequence[Sequence[int]] = ()
    waits_for_room_since: int = 0  # When this turn's move was first refused for lack of memory.

    @cached_property
    def match_options(self) -> MatchOptions:
        """Return the options that the rules need, including which seats hold bots."""
        return MatchOptions(
            **{name: getattr(self.options, name) for name in _OPTIONS_FOR_RULES},
            bots=frozenset(number for number, seat in self.occupied_seats if seat.bot),
        )

    @cached_property
    def occupied_seats(self) -> list[tuple[int, Seat]]:
        """Return (number, seat) for each seat that is taken."""
        return [(number, seat) for number, seat in enumerate(self.seats) if seat]

    @cached_property
    def seat_by_occupant(self) -> dict[str | None, int]:
        """Return the seat number of each guest and player, keyed by `Seat.occupant`."""
        return {seat.occupant: number for number, seat in self.occupied_seats if seat.occupant}

    @property
    def player_names(self) -> list[str]:
        """Return the names of the registered players who are seated."""
        return [seat.player for _, seat in self.occupied_seats if seat.player]

    @cached_property
    def has_registered_players(self) -> bool:
        """Return True if a registered player is seated or invited.

        No other game has anything to do with the ladder.
        """
        return bool(self.player_names or self.invited)

    @cached_property
    def webhooks(self) -> dict[int, Webhook]:
        """Return the seats' webhooks, keyed by seat number."""
        return {number: seat.webhook for number, seat in self.occupied_seats if seat.webhook}

    @cached_property
    def commitment(self) -> str | None:
        """Return the hash of the seed that is shown during play, or None for a custom game."""
        return None if self.custom else commitment(self.seed)

    @cached_property
    def opener_chosen_by(self) -> OpenerChosenBy:
        """Return what decided who opens round 1: the creator, the ages or a lot.

        A tie among the youngest is still "age", because "lot" would tell each of them the other's
        age.
        """
        if self.options.first_seat is not None or self.setup:
            return "creator"
        return "age" if self.without_ages().youngest else "lot"

    def with_seat(self, number: int, seat: Seat | None) -> GameHeader:
        """Return a copy with seat `number` replaced. None frees the seat."""
        return replace(self, seats=(*self.seats[:number], seat, *self.seats[number + 1 :]))

    def without_ages(self) -> GameHeader:
        """Return the header with the ages erased, keeping only which seats were the youngest."""
        ages = {number: seat.age for number, seat in self.occupied_seats if seat.age is not None}
        if not ages:
            return self
        youngest = [number for number, age in ages.items() if age == min(ages.values())]
        seats = tuple(seat and replace(seat, age=None) for seat in self.seats)
        # A rematch already has `youngest`, from the game before it.
        return replace(self, seats=seats, youngest=self.youngest or youngest)

    def with_bots_from_seats(self) -> GameHeader:
        """Return a copy whose `options.bots` lists the bots that are actually seated."""
        bots = tuple(seat.bot for _, seat in self.occupied_seats if seat.bot)
        return replace(self, options=replace(self.options, bots=bots))
