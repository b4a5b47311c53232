"""What players ask of tournaments: to create, enter, leave and list them."""

import secrets
from collections.abc import Callable
from dataclasses import replace

from quatro.errors import Code, ProblemParams, Refusal
from quatro.games.challenges import RETRY_SECONDS, count_invitations
from quatro.games.lists import SEATING_MILLISECONDS
from quatro.model import Seat
from quatro.model.enums import TournamentStatus
from quatro.players.attempts import Attempt
from quatro.players.registry import NAME, Registry
from quatro.store import keys, lobby
from quatro.store.connection import Connection
from quatro.store.game_sets import Cap, GameSet
from quatro.store.paging import STEP, Page, take_page
from quatro.store.plans import Plan
from quatro.tournaments.repository import TournamentRepository, list_name
from quatro.tournaments.tournament import Entrant, Terms, Tournament

MOST_UNFINISHED = 10  # of one organiser


class Registration:
    def __init__(
        self, connection: Connection, tournaments: TournamentRepository, players: Registry
    ) -> None:
        self._connection = connection
        self._tournaments = tournaments
        self._players = players

    def create(
        self,
        *,
        name: str,
        terms: Terms,
        organiser: str,
        client: str,
        attempt: Attempt,
    ) -> Tournament:
        # A retry must look in the same bucket as its first copy.
        tournament_id = keys.game_id(bucket=keys.bucket_for(attempt.name) if attempt.name else None)
        if first := self._tournaments.made_by(tournament_id[:2], attempt):
            return self._tournaments.get(first)
        bots = [Entrant(name=Seat.for_bot(level).name, bot=level) for level in terms.bots]
        tournament = Tournament(
            id=tournament_id,
            name=name,
            organiser=organiser,
            terms=self._with_registered_names(terms),
            secret=secrets.token_hex(32),
            client=client,
            created_at=self._tournaments.clock.now(),
            entrants={bot.name: bot for bot in bots},
        )
        count_invitations(
            self._players, tournament.invitees, client, to=tournament_id, now=tournament.created_at
        )
        organised = self._reserve(tournament)
        self._note([organiser, *tournament.invitees], tournament)
        if self._tournaments.create(tournament, attempt):
            return tournament
        organised.forget([tournament_id], created_by=tournament.created_at)
        return self._tournaments.get(
            self._tournaments.made_by(tournament_id[:2], attempt) or tournament_id
        )

    def enter(self, tournament_id: str, name: str, attempt: Attempt) -> Tournament:
        def add(tournament: Tournament) -> None:
            if name not in tournament.entrants:
                tournament.enter(name)
                self._note([name], tournament)

        return self._tournaments.change(tournament_id, add, attempt)

    def withdraw(self, tournament_id: str, name: str, by: str) -> Tournament:
        tournament = self._tournaments.change(tournament_id, lambda each: each.withdraw(name, by))
        concerned = [each.lower() for each in (tournament.organiser, *tournament.entrants)]
        if name.lower() not in concerned and NAME.fullmatch(name):
            self._set_of(name).forget([tournament_id], created_by=tournament.created_at)
        return tournament

    def see_off(self, name: str, between: Callable[[], object]) -> None:
        """This player's account is closed. No one else could start what they have left open."""

        def leave(tournament: Tournament) -> None:
            if name in tournament.entrants:
                tournament.withdraw(name, by=name)
            if tournament.organiser == name and tournament.status == "open":
                tournament.cancel(name, self._tournaments.clock.now())

        listed = self._set_of(name)
        for tournament_id in map(lobby.game_at, listed.newest_first(None, STEP)):
            (found,) = self._tournaments.find([tournament_id])
            if isinstance(found, Tournament) and not found.is_over:
                self._tournaments.change(tournament_id, leave)
            listed.forget([tournament_id], created_by=self._tournaments.clock.now())
            between()

    def page(
        self, *, of: str | None, status: TournamentStatus | None, limit: int, cursor: str | None
    ) -> Page[Tournament]:
        """The public ones, or else those that one player organises, is in or is invited to."""

        def load(places: list[str]) -> list[Tournament | None]:
            ids = [*map(lobby.game_at, places)]
            found = self._tournaments.find(ids)
            if of:
                gone = [each for each, tournament in zip(ids, found, strict=True) if not tournament]
                self._set_of(of).forget(gone, created_by=self._surely_created_by())
            return [
                t if isinstance(t, Tournament) and status in (None, t.status) else None
                for t in found
            ]

        if of:
            return take_page(self._set_of(of).newest_first(cursor, limit + 1), load, limit)
        return take_page(
            lobby.newest_first(self._connection, list_name(status), cursor, limit), load, limit
        )

    def _with_registered_names(self, terms: Terms) -> Terms:
        if terms.invite is None:
            return terms
        return replace(terms, invite=list(dict.fromkeys(self._players.invitees(terms.invite))))

    def _reserve(self, tournament: Tournament) -> GameSet:
        """One of its organiser's ten. Those that are over make room only when it is needed."""
        organised = self._players.store.set_of("organised", tournament.organiser)
        cap = Cap(organised, MOST_UNFINISHED)
        while self._players.store.add_to_all([cap], tournament.id, tournament.created_at):
            places = list(organised.newest_first(None, STEP))
            ids, recent = [*map(lobby.game_at, places)], lobby.place(self._surely_created_by(), "")
            over = [
                each
                for each, place, found in zip(ids, places, self._tournaments.find(ids), strict=True)
                if (found.is_over if isinstance(found, Tournament) else place < recent)
            ]
            if not over:
                detail = f"You have {MOST_UNFINISHED} unfinished tournaments; cancel one first"
                params = ProblemParams(limit="tournaments", requests=MOST_UNFINISHED)
                raise Refusal(Code.RATE_LIMITED, detail, params=params, retry_after=RETRY_SECONDS)
            organised.forget(over, created_by=tournament.created_at + SEATING_MILLISECONDS)
        return organised

    def _note(self, names: list[str], tournament: Tournament) -> None:
        """Before the change itself, so that no crash can hide a tournament from its player."""
        plan = Plan()
        for name in names:
            self._set_of(name).add_in(plan, tournament.id, tournament.created_at)
        plan.carry_out(self._connection)

    def _set_of(self, name: str) -> GameSet:
        return self._players.store.set_of("tournaments", name)

    def _surely_created_by(self) -> int:
        return self._tournaments.clock.now() - SEATING_MILLISECONDS
