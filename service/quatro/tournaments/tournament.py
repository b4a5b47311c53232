"""This module defines a tournament, and what its organiser and its entrants can do to it.

The pairings are kept separately. Nothing here does any I/O.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from quatro.bots.levels import Level
from quatro.errors import Code, Refusal
from quatro.model.enums import Decider, Stall, System, TournamentStatus
from quatro.store.clock import DAY_MS
from quatro.systems import SYSTEMS, SystemRules
from quatro.tournaments.pairings import Pairing
from quatro.tournaments.standings import TournamentTally

OPEN_DAYS, KEPT_DAYS = 30, 365
MAX_GAMES = 20_000


@dataclass(frozen=True, kw_only=True)
class TournamentOptions:
    """What the organiser chose when creating a tournament.

    `games` is the number of games in each pairing. If `invite` is None, anyone may enter.
    """

    system: System = "round_robin"
    rounds: int | None = None
    games: int = 2
    turn_seconds: int = 60
    pause_seconds: int = 0
    bots: Sequence[Level] = ()
    invite: Sequence[str] | None = None
    public: bool = False

    @property
    def rules(self) -> SystemRules:
        """Return the rules of the tournament's system, such as how it pairs and breaks ties."""
        return SYSTEMS[self.system]

    def rounds_for(self, entrants: int) -> int:
        """Return how many rounds a tournament with these options has for this many entrants."""
        return self.rules.count_rounds(entrants, self.rounds)


@dataclass(kw_only=True)
class TournamentEntrant:
    """A player or a built-in bot in a tournament, with their attendance and their tally."""

    name: str
    bot: Level | None = None
    withdrawn: bool = False
    no_shows: int = 0  # This counts only the no-shows since their last move.
    tally: TournamentTally = field(default_factory=TournamentTally)
    # Release 1.1 recorded neither of the next two fields, so None means "not known".
    removed: bool | None = None  # It is True if the organiser removed them after the start.
    # An entrant is "awaited" until they turn up or miss a game.
    attendance: Literal["awaited", "absent", "came"] | None = None

    @property
    def rank_key(self) -> tuple[bool, float, float, int]:
        """Return a key that sorts entrants best first, with those who were removed last."""
        return bool(self.removed), -self.tally.points, -self.tally.tiebreak, self.tally.behind

    @property
    def may_have_been_removed(self) -> bool:
        """Return True if the entrant is withdrawn and the organiser may have removed them."""
        return self.withdrawn and self.removed is not False


@dataclass(kw_only=True, repr=False)
class Tournament:
    """A tournament's options, progress and entrants: everything but its pairings."""

    id: str
    name: str
    organiser: str
    terms: TournamentOptions
    secret: str  # The draw and the games' ids are derived from this.
    client: str  # Its games use this address's rate limits, quota and share of the bots' time.
    created_at: int
    version: int = 1
    status: TournamentStatus = "open"
    rounds: int | None = None
    paired: int = 0  # This counts the rounds that have been paired.
    games_made: int = 0  # This includes byes and walkovers.
    rests_until: int | None = None
    stalled: Stall | None = None
    ended_at: int | None = None
    told: bool = False  # It is True once the players have been sent the Notice of its end.
    winners: Sequence[str] | None = None  # It is None until the tournament has finished.
    decided_by: Decider | None = None
    barred: Sequence[str] = ()  # The organiser removed these players before the start.
    untold_removals: Sequence[str] = ()  # These players are owed the Notice of their removal.
    headcount: int = 0  # This counts the entrants, for lists that do not read them.
    entrants: dict[str, TournamentEntrant] = field(default_factory=dict)

    @property
    def round(self) -> int | None:
        """Return the number of the present round, from 1, or None if there are no rounds yet."""
        return None if not self.rounds else max(1, self.paired)

    @property
    def is_over(self) -> bool:
        return self.status in ("finished", "cancelled")

    @property
    def players(self) -> list[str]:
        """Return the names of the entrants who are registered players, and not bots."""
        return [name for name, entrant in self.entrants.items() if not entrant.bot]

    @property
    def absent(self) -> set[str]:
        """Return the names of the entrants who are marked absent, having never turned up."""
        return {name for name, entrant in self.entrants.items() if entrant.attendance == "absent"}

    @property
    def invitees(self) -> list[str]:
        """Return the names of the invited players, apart from the organiser."""
        return [name for name in self.terms.invite or () if name != self.organiser]

    @property
    def lapses_at(self) -> int:
        """Return the time at which the tournament is cancelled if it has not been started."""
        return self.created_at + OPEN_DAYS * DAY_MS

    @property
    def expires_at(self) -> int | None:
        """Return the time at which the tournament is deleted, or None while it is being played.

        One that is left open is deleted when it lapses. Any other is kept for KEPT_DAYS after its
        end.
        """
        if self.status == "open" or (self.rounds is None and self.ended_at == self.lapses_at):
            return self.lapses_at
        return None if self.ended_at is None else self.ended_at + KEPT_DAYS * DAY_MS

    def entrants_by_lot(self) -> list[TournamentEntrant]:
        """Return the entrants in the order of the draw, which is random but the same every time."""
        return sorted(self.entrants.values(), key=lambda entrant: self.derive_bytes(entrant.name))

    def entrants_by_rank(self) -> list[TournamentEntrant]:
        """Return the entrants best first, with those who are level in order of name."""
        return sorted(self.entrants.values(), key=lambda each: (each.rank_key, each.name.lower()))

    def decide_winners(self, pairings: Sequence[Pairing]) -> None:
        """Set `winners` to the best entrants with points, and `decided_by` for a sole winner.

        An entrant who may have been removed cannot win. If no game was played, a winner must have
        turned up, and have missed no turn.
        """
        was_played = any(each.was_played for each in pairings)
        contenders = [each for each in self.entrants_by_rank() if not each.may_have_been_removed]
        self.winners = [
            each.name
            for each in contenders
            if each.rank_key == contenders[0].rank_key and each.tally.points
            if was_played or (each.attendance == "came" and not each.no_shows)
        ]
        if len(self.winners) == 1:
            self.decided_by = self._decider(*(each.tally for each in contenders[:2]))

    def _decider(
        self, first: TournamentTally, second: TournamentTally | None = None
    ) -> Decider | None:
        """Return what put the winner's tally ahead of the runner-up's, or None if nothing did."""
        if second is None or first.points != second.points:
            return "points"
        if first.tiebreak != second.tiebreak:
            return self.terms.rules.tiebreak.name
        return "head_to_head" if first.behind != second.behind else None

    def derive_bytes(self, label: str) -> bytes:
        """Return 32 unpredictable bytes that depend only on `label` and the tournament's secret."""
        return hashlib.sha256(f"{label}:{self.secret}".encode()).digest()

    def find_entrant_name(self, asked: str) -> str | None:
        """Return the exact name of the entrant that `asked` means in any letter case, or None.

        A bot's level also finds that bot, unless a player has that name.
        """
        names: dict[str, str] = {
            entrant.bot: name for name, entrant in self.entrants.items() if entrant.bot
        }
        return {**names, **{name.lower(): name for name in self.entrants}}.get(asked.lower())

    def enter(self, name: str) -> None:
        """Add a player as an entrant, unless they already are one.

        Raises a Refusal if the tournament is not open or is full, or if the player is barred or not
        invited.
        """
        if name in self.entrants:
            return
        self._check_open()
        if name in self.barred:
            detail = "Its organiser removed you from this tournament, so you cannot enter again"
            raise Refusal(Code.FORBIDDEN, detail, params={"reason": "removed"})
        if self.terms.invite is not None and name not in (self.organiser, *self.terms.invite):
            detail = "Only the players whom its organiser invited may enter this tournament"
            raise Refusal(Code.FORBIDDEN, detail, params={"reason": "not_invited"})
        count = len(self.entrants) + 1
        games = self.terms.rounds_for(count) * (count // 2) * self.terms.games
        if count > self.terms.rules.max_entrants or games > MAX_GAMES:
            limits = f"{self.terms.rules.max_entrants} entrants and {MAX_GAMES:,} games"
            detail = f"This tournament is full with {count - 1}; it may have {limits}"
            raise Refusal(Code.TOURNAMENT_FULL, detail, params={"entrants": count - 1})
        self.entrants[name] = TournamentEntrant(name=name)

    def withdraw(self, name: str, by: str) -> None:
        """Withdraw the entrant `name` at the request of `by`, who is that entrant or the organiser.

        Before the start the entrant is deleted, and is barred if someone else withdrew them. After
        the start they stay in the standings, marked as withdrawn. A player whom the organiser
        removes is owed a Notice.
        """
        entrant_name = self.find_entrant_name(name)
        if is_removal := by.lower() != (entrant_name or name).lower():
            self._check_organiser(by, "withdraw someone else")
        if not entrant_name or self.is_over:
            return
        entrant = self.entrants[entrant_name]
        if is_removal and not entrant.bot and not entrant.removed:
            self.untold_removals = [*self.untold_removals, entrant_name]
        if self.status == "open":
            del self.entrants[entrant_name]
            if is_removal:
                self.barred = [*self.barred, entrant_name]
        else:
            entrant.withdrawn = True
            if is_removal:
                entrant.removed = True

    def start(self, by: str) -> None:
        """Start the tournament at the request of `by`, and fix its number of rounds.

        Raises a Refusal unless `by` is the organiser, the tournament is open, and it has enough
        entrants.
        """
        self._check_organiser(by, "start it")
        self._check_open()
        if len(self.entrants) < 2 or not self.players:
            detail = "A tournament needs two entrants, one of them a registered player"
            raise Refusal(Code.TOO_FEW_ENTRANTS, detail, params={"entrants": len(self.entrants)})
        self.status, self.rounds = "playing", self.terms.rounds_for(len(self.entrants))
        for entrant in self.entrants.values():
            entrant.removed, entrant.attendance = False, "came" if entrant.bot else "awaited"

    def cancel(self, by: str, now: int) -> None:
        """Cancel the tournament if it is not over. Raises a Refusal unless `by` organises it."""
        self._check_organiser(by, "cancel it")
        if not self.is_over:
            self.status, self.ended_at = "cancelled", now

    def _check_organiser(self, name: str, action: str) -> None:
        """Raise a Refusal, which names the forbidden `action`, unless `name` is the organiser."""
        if name != self.organiser:
            detail = f"Only its organiser, {self.organiser}, may {action}"
            raise Refusal(Code.FORBIDDEN, detail, params={"reason": "not_organiser"})

    def _check_open(self) -> None:
        """Raise a Refusal unless the tournament is still open for entries."""
        if self.status != "open":
            detail = f"This tournament is {self.status}, and no longer open"
            raise Refusal(Code.ALREADY_STARTED, detail, params={"status": self.status})
