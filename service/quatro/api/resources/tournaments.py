"""Serve the routes that create, enter, start and follow tournaments."""

import re
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from itertools import islice
from typing import get_args

from marshmallow import ValidationError

from quatro.api.auth import AuthenticatedPlayer, PlayerOrGuest
from quatro.api.blueprint import ApiBlueprint
from quatro.api.context import admit_costly_request, costly_step, request, service, wait_for
from quatro.api.exports import ExportQuery, csv_response
from quatro.api.fields import Flag, Text, WholeNumber, check_name, items, one_of, version
from quatro.api.inputs import Input, TimedQuery, optional, required
from quatro.api.paging import Page, PageQuery, cursor_field, page_response
from quatro.api.resources.log_responses import replays_response
from quatro.api.resources.seats import MAX_TURN_SECONDS
from quatro.api.resources.tournament_responses import (
    display_names_in,
    tournament_game_view,
    tournament_response,
    tournament_view,
)
from quatro.api.responses import Lines, Response
from quatro.bots.levels import LEVELS
from quatro.errors import Code, Refusal
from quatro.model.enums import TournamentStatus
from quatro.store import paging
from quatro.store.lobby import LOBBY_SORT_KEY
from quatro.systems import SYSTEMS
from quatro.tournaments.following import WatchedTournament, list_fixtures
from quatro.tournaments.rounds import TournamentRounds
from quatro.tournaments.tournament import TournamentOptions
from quatro.views.schemas import Replay, Standing, Tournament, TournamentGame
from quatro.views.text.tournaments import tournament_game_lines, tournament_list_lines

STATUSES: tuple[TournamentStatus, ...] = get_args(TournamentStatus)
MAX_CHEAP_ENTRANTS = 32  # Showing a tournament with more entrants than this is costly work.
_MAX_ENTRANTS = max(rules.max_entrants for rules in SYSTEMS.values())

blueprint = ApiBlueprint(
    "tournaments",
    __name__,
    about="Round robins and Swiss tournaments, which run themselves.",
    path_parameters={
        "id": "The id of the tournament.",
        "name": "The entrant's name, in any letter case.",
    },
)


class TournamentRequest(Input):
    """Only the name is required."""

    name = required(Text(1, 80, check_name), "What to call it.", example="Friday cup")
    system = optional(
        one_of(tuple(SYSTEMS)),
        "A `round_robin`, the default, takes up to 64 entrants, and a `swiss` up to 256.",
    )
    rounds = optional(
        WholeNumber(1, _MAX_ENTRANTS),
        "For a Swiss. By default, log2 of the entrants, rounded up, plus 1.",
    )
    games = optional(WholeNumber(1, 200), "The games of each pairing, 2 by default.", default=2)
    turn_seconds = optional(
        WholeNumber(1, MAX_TURN_SECONDS), "The seconds for each turn, 60 by default.", default=60
    )
    pause_seconds = optional(WholeNumber(0, 600), "A rest between rounds, 0 by default.", default=0)
    bots = optional(items(one_of(LEVELS), 0, len(LEVELS)), "The service's bots that enter.")
    # Any text gets past this, so that one refusal has the malformed names with the unknown ones.
    invite = optional(
        items(Text(0, 1024), 1, _MAX_ENTRANTS),
        "If given, the only players who may enter, besides you. Each gets a notice.",
    )
    public = optional(
        Flag(), "List it and its games. If not, its id is the invitation.", default=False
    )

    def check(self) -> None:
        """Refuse `rounds` for a system that does not take it, and a bot that is entered twice."""
        if self.rounds and self.options().rules.all_meet:
            raise ValidationError("Only a `swiss` takes this; in a round robin all meet.", "rounds")
        if self.bots and len(set(self.bots)) < len(self.bots):
            raise ValidationError("Each level can enter only once.", "bots")

    def options(self) -> TournamentOptions:
        """Return the tournament's options, with a default for each one that the body leaves out."""
        return TournamentOptions(
            system=self.system or "round_robin",
            rounds=self.rounds,
            games=self.games,
            turn_seconds=self.turn_seconds,
            pause_seconds=self.pause_seconds,
            bots=self.bots or [],
            invite=self.invite,
            public=self.public,
        )


class TournamentsQuery(PageQuery):
    """The query for a page of tournaments."""

    cursor = cursor_field(LOBBY_SORT_KEY)
    status = optional(one_of(STATUSES), "List only those with this status.")
    mine = optional(Flag(), "List those that you organise, are in or are invited to, private too.")


class TournamentQuery(TimedQuery, ExportQuery):
    """The query for one tournament, which may wait for it to change."""

    after = optional(version(), "The last version that you have seen, 0 by default.", default=0)
    wait = optional(one_of(("change",)), "Hold the answer until there is a later version.")


class GamesQuery(PageQuery, ExportQuery):
    """The query for a page of a tournament's games, or for all of them as CSV."""

    cursor = cursor_field(re.compile("[0-9]{1,9}"))
    round = optional(WholeNumber(1, _MAX_ENTRANTS), "List only this round's.")
    player = optional(Text(1, 40), "List only this entrant's.")


@blueprint.post(
    "/v1/tournaments",
    status=201,
    limit="create",
    costly=True,
    example={"name": "Friday cup", "bots": ["casual", "careful"]},
)
def create(who: AuthenticatedPlayer, body: TournamentRequest) -> Response[Tournament]:
    """Create a tournament

    You organise it, and play only if you enter. Hand out its id, and start it once everyone has
    entered. Its games have two seats and one round, and are not rated.
    """
    tournament = service.registration.create(
        name=body.name,
        terms=body.options(),
        organiser=who.name,
        client=request.client,
        attempt=request.attempt_by(who.caller),
    )
    response = tournament_response(tournament)
    response.location = f"{request.script_root}/v1/tournaments/{tournament.id}"
    return response


@blueprint.get("/v1/tournaments", endpoint="list", limit="history", costly=True)
def list_tournaments(who: PlayerOrGuest, query: TournamentsQuery) -> Response[Page[Tournament]]:
    """List tournaments

    The public ones, newest first, with empty `standings`.
    """
    if query.mine and not who.caller.player:
        detail = "`mine` needs a registered player's token"
        raise Refusal(Code.UNAUTHORIZED, detail, params={"reason": "no_player"})
    page = service.registration.list_tournaments(
        player=who.caller.player if query.mine else None,
        status=query.status,
        limit=query.limit,
        cursor=query.cursor,
    )

    def as_lines(listed: list[Tournament]) -> list[str]:
        """Lay the page out as text, with the display names of the organisers and the winners."""
        names = (name for each in listed for name in (each["organiser"], *(each["winners"] or ())))
        return tournament_list_lines(listed, service.players.store.display_names(names))

    return page_response(page, tournament_view, as_lines)


@blueprint.get("/v1/tournaments/<id>", limit="wait")
def get(query: TournamentQuery, id: str) -> Response[Tournament]:
    """Get a tournament

    It has the standings so far. As text, it has a cross-table too. As CSV, it has only the
    standings.
    """
    tournaments = service.tournaments
    tournament = tournaments.get(id)
    if query.after > tournament.version:
        message = f"The tournament is only at version {tournament.version}."
        raise Refusal.for_out_of_range("after", message, minimum=0, maximum=tournament.version)
    waits = bool(query.wait and query.timeout) and tournament.version == query.after
    if waits:
        with wait_for(WatchedTournament(tournaments, tournament)) as wait:
            tournament = wait.until(lambda latest: latest.version > query.after, query.timeout)
    is_costly = (
        tournament.headcount > MAX_CHEAP_ENTRANTS or request.wants_text or query.format == "csv"
    )
    # Requests that waited all wake at once, so they queue for their turn but are never refused.
    if is_costly and not waits:
        admit_costly_request()
    with costly_step() if is_costly else nullcontext():
        if query.format == "csv":
            view = tournament_view(tournament, display_names_in(tournament))
            return csv_response(Standing, iter([view["standings"]]), dict)
        return tournament_response(tournament)


@blueprint.post(
    "/v1/tournaments/<id>/entries",
    limit="join",
    costly=True,
    errors=[Code.FORBIDDEN, Code.ALREADY_STARTED, Code.TOURNAMENT_FULL],
)
def enter(who: AuthenticatedPlayer, id: str) -> Response[Tournament]:
    """Enter a tournament

    You may until it starts, and to do so again is no error. Each of your games then begins by
    itself, with its clock running, and you get a `game_started` notice.
    """
    return tournament_response(
        service.registration.enter(id, who.name, request.attempt_by(who.caller))
    )


@blueprint.delete(
    "/v1/tournaments/<id>/entries/<name>",
    limit="join",
    costly=True,
    purpose="exempt",
    errors=[Code.FORBIDDEN],
)
def withdraw(who: AuthenticatedPlayer, id: str, name: str) -> Response[Tournament]:
    """Withdraw an entrant

    That player may, and so may the organiser. After the start, a game in progress plays out and
    counts, unless both have withdrawn, and the games that they had left are walkovers. Someone whom
    the organiser removes cannot enter again, ranks last and cannot win.
    """
    return tournament_response(service.registration.withdraw(id, name, by=who.name))


@blueprint.post(
    "/v1/tournaments/<id>/start",
    limit="join",
    costly=True,
    errors=[Code.FORBIDDEN, Code.ALREADY_STARTED, Code.TOO_FEW_ENTRANTS],
)
def start(who: AuthenticatedPlayer, id: str) -> Response[Tournament]:
    """Start a tournament

    Only its organiser may. It needs two entrants, one of them a registered player. Each of its
    games counts against the address that created it.
    """
    attempt = request.attempt_by(who.caller)
    return tournament_response(
        service.tournaments.change(id, lambda tournament: tournament.start(who.name), attempt)
    )


@blueprint.post(
    "/v1/tournaments/<id>/cancel",
    limit="join",
    costly=True,
    purpose="exempt",
    errors=[Code.FORBIDDEN],
)
def cancel(who: AuthenticatedPlayer, id: str) -> Response[Tournament]:
    """Cancel a tournament

    Only its organiser may. Games in progress play out, and do not count in it. If it is over
    already, nothing changes.
    """
    attempt = request.attempt_by(who.caller)
    now = service.clock.now()
    return tournament_response(
        service.tournaments.change(id, lambda tournament: tournament.cancel(who.name, now), attempt)
    )


@blueprint.get("/v1/tournaments/<id>/games", limit="history", costly=True)
def games(query: GamesQuery, id: str) -> Response[Page[TournamentGame]]:
    """List a tournament's games

    They come in the order in which they were made, with byes and walkovers among them.
    """
    rounds = _load_rounds(id)
    find_fixtures = partial(list_fixtures, rounds, round=query.round, name=query.player)
    if query.format == "csv":
        return csv_response(
            TournamentGame,
            paging.in_batches(find_fixtures()),
            partial(tournament_game_view, rounds),
        )
    remaining = find_fixtures(after=int(query.cursor or 0))
    shown = list(islice(remaining, query.limit))
    cursor = str(shown[-1].serial) if next(remaining, None) else None
    page = paging.ListPage(items=shown, next_cursor=cursor)
    return page_response(
        page,
        partial(tournament_game_view, rounds),
        lambda listed: tournament_game_lines(listed, display_names_in(rounds.tournament)),
    )


@blueprint.get("/v1/tournaments/<id>/replays", limit="download")
def replays(id: str) -> Lines[Replay]:
    """Download a tournament's replays

    They come one to a line, in the order made, for each of its finished games that has not expired.
    """
    service.tournaments.get(id)  # Any 404 must come before the download begins.

    def pages() -> Iterator[list[str]]:
        """Yield the ids of the tournament's games that are still stored, a page at a time."""
        rounds = _load_rounds(id)
        played = filter(None, (each.game_id(rounds) for each in list_fixtures(rounds)))
        for game_ids in paging.in_batches(played):
            kept = service.games.store.exists_many(game_ids)
            yield [game_id for game_id, is_kept in zip(game_ids, kept, strict=True) if is_kept]

    return replays_response(pages())


def _load_rounds(tournament_id: str) -> TournamentRounds:
    """Load a tournament with all its pairings, as its Rounds."""
    tournaments = service.tournaments
    return TournamentRounds(
        tournaments.get(tournament_id), tournaments.read_pairings(tournament_id)
    )
