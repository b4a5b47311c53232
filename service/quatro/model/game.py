"""The transitions of a game. Each adds one version, or raises a Refusal and changes nothing."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias, cast

from quatro.bots.levels import Level
from quatro.errors import Code, ProblemParams, Refusal
from quatro.model import refusals
from quatro.model.events import (
    Declined,
    Joined,
    Leaving,
    Left,
    LogEntry,
    RematchDeclined,
    RematchOffered,
    TimedTurnStarted,
)
from quatro.model.header import GameHeader, Seat
from quatro.model.rounds import RoundResults
from quatro.model.webhook import END_OF_GAME, Webhook
from quatro.rules import Draws, Event, IllegalMove, Match, Move, Result, choose_opener
from quatro.rules.events import Finished, RoundEnded, RoundStarted, TurnStarted

Status: TypeAlias = Literal["waiting", "playing", "finished"]

ABANDONED = Result([], "abandoned")
EDITION = 2  # of the ladder's rules. A game is counted by those that it ended under.


@dataclass(slots=True, kw_only=True, repr=False)
class Game:
    id: str
    header: GameHeader
    version: int = 0
    updated_at: int = 0
    match: Match | None = None
    abandoned: bool = False
    deadline: int | None = None
    round_version: int = 0  # the version in which the present round began
    rounds: RoundResults = RoundResults()  # noqa: RUF009 - it is immutable
    events: list[Event] = field(default_factory=list)  # of the version that was just added

    @staticmethod
    def open(game_id: str, header: GameHeader, now: int) -> Game:
        """Version 1, with the seats that the header already has."""
        game = Game(id=game_id, header=header)
        game._advance(now)
        game.events += [
            Joined(seat=number, name=seat.name) for number, seat in header.occupied_seats
        ]
        game._start_if_full()
        return game

    def copy(self) -> Game:
        """One that can be changed while others still read this one."""
        match = self.match
        if match:
            state = match.round.copy()
            state.chance = cast(Draws, state.chance).copy()
            match = Match(
                options=match.options,
                round=state,
                opener=match.opener,
                scores=match.scores[:],
                round_number=match.round_number,
                result=match.result,
            )
        return Game(
            id=self.id,
            header=self.header,
            version=self.version,
            updated_at=self.updated_at,
            match=match,
            abandoned=self.abandoned,
            deadline=self.deadline,
            round_version=self.round_version,
            rounds=self.rounds,
        )

    @property
    def result(self) -> Result | None:
        if self.match:
            return self.match.result
        return ABANDONED if self.abandoned else None

    @property
    def status(self) -> Status:
        if self.result:
            return "finished"
        return "playing" if self.match else "waiting"

    @property
    def turn(self) -> int | None:
        return self.match.round.turn if self.match and not self.match.result else None

    @property
    def bot_to_move(self) -> Level | None:
        turn = self.turn
        seat = None if turn is None else self.header.seats[turn]
        return seat.bot if seat else None

    @property
    def last_entry(self) -> LogEntry:
        """The version that was just added."""
        return LogEntry(version=self.version, at=self.updated_at, events=self.events)

    def is_out(self, seat: int | None) -> bool:
        return self.match is not None and seat in self.match.round.out

    def turn_label(self, seat: int) -> str | None:
        """A name for this seat's present turn, or for the end. None while it waits for others."""
        if self.result:
            return END_OF_GAME
        if self.match and self.turn == seat:
            return f"{self.match.round_number}.{self.match.round.turns_played}"
        return None

    def webhook_of(self, seat: int) -> Webhook | None:
        return self.header.webhooks.get(seat)

    def set_webhook(self, number: int, webhook: Webhook | None, *, sealed: str | None) -> None:
        """It adds no version, since no one else may know of it."""
        seat = self.header.seats[number]
        if seat and (seat.webhook, seat.sealed_webhook) != (webhook, sealed):
            changed = replace(seat, webhook=webhook, sealed_webhook=sealed)
            self.header = self.header.with_seat(number, changed)

    def update_webhook(self, number: int, webhook: Webhook | None) -> None:
        seat = self.header.seats[number]
        self.set_webhook(number, webhook, sealed=seat.sealed_webhook if seat else None)

    def free_seats(self) -> list[int]:
        return [number for number, seat in enumerate(self.header.seats) if not seat]

    @property
    def pending_invitees(self) -> list[str]:
        """The invited players who may still accept."""
        header = self.header
        if not header.invited or self.abandoned:
            return []
        return [name for seat, name in enumerate(header.invited, 1) if not header.seats[seat]]

    def check_waiting(self) -> None:
        if self.abandoned:
            detail = "This game was abandoned before it began; create a new one"
            raise Refusal(Code.GAME_OVER, detail, params={"reason": "abandoned"})
        if self.match:
            raise Refusal(Code.GAME_FULL, "Every seat is taken; watch this game, or create another")

    def join(self, seat: Seat, now: int) -> None:
        if seat.player and seat.player in self.pending_invitees:
            self.fill_seats({self.header.invited.index(seat.player) + 1: seat}, now)
            return
        self._check_unreserved()
        self.fill_seats({self.free_seats()[0]: seat}, now)

    def add_bot(self, level: Level, now: int) -> None:
        self._check_unreserved()
        self.seat_bots({self.free_seats()[-1]: level}, now)

    def seat_bots(self, newcomers: dict[int, Level], now: int) -> None:
        self.fill_seats({number: Seat.for_bot(level) for number, level in newcomers.items()}, now)
        self.header = self.header.with_bots_from_seats()

    def fill_seats(self, newcomers: dict[int, Seat], now: int) -> None:
        self.check_waiting()
        self._advance(now)
        for number, seat in newcomers.items():
            self.header = self.header.with_seat(number, replace(seat, since=now))
            self.events.append(Joined(seat=number, name=seat.name))
        self._start_if_full()

    def play(self, seat: int, move: Move, now: int, version: int | None = None) -> None:
        match = self.match
        if match is None or match.result:
            raise self._over() if self.result else refusals.not_started(len(self.free_seats()))
        if version is not None and version != self.version:
            detail = f"The game is at version {self.version}, not {version}; get it again"
            params = ProblemParams(version=self.version, sent=version)
            raise Refusal(Code.STALE_VERSION, detail, params=params)
        if seat != match.round.turn:
            raise refusals.not_your_turn(match.round.turn, is_out=self.is_out(seat))
        try:
            match.play(move)
        except IllegalMove as illegal:
            raise refusals.of_illegal(illegal) from None
        self._advance(now)
        self._follow(match)

    def leave(self, seat: int, now: int, reason: Leaving = "left") -> None:
        if self.result:
            raise self._over()
        if self.is_out(seat):
            return
        self._advance(now)
        self.events.append(Left(seat=seat, reason=reason))
        if self.match:
            self.match.put_out(seat)
            self._follow(self.match)
            return
        self.header = header = self.header.with_seat(seat, None)
        if not header.seat_by_occupant or (header.reserved and not header.rated):
            self._abandon()

    def abandon(self, now: int) -> None:
        self._advance(now)
        self._abandon()

    def decline_invitation(self, name: str, now: int) -> None:
        if name not in self.header.invited:
            raise refusals.not_invited()
        if name == self.header.declined_by:
            return
        if self.match:
            raise refusals.already_started(self.id)
        self.check_waiting()
        self._advance(now)
        self.header = replace(self.header, declined_by=name)
        self.events.append(Declined(name=name))
        self._abandon()

    def abort(self, now: int) -> None:
        """If it is not over, it ends with no result, and counts for no one."""
        if self.status == "waiting":
            self.abandon(now)
        elif self.match and not self.match.result:
            self._advance(now)
            self.match.result, self.deadline = ABANDONED, None
            self.events.append(Finished(result=ABANDONED))
            self.header = replace(self.header, counted=True, edition=EDITION)

    def mark_deleted(self, now: int) -> None:
        self.abort(now)
        self.header = replace(self.header, deleted=True)

    def restart_clock(self, deadline: int, now: int) -> None:
        assert self.turn is not None
        self._advance(now)
        self.deadline = deadline
        self.events.append(TimedTurnStarted(seat=self.turn, deadline=deadline))

    def check_finished(self, wanted: str) -> None:
        if not self.result:
            detail = f"The game is still {self.status}; {wanted} comes after"
            raise Refusal(Code.NOT_FINISHED, detail, params={"status": self.status})

    def offer_rematch(self, game_id: str, now: int) -> None:
        """In place of any that is on offer, which must be over."""
        self._advance(now)
        past = self.header.past_offers + bool(self.header.rematch)
        self.header = replace(self.header, rematch=game_id, past_offers=past)
        self.events.append(RematchOffered(game=game_id))

    def decline_rematch(self, seat: int, now: int) -> None:
        self._advance(now)
        self.header = replace(self.header, rematch=None, past_offers=self.header.past_offers + 1)
        self.events.append(RematchDeclined(seat=seat))

    def forget_ages(self) -> None:
        """Unless they are still to decide who opens. It adds no version."""
        if self.match:
            self.header = self.header.without_ages()
        elif self.abandoned and (header := self.header.without_ages()).youngest:
            self.header = replace(header, youngest=())  # it can have no rematch

    def _check_unreserved(self) -> None:
        self.check_waiting()
        if self.header.reserved:
            raise refusals.reserved(self.header)

    def _advance(self, now: int) -> None:
        self.version += 1
        self.updated_at = max(now, self.updated_at)
        self.events = []

    def _abandon(self) -> None:
        self.abandoned = True
        self.forget_ages()
        self.events.append(Finished(result=ABANDONED))

    def _start_if_full(self) -> None:
        if None in self.header.seats:
            return
        header = self.header.without_ages()
        opener = header.options.first_seat
        if opener is None:
            ages = [0 if number in header.youngest else None for number, _ in header.occupied_seats]
            opener = 0 if header.setup else choose_opener(ages, header.seed)
        self.header = replace(header, opener=opener)
        self.match = Match.start(header.match_options, opener, Draws(header.seed), header.setup)
        self._follow(self.match)

    def _follow(self, match: Match) -> None:
        for event in match.take_events():
            if isinstance(event, TurnStarted):
                self.deadline = self._deadline_for(event.seat)
                event = TimedTurnStarted(seat=event.seat, deadline=self.deadline)
            elif isinstance(event, RoundStarted):
                self.round_version = self.version
            elif isinstance(event, RoundEnded):
                self.rounds = self.rounds.after(event)
            elif isinstance(event, Finished):
                self.deadline = None
                if self.header.has_registered_players:
                    self.header = replace(self.header, edition=EDITION)
            self.events.append(event)

    def _deadline_for(self, seat: int) -> int | None:
        # The service's bots have no clock: a busy worker must not hand their opponents a win.
        seconds = self.header.options.turn_seconds
        if seconds is None or seat in self.header.match_options.bots:
            return None
        return self.updated_at + 1000 * seconds

    def _over(self) -> Refusal:
        return refusals.game_over(abandoned=self.abandoned)
