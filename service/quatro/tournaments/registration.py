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
from quatro.players.registry import PLAYER_NAME, PlayerRegistry
from quatro.store import keys, lobby
from quatro.store.connection import Connection
from quatro.store.game_sets import Cap, GameSet
from quatro.store.paging import BATCH_SIZE, ListPage, take_page
from quatro.store.write_batch import WriteBatch
from quatro.tournaments.repository import TournamentRepository, list_name
from quatro.tournaments.tournament import Tournament, TournamentEntrant, TournamentOptions

MOST_UNFINISHED = 10  # of one organiser


class TournamentRegistration:
    def __init__(
        self, connection: Connection, tournaments: TournamentRepository, players: PlayerRegistry
    ) -> None:
        self._connection = connection
        self._tournaments = tournaments
        self._players = players

    def create(
        self,
        *,
        name: str,
        terms: TournamentOptions,
        organiser: str,
        client: str,
        attempt: Attempt,
    ) -> Tournament:
        # A retry must look in the same bucket as its first copy.
        tournament_id = keys.make_game_id(
            bucket=keys.bucket_for(attempt.receipt_name) if attempt.receipt_name else None
        )
        if first := self._tournaments.made_by(tournament_id[:2], attempt):
            return self._tournaments.get(first)
        bots = [TournamentEntrant(name=Seat.for_bot(level).name, bot=level) for level in terms.bots]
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
        organised.remove([tournament_id], created_until=tournament.created_at)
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
        if name.lower() not in concerned and PLAYER_NAME.fullmatch(name):
            self._set_of(name).remove([tournament_id], created_until=tournament.created_at)
        return tournament

    def withdraw_from_all(self, name: str, between: Callable[[], object]) -> None:
        """This player's account is closed. No one else could start what they have left open."""

        def leave(tournament: Tournament) -> None:
            if name in tournament.entrants:
                tournament.withdraw(name, by=name)
            if tournament.organiser == name and tournament.status == "open":
                tournament.cancel(name, self._tournaments.clock.now())

        listed = self._set_of(name)
        for tournament_id in map(lobby.id_from_sort_key, listed.newest_first(None, BATCH_SIZE)):
            (found,) = self._tournaments.get_many([tournament_id])
            if isinstance(found, Tournament) and not found.is_over:
                self._tournaments.change(tournament_id, leave)
            listed.remove([tournament_id], created_until=self._tournaments.clock.now())
            between()

    def list_tournaments(
        self, *, player: str | None, status: TournamentStatus | None, limit: int, cursor: str | None
    ) -> ListPage[Tournament]:
        """The public ones, or else those that one player organises, is in or is invited to."""

        def load(places: list[str]) -> list[Tournament | None]:
            ids = [*map(lobby.id_from_sort_key, places)]
            found = self._tournaments.get_many(ids)
            if player:
                gone = [each for each, tournament in zip(ids, found, strict=True) if not tournament]
                self._set_of(player).remove(gone, created_until=self._surely_created_by())
            return [
                t if isinstance(t, Tournament) and status in (None, t.status) else None
                for t in found
            ]

        if player:
            return take_page(self._set_of(player).newest_first(cursor, limit + 1), load, limit)
        return take_page(
            lobby.newest_first(self._connection, list_name(status), cursor, limit), load, limit
        )

    def _with_registered_names(self, terms: TournamentOptions) -> TournamentOptions:
        if terms.invite is None:
            return terms
        return replace(terms, invite=list(dict.fromkeys(self._players.invitees(terms.invite))))

    def _reserve(self, tournament: Tournament) -> GameSet:
        """One of its organiser's ten. Those that are over make room only when it is needed."""
        organised = self._players.store.game_set("organised", tournament.organiser)
        cap = Cap(organised, MOST_UNFINISHED)
        while self._players.store.add_within_caps([cap], tournament.id, tournament.created_at):
            places = list(organised.newest_first(None, BATCH_SIZE))
            ids, recent = (
                [*map(lobby.id_from_sort_key, places)],
                lobby.sort_key(self._surely_created_by(), ""),
            )
            over = [
                each
                for each, place, found in zip(
                    ids, places, self._tournaments.get_many(ids), strict=True
                )
                if (found.is_over if isinstance(found, Tournament) else place < recent)
            ]
            if not over:
                detail = f"You have {MOST_UNFINISHED} unfinished tournaments; cancel one first"
                params = ProblemParams(limit="tournaments", requests=MOST_UNFINISHED)
                raise Refusal(Code.RATE_LIMITED, detail, params=params, retry_after=RETRY_SECONDS)
            organised.remove(over, created_until=tournament.created_at + SEATING_MILLISECONDS)
        return organised

    def _note(self, names: list[str], tournament: Tournament) -> None:
        """Before the change itself, so that no crash can hide a tournament from its player."""
        plan = WriteBatch()
        for name in names:
            self._set_of(name).add_in_batch(plan, tournament.id, tournament.created_at)
        plan.execute(self._connection)

    def _set_of(self, name: str) -> GameSet:
        return self._players.store.game_set("tournaments", name)

    def _surely_created_by(self) -> int:
        return self._tournaments.clock.now() - SEATING_MILLISECONDS
