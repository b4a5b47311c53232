"""This module carries out players' requests to create, enter, leave and list tournaments."""

import secrets
from collections.abc import Callable
from dataclasses import replace

from quatro.errors import Code, ProblemParams, Refusal
from quatro.games.challenges import RETRY_AFTER_SECONDS, count_invitations
from quatro.games.lists import MAX_CREATION_LAG_MS
from quatro.model import Seat
from quatro.model.enums import TournamentStatus
from quatro.players.attempts import Attempt
from quatro.players.registry import PLAYER_NAME, PlayerRegistry
from quatro.store import keys, lobby
from quatro.store.connection import Connection
from quatro.store.game_sets import Cap, GameSet
from quatro.store.paging import BATCH_SIZE, ListPage, take_page
from quatro.store.write_batch import WriteBatch
from quatro.tournaments.repository import TournamentRepository, lobby_list_name
from quatro.tournaments.tournament import Tournament, TournamentEntrant, TournamentOptions

MAX_UNFINISHED = 10  # One organiser may have this many unfinished tournaments.


class TournamentRegistration:
    """Creates tournaments, enters and withdraws players, and keeps each player's list of them."""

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
        """Create an open tournament and return it. A retry returns the one that it first created.

        Raises a Refusal if an invitee is unknown, or a cap on invitations or tournaments is
        reached.
        """
        # A retry must look in the same bucket as its first copy.
        tournament_id = keys.make_game_id(
            bucket=keys.bucket_for(attempt.receipt_name) if attempt.receipt_name else None
        )
        if first_id := self._tournaments.id_from_receipt(tournament_id[:2], attempt):
            return self._tournaments.get(first_id)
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
            self._players,
            tournament.invitees,
            client,
            tournament_id=tournament_id,
            now=tournament.created_at,
        )
        organised = self._reserve_organiser_slot(tournament)
        self._add_to_players_lists([organiser, *tournament.invitees], tournament)
        if self._tournaments.create(tournament, attempt):
            return tournament
        organised.remove([tournament_id], created_until=tournament.created_at)
        return self._tournaments.get(
            self._tournaments.id_from_receipt(tournament_id[:2], attempt) or tournament_id
        )

    def enter(self, tournament_id: str, name: str, attempt: Attempt) -> Tournament:
        """Enter a player in a tournament unless they are in it, and return the tournament."""

        def add(tournament: Tournament) -> None:
            if name not in tournament.entrants:
                tournament.enter(name)
                self._add_to_players_lists([name], tournament)

        return self._tournaments.change(tournament_id, add, attempt)

    def withdraw(self, tournament_id: str, name: str, by: str) -> Tournament:
        """Withdraw the entrant `name` at the request of the player `by`, and return the tournament.

        The tournament also leaves that player's list, unless they organise it or remain in its
        standings.
        """
        tournament = self._tournaments.change(tournament_id, lambda each: each.withdraw(name, by))
        concerned = [each.lower() for each in (tournament.organiser, *tournament.entrants)]
        if name.lower() not in concerned and PLAYER_NAME.fullmatch(name):
            self._tournaments_of(name).remove([tournament_id], created_until=tournament.created_at)
        return tournament

    def withdraw_from_all(self, name: str, between_steps: Callable[[], object]) -> None:
        """Withdraw a player whose account is closed from every unfinished tournament.

        Open tournaments that they organise are cancelled, since no one else could start those.
        `between_steps` is called after each tournament.
        """

        def leave(tournament: Tournament) -> None:
            if name in tournament.entrants:
                tournament.withdraw(name, by=name)
            if tournament.organiser == name and tournament.status == "open":
                tournament.cancel(name, self._tournaments.clock.now())

        own_tournaments = self._tournaments_of(name)
        for tournament_id in map(
            lobby.id_from_sort_key, own_tournaments.newest_first(None, BATCH_SIZE)
        ):
            (found,) = self._tournaments.get_many([tournament_id])
            if isinstance(found, Tournament) and not found.is_over:
                self._tournaments.change(tournament_id, leave)
            own_tournaments.remove([tournament_id], created_until=self._tournaments.clock.now())
            between_steps()

    def list_tournaments(
        self, *, player: str | None, status: TournamentStatus | None, limit: int, cursor: str | None
    ) -> ListPage[Tournament]:
        """Return a page of tournaments, newest first, filtered by `status` unless that is None.

        With `player`, they are those that the player organises, is in or is invited to. Without,
        they are the public ones.
        """

        def load(sort_keys: list[str]) -> list[Tournament | None]:
            ids = [*map(lobby.id_from_sort_key, sort_keys)]
            found = self._tournaments.get_many(ids)
            if player:
                gone = [each for each, tournament in zip(ids, found, strict=True) if not tournament]
                self._tournaments_of(player).remove(gone, created_until=self._creation_cutoff())
            return [
                tournament
                if isinstance(tournament, Tournament) and status in (None, tournament.status)
                else None
                for tournament in found
            ]

        if player:
            return take_page(
                self._tournaments_of(player).newest_first(cursor, limit + 1), load, limit
            )
        return take_page(
            lobby.newest_first(self._connection, lobby_list_name(status), cursor, limit),
            load,
            limit,
        )

    def _with_registered_names(self, terms: TournamentOptions) -> TournamentOptions:
        """Return the options with each invitee named once, in their registered letter case."""
        if terms.invite is None:
            return terms
        return replace(
            terms, invite=list(dict.fromkeys(self._players.resolve_invitees(terms.invite)))
        )

    def _reserve_organiser_slot(self, tournament: Tournament) -> GameSet:
        """Add a new tournament to its organiser's capped set, and return that set.

        Tournaments that are over are removed from the set only when it is full. Raises a Refusal if
        none is over.
        """
        organised = self._players.store.game_set("organised", tournament.organiser)
        cap = Cap(organised, MAX_UNFINISHED)
        while self._players.store.add_within_caps([cap], tournament.id, tournament.created_at):
            sort_keys = list(organised.newest_first(None, BATCH_SIZE))
            ids = [*map(lobby.id_from_sort_key, sort_keys)]
            cutoff = lobby.sort_key(self._creation_cutoff(), "")
            tournaments = self._tournaments.get_many(ids)
            over = [
                tournament_id
                for tournament_id, sort_key, found in zip(ids, sort_keys, tournaments, strict=True)
                if (found.is_over if isinstance(found, Tournament) else sort_key < cutoff)
            ]
            if not over:
                detail = f"You have {MAX_UNFINISHED} unfinished tournaments; cancel one first"
                params = ProblemParams(limit="tournaments", requests=MAX_UNFINISHED)
                raise Refusal(
                    Code.RATE_LIMITED, detail, params=params, retry_after=RETRY_AFTER_SECONDS
                )
            organised.remove(over, created_until=tournament.created_at + MAX_CREATION_LAG_MS)
        return organised

    def _add_to_players_lists(self, names: list[str], tournament: Tournament) -> None:
        """Add the tournament to each of these players' own lists.

        Call this before the change itself, so that no crash can hide a tournament from its player.
        """
        batch = WriteBatch()
        for name in names:
            self._tournaments_of(name).add_in_batch(batch, tournament.id, tournament.created_at)
        batch.execute(self._connection)

    def _tournaments_of(self, name: str) -> GameSet:
        """Return the set of tournaments that a player organises, is in or is invited to."""
        return self._players.store.game_set("tournaments", name)

    def _creation_cutoff(self) -> int:
        """Return the time before which a listed tournament must have been created, if it ever was.

        A tournament is listed just before it is created, so a newer one that is missing may still
        appear.
        """
        return self._tournaments.clock.now() - MAX_CREATION_LAG_MS
