"""A game and its transitions, such as joining, moving and leaving.

A transition adds one version, or raises a Refusal and changes nothing.
"""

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
# The edition of the ladder's rules. A game is counted by the edition that it ended under.
LADDER_EDITION = 2


@dataclass(slots=True, kw_only=True, repr=False)
class Game:
    """One game's whole state, secrets included. Its methods change it in place."""

    id: str
    header: GameHeader
    version: int = 0
    updated_at: int = 0
    match: Match | None = None  # This is None until the game starts.
    abandoned: bool = False  # The game ended before it began.
    deadline: int | None = None  # When the current turn runs out, if it has a clock.
    round_version: int = 0  # The version in which the current round began.
    rounds: RoundResults = RoundResults()  # noqa: RUF009 - it is immutable
    events: list[Event] = field(default_factory=list)  # The events of the version just added.

    @staticmethod
    def open(game_id: str, header: GameHeader, now: int) -> Game:
        """Create a game at version 1, with the header's seats. It starts at once if it is full."""
        game = Game(id=game_id, header=header)
        game._start_version(now)
        game.events += [
            Joined(seat=number, name=seat.name) for number, seat in header.occupied_seats
        ]
        game._start_if_full()
        return game

    def copy(self) -> Game:
        """Return a copy that can be changed while others still read this one. It has no events."""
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
        """Return how the game ended, or None if it is not over."""
        if self.match:
            return self.match.result
        return ABANDONED if self.abandoned else None

    @property
    def status(self) -> Status:
        """Return whether the game is waiting for players, being played or finished."""
        if self.result:
            return "finished"
        return "playing" if self.match else "waiting"

    @property
    def turn(self) -> int | None:
        """Return the seat to move, or None if the game is not being played."""
        return self.match.round.turn if self.match and not self.match.result else None

    @property
    def bot_to_move(self) -> Level | None:
        """Return the level of the built-in bot whose turn it is, or None if no bot is to move."""
        turn = self.turn
        seat = None if turn is None else self.header.seats[turn]
        return seat.bot if seat else None

    @property
    def last_entry(self) -> LogEntry:
        """Return the log entry for the version that was just added."""
        return LogEntry(version=self.version, at=self.updated_at, events=self.events)

    def is_out(self, seat: int | None) -> bool:
        """Return True if this seat left, or ran out of time, after the game started."""
        return self.match is not None and seat in self.match.round.out

    def turn_label(self, seat: int) -> str | None:
        """Return a label for this seat's current turn, such as "2.14", for webhook deliveries.

        The label is the round and the turns played in it. Return `END_OF_GAME` once the game is
        over, and None while the seat waits for others.
        """
        if self.result:
            return END_OF_GAME
        if self.match and self.turn == seat:
            return f"{self.match.round_number}.{self.match.round.turns_played}"
        return None

    def webhook_of(self, seat: int) -> Webhook | None:
        """Return this seat's webhook, or None if it has none."""
        return self.header.webhooks.get(seat)

    def set_webhook(self, number: int, webhook: Webhook | None, *, sealed: str | None) -> None:
        """Set or remove the webhook of seat `number`, and the sealed copy kept for a rematch.

        This adds no version, because no one else may know of the webhook.
        """
        seat = self.header.seats[number]
        if seat and (seat.webhook, seat.sealed_webhook) != (webhook, sealed):
            changed = replace(seat, webhook=webhook, sealed_webhook=sealed)
            self.header = self.header.with_seat(number, changed)

    def update_webhook(self, number: int, webhook: Webhook | None) -> None:
        """Replace or remove the webhook of seat `number`, and leave its sealed copy as it is."""
        seat = self.header.seats[number]
        self.set_webhook(number, webhook, sealed=seat.sealed_webhook if seat else None)

    def free_seats(self) -> list[int]:
        """Return the numbers of the seats that no one has taken."""
        return [number for number, seat in enumerate(self.header.seats) if not seat]

    @property
    def pending_invitees(self) -> list[str]:
        """Return the names of the invited players who may still accept."""
        header = self.header
        if not header.invited or self.abandoned:
            return []
        return [name for seat, name in enumerate(header.invited, 1) if not header.seats[seat]]

    def check_waiting(self) -> None:
        """Raise a Refusal unless the game is still waiting for players."""
        if self.abandoned:
            detail = "This game was abandoned before it began; create a new one"
            raise Refusal(Code.GAME_OVER, detail, params={"reason": "abandoned"})
        if self.match:
            raise Refusal(Code.GAME_FULL, "Every seat is taken; watch this game, or create another")

    def join(self, seat: Seat, now: int) -> None:
        """Seat a newcomer in the seat that they were invited to, or else in the first free one.

        Raise a Refusal if the game is not waiting, or if its seats are reserved for others.
        """
        if seat.player and seat.player in self.pending_invitees:
            self.fill_seats({self.header.invited.index(seat.player) + 1: seat}, now)
            return
        self._check_unreserved()
        self.fill_seats({self.free_seats()[0]: seat}, now)

    def add_bot(self, level: Level, now: int) -> None:
        """Put a bot in the last free seat.

        Raise a Refusal if the game is not waiting, or if its seats are reserved.
        """
        self._check_unreserved()
        self.seat_bots({self.free_seats()[-1]: level}, now)

    def seat_bots(self, newcomers: dict[int, Level], now: int) -> None:
        """Put bots of these levels in these seats, even in a reserved game, and list them.

        The list is `options.bots`. The game starts if it is then full.
        """
        self.fill_seats({number: Seat.for_bot(level) for number, level in newcomers.items()}, now)
        self.header = self.header.with_bots_from_seats()

    def fill_seats(self, newcomers: dict[int, Seat], now: int) -> None:
        """Seat the newcomers, who are keyed by seat number, and start the game if it is full.

        Raise a Refusal if the game is not waiting. Reservations are not checked.
        """
        self.check_waiting()
        self._start_version(now)
        for number, seat in newcomers.items():
            self.header = self.header.with_seat(number, replace(seat, since=now))
            self.events.append(Joined(seat=number, name=seat.name))
        self._start_if_full()

    def play(self, seat: int, move: Move, now: int, version: int | None = None) -> None:
        """Make a move for `seat`, or raise a Refusal that says why it may not be made.

        If `version` is given, the game must still be at that version.
        """
        match = self.match
        if self.result:
            raise self._game_over_refusal()
        if match is None:
            raise refusals.not_started(len(self.free_seats()))
        if version is not None and version != self.version:
            detail = f"The game is at version {self.version}, not {version}; get it again"
            params = ProblemParams(version=self.version, sent=version)
            raise Refusal(Code.STALE_VERSION, detail, params=params)
        if seat != match.round.turn:
            raise refusals.not_your_turn(match.round.turn, is_out=self.is_out(seat))
        try:
            match.play(move)
        except IllegalMove as illegal:
            raise refusals.from_illegal_move(illegal) from None
        self._start_version(now)
        self._record_match_events(match)

    def leave(self, seat: int, now: int, reason: Leaving = "left") -> None:
        """Take a seat's occupant out of the game. Raise a Refusal if the game is over.

        During play, the seat is out for good, and leaving again does nothing. Before the start, the
        seat is freed, and the game is abandoned if it is a rematch or a challenge, or if no one but
        bots remains.
        """
        if self.result:
            raise self._game_over_refusal()
        if self.is_out(seat):
            return
        self._start_version(now)
        self.events.append(Left(seat=seat, reason=reason))
        if self.match:
            self.match.put_out(seat)
            self._record_match_events(self.match)
        else:
            self.header = header = self.header.with_seat(seat, None)
            is_rematch_or_challenge = header.reserved and not header.rated
            if is_rematch_or_challenge or not header.seat_by_occupant:
                self._end_as_abandoned()

    def abandon(self, now: int) -> None:
        """End a game that has not started, in a new version."""
        self._start_version(now)
        self._end_as_abandoned()

    def decline_invitation(self, name: str, now: int) -> None:
        """Record that an invited player declines, which abandons the game. A repeat does nothing.

        Raise a Refusal if the player was not invited, or if the game is no longer waiting.
        """
        if name not in self.header.invited:
            raise refusals.not_invited()
        if name == self.header.declined_by:
            return
        if self.match:
            raise refusals.already_started(self.id)
        self.check_waiting()
        self._start_version(now)
        self.header = replace(self.header, declined_by=name)
        self.events.append(Declined(name=name))
        self._end_as_abandoned()

    def abort(self, now: int) -> None:
        """End the game as abandoned, so that it counts for no one. Do nothing if it is over."""
        if self.status == "waiting":
            self.abandon(now)
        elif self.match and not self.match.result:
            self._start_version(now)
            self.match.result = ABANDONED
            self._set_deadline(None)
            self.events.append(Finished(result=ABANDONED))
            self.header = replace(self.header, counted=True, edition=LADDER_EDITION)

    def mark_deleted(self, now: int) -> None:
        """Abort the game if it is not over, and mark it for removal once its outbox is empty."""
        self.abort(now)
        self.header = replace(self.header, deleted=True)

    def extend_turn(self, deadline: int, now: int) -> None:
        """Give the current turn a later deadline, in a new version that announces the turn again.

        The new deadline must allow for the turn's pauses, because they are then forgotten.
        """
        assert self.turn is not None
        self._start_version(now)
        self._set_deadline(deadline)
        self.events.append(TimedTurnStarted(seat=self.turn, deadline=deadline))

    def add_pause(self, start: int, end: int) -> None:
        """Record a time for which the player to move is not charged. This adds no version."""
        if self.deadline is not None and start < end:
            self.header = replace(self.header, pauses=[*self.header.pauses, [start, end]])

    def begin_wait_for_room(self, now: int) -> None:
        """Stop any clock, because a move was refused for lack of memory. This adds no version."""
        if self.deadline is not None and not self.header.waits_for_room_since:
            self.header = replace(self.header, waits_for_room_since=now)

    def end_wait_for_room(self, until: int) -> None:
        """Let the clock run again from the time `until`. This adds no version."""
        self.add_pause(self.header.waits_for_room_since, until)
        self.header = replace(self.header, waits_for_room_since=0)

    def check_finished(self, wanted: str) -> None:
        """Raise a Refusal unless the game is over.

        `wanted` names what the caller asked for, such as "its replay", for the message.
        """
        if not self.result:
            detail = f"The game is still {self.status}; {wanted} comes after"
            raise Refusal(Code.NOT_FINISHED, detail, params={"status": self.status})

    def offer_rematch(self, game_id: str, now: int, by_seat: int) -> None:
        """Record that `by_seat` offers the game `game_id` as this game's rematch.

        It replaces any rematch that was on offer, which must be over.
        """
        self._start_version(now)
        header = self.header
        self.header = replace(
            header,
            rematch=game_id,
            past_offers=header.past_offers + bool(header.rematch),
            owes_rematch_notice=any(
                seat.player for number, seat in header.occupied_seats if number != by_seat
            ),
        )
        self.events.append(RematchOffered(game=game_id))

    def decline_rematch(self, seat: int, now: int) -> None:
        """Record that `seat` declines the rematch on offer, and withdraw the offer."""
        self._start_version(now)
        self.header = replace(self.header, rematch=None, past_offers=self.header.past_offers + 1)
        self.events.append(RematchDeclined(seat=seat))

    def forget_ages(self) -> None:
        """Erase the ages, unless they have yet to decide who opens. This adds no version."""
        if self.match:
            self.header = self.header.without_ages()
        elif self.abandoned and (header := self.header.without_ages()).youngest:
            self.header = replace(header, youngest=())  # An unplayed game can have no rematch.

    def _check_unreserved(self) -> None:
        """Raise a Refusal unless the game is waiting and anyone may join it."""
        self.check_waiting()
        if self.header.reserved:
            raise refusals.seats_reserved(self.header)

    def _start_version(self, now: int) -> None:
        """Begin the next version, with no events yet. Its time is never before the last one's."""
        self.version += 1
        self.updated_at = max(now, self.updated_at)
        self.events = []

    def _end_as_abandoned(self) -> None:
        """End a waiting game as abandoned, within the current version, and erase the ages."""
        self.abandoned = True
        self.forget_ages()
        self.events.append(Finished(result=ABANDONED))

    def _start_if_full(self) -> None:
        """Choose the opener and deal the first round, if every seat is taken."""
        if None in self.header.seats:
            return
        header = self.header.without_ages()
        opener = header.options.first_seat
        if opener is None:
            # The real ages are gone, so the youngest seats all get the same one.
            ages = [0 if number in header.youngest else None for number, _ in header.occupied_seats]
            opener = 0 if header.setup else choose_opener(ages, header.seed)
        self.header = replace(header, opener=opener)
        self.match = Match.start(header.match_options, opener, Draws(header.seed), header.setup)
        self._record_match_events(self.match)

    def _record_match_events(self, match: Match) -> None:
        """Move the match's new events into this version, and update the game to agree with them.

        A new turn gets its deadline, and a finished round is added to `rounds`.
        """
        for event in match.take_events():
            if isinstance(event, TurnStarted):
                self._set_deadline(self._deadline_for(event.seat))
                event = TimedTurnStarted(seat=event.seat, deadline=self.deadline)
            elif isinstance(event, RoundStarted):
                self.round_version = self.version
            elif isinstance(event, RoundEnded):
                self.rounds = self.rounds.with_round(event)
            elif isinstance(event, Finished):
                self._set_deadline(None)
                if self.header.has_registered_players:
                    self.header = replace(self.header, edition=LADDER_EDITION)
            self.events.append(event)

    def _set_deadline(self, deadline: int | None) -> None:
        """Set or remove the deadline, and forget what stopped the clock before it."""
        self.deadline, header = deadline, self.header
        if header.pauses or header.waits_for_room_since:
            self.header = replace(header, pauses=(), waits_for_room_since=0)

    def _deadline_for(self, seat: int) -> int | None:
        """Return when a turn that this seat begins now runs out, or None if it has no clock."""
        # The service's bots have no clock: a busy worker must not hand their opponents a win.
        seconds = self.header.options.turn_seconds
        if seconds is None or seat in self.header.match_options.bots:
            return None
        return self.updated_at + 1000 * seconds

    def _game_over_refusal(self) -> Refusal:
        """Return the refusal for acting in this game after it has ended."""
        return refusals.game_over(abandoned=self.abandoned)
