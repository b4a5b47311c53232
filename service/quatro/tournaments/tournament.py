"""A tournament apart from its pairings, and what its organiser and its entrants do to it. Pure."""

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
MOST_GAMES = 20_000


@dataclass(frozen=True, kw_only=True)
class TournamentOptions:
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
        return SYSTEMS[self.system]

    def rounds_for(self, entrants: int) -> int:
        return self.rules.count_rounds(entrants, self.rounds)


@dataclass(kw_only=True)
class TournamentEntrant:
    name: str
    bot: Level | None = None
    withdrawn: bool = False
    no_shows: int = 0  # since their last move
    tally: TournamentTally = field(default_factory=TournamentTally)
    # Release 1.1 recorded neither of these, so None is "not known".
    removed: bool | None = None  # by the organiser, after the start
    attendance: Literal["awaited", "absent", "came"] | None = None  # awaited until a game is missed

    @property
    def rank_key(self) -> tuple[bool, float, float, int]:
        """The least is the best."""
        return bool(self.removed), -self.tally.points, -self.tally.tiebreak, self.tally.behind

    @property
    def may_have_been_removed(self) -> bool:
        return self.withdrawn and self.removed is not False


@dataclass(kw_only=True, repr=False)
class Tournament:
    id: str
    name: str
    organiser: str
    terms: TournamentOptions
    secret: str  # the draw and the games' ids follow from it
    client: str  # whose allowances, and whose share of the bots' time, its games use
    created_at: int
    version: int = 1
    status: TournamentStatus = "open"
    rounds: int | None = None
    paired: int = 0  # rounds
    games_made: int = 0  # with byes and walkovers
    rests_until: int | None = None
    stalled: Stall | None = None
    ended_at: int | None = None
    told: bool = False  # of its end
    winners: Sequence[str] | None = None  # once it has finished
    decided_by: Decider | None = None
    barred: Sequence[str] = ()  # whom the organiser removed before the start
    headcount: int = 0  # of entrants, for a list that does not read them
    entrants: dict[str, TournamentEntrant] = field(default_factory=dict)

    @property
    def round(self) -> int | None:
        return None if not self.rounds else max(1, self.paired)

    @property
    def is_over(self) -> bool:
        return self.status in ("finished", "cancelled")

    @property
    def players(self) -> list[str]:
        return [name for name, entrant in self.entrants.items() if not entrant.bot]

    @property
    def absent(self) -> set[str]:
        return {name for name, entrant in self.entrants.items() if entrant.attendance == "absent"}

    @property
    def invitees(self) -> list[str]:
        return [name for name in self.terms.invite or () if name != self.organiser]

    @property
    def lapses_at(self) -> int:
        return self.created_at + OPEN_DAYS * DAY_MS

    @property
    def expires_at(self) -> int | None:
        if self.status == "open" or (self.rounds is None and self.ended_at == self.lapses_at):
            return self.lapses_at
        return None if self.ended_at is None else self.ended_at + KEPT_DAYS * DAY_MS

    def by_lot(self) -> list[TournamentEntrant]:
        return sorted(self.entrants.values(), key=lambda entrant: self.derive(entrant.name))

    def entrants_by_rank(self) -> list[TournamentEntrant]:
        return sorted(self.entrants.values(), key=lambda each: (each.rank_key, each.name.lower()))

    def name_winners(self, pairings: Sequence[Pairing]) -> None:
        """If no game was played, it takes having come, and having missed no turn."""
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
        if second is None or first.points != second.points:
            return "points"
        if first.tiebreak != second.tiebreak:
            return self.terms.rules.tiebreak.name
        return "head_to_head" if first.behind != second.behind else None

    def derive(self, label: str) -> bytes:
        return hashlib.sha256(f"{label}:{self.secret}".encode()).digest()

    def name_of(self, asked: str) -> str | None:
        """In any letter case. A bot's level will do, unless a player has that name."""
        names: dict[str, str] = {
            entrant.bot: name for name, entrant in self.entrants.items() if entrant.bot
        }
        return {**names, **{name.lower(): name for name in self.entrants}}.get(asked.lower())

    def enter(self, name: str) -> None:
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
        if count > self.terms.rules.max_entrants or games > MOST_GAMES:
            most = f"{self.terms.rules.max_entrants} entrants and {MOST_GAMES:,} games"
            detail = f"This tournament is full with {count - 1}; it may have {most}"
            raise Refusal(Code.TOURNAMENT_FULL, detail, params={"entrants": count - 1})
        self.entrants[name] = TournamentEntrant(name=name)

    def withdraw(self, name: str, by: str) -> None:
        known = self.name_of(name)
        if is_removal := by.lower() != (known or name).lower():
            self._check_organiser(by, "withdraw someone else")
        if known and self.status == "open":
            del self.entrants[known]
            if is_removal:
                self.barred = [*self.barred, known]
        elif known and self.status == "playing":
            self.entrants[known].withdrawn = True
            if is_removal:
                self.entrants[known].removed = True

    def start(self, by: str) -> None:
        self._check_organiser(by, "start it")
        self._check_open()
        if len(self.entrants) < 2 or not self.players:
            detail = "A tournament needs two entrants, one of them a registered player"
            raise Refusal(Code.TOO_FEW_ENTRANTS, detail, params={"entrants": len(self.entrants)})
        self.status, self.rounds = "playing", self.terms.rounds_for(len(self.entrants))
        for entrant in self.entrants.values():
            entrant.removed, entrant.attendance = False, "came" if entrant.bot else "awaited"

    def cancel(self, by: str, now: int) -> None:
        self._check_organiser(by, "cancel it")
        if not self.is_over:
            self.status, self.ended_at = "cancelled", now

    def _check_organiser(self, name: str, deed: str) -> None:
        if name != self.organiser:
            detail = f"Only its organiser, {self.organiser}, may {deed}"
            raise Refusal(Code.FORBIDDEN, detail, params={"reason": "not_organiser"})

    def _check_open(self) -> None:
        if self.status != "open":
            detail = f"This tournament is {self.status}, and no longer open"
            raise Refusal(Code.ALREADY_STARTED, detail, params={"status": self.status})
