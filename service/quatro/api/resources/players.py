"""Serve registered players, their ratings and their finished games."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import cast

from marshmallow import validate

from quatro.api import responses
from quatro.api.auth import PlayerOrGuest
from quatro.api.blueprint import ApiBlueprint
from quatro.api.context import pace_costly_work, request, service
from quatro.api.exports import ExportQuery, csv_response
from quatro.api.fields import Flag, Text, WholeNumber, shown_name
from quatro.api.inputs import Input, Query, optional, required
from quatro.api.paging import Page, PageQuery, cursor_field, page_response
from quatro.api.resources.log_responses import replays_response
from quatro.api.responses import Lines, Response
from quatro.bots.levels import Level
from quatro.errors import Code
from quatro.ladder import history
from quatro.ladder.directory import player_view
from quatro.players.credentials import Caller
from quatro.players.registry import PLAYER_NAME, RegisteredPlayer
from quatro.rules.events import Reason
from quatro.store import records
from quatro.store.ladder import LEADERBOARD_SORT_KEY
from quatro.store.paging import ListPage, iter_pages
from quatro.views import schemas
from quatro.views.projection import to_timestamp
from quatro.views.schemas import Player, Registration
from quatro.views.text.layout import player_label
from quatro.views.text.players import (
    player_list_lines,
    player_text,
    record_list_lines,
    registration_text,
    versus_text,
)

blueprint = ApiBlueprint(
    "players",
    __name__,
    about="Registered players, their ratings and their past games.",
    path_parameters={
        "name": "The player's name, in any letter case.",
        "other": "The name of the other player.",
    },
)

_NAME_VALIDATOR = validate.Regexp(
    f"^{PLAYER_NAME.pattern}$(?!\\n)", error="Use only A-Z, a-z, 0-9, - and _."
)


def player_name() -> Text:
    """Return a field for a registered player's name."""
    return Text(2, 30, _NAME_VALIDATOR)


class RegisterRequest(Input):
    """A name of your own."""

    name = required(
        player_name(), "No one else may have it, in any letter case.", example="ada-bot"
    )
    code = optional(Text(0, 1024), "The code for registering, if this ladder asks for one.")
    display_name = optional(shown_name(), "The name to show for you, in any script.")


class LeaderboardQuery(PageQuery, ExportQuery):
    """The query for a page of the leaderboard, or for all of it as CSV."""

    cursor = cursor_field(LEADERBOARD_SORT_KEY)
    provisional = optional(
        Flag(), "Give `false` for the ranked players alone, or `true` for the rest."
    )


class PlayersQuery(PageQuery):
    """The query for a page of the players, in the order of their names."""

    cursor = cursor_field(PLAYER_NAME)
    online = optional(Flag(), "Give `true` for those who are there now.")


def player_response(name: str) -> Response[Player]:
    """Look up a player's standing by name, and return it as JSON or as text."""
    return responses.show(player_view(service.directory.get(name)), player_text)


def registration_view(registered: RegisteredPlayer) -> Registration:
    """Look up a player's standing, and return it with their token."""
    player = player_view(service.directory.get(registered.name))
    return {"player": player, "token": registered.token}


def registration_response(registered: RegisteredPlayer) -> Response[Registration]:
    """Return a player's standing with their new token, as JSON or as text."""
    return responses.show(registration_view(registered), registration_text)


@blueprint.post(
    "/v1/players",
    status=201,
    limit="register",
    errors=[Code.FORBIDDEN, Code.NAME_TAKEN],
    example={"name": "ada-bot"},
)
def register(body: RegisterRequest) -> Response[Registration]:
    """Register a player

    Guests play without this. It gives you a rating, a history, challenges and tournaments. Only
    whoever runs the ladder can replace a lost token.
    """
    service.players.check_may_register(body.code)
    attempt = request.attempt_by(Caller())
    return registration_response(service.players.register(body.name, attempt, body.display_name))


@blueprint.get("/v1/players", endpoint="list", limit="history", costly=True)
def list_players(query: PlayersQuery) -> Response[Page[Player]]:
    """List the players

    They come by name. Ask for `online=true` to find someone to challenge.
    """
    cursor = query.cursor and query.cursor.lower()
    page = service.directory.list_by_name(online=query.online, limit=query.limit, cursor=cursor)
    return page_response(page, player_view, player_list_lines)


@blueprint.get("/v1/players/<name>")
def get(name: str) -> Response[Player]:
    """Get a player's standing"""
    return player_response(name)


@blueprint.get("/v1/leaderboard", endpoint="leaderboard", costly=True)
def get_leaderboard(query: LeaderboardQuery) -> Response[Page[Player]]:
    """Get the leaderboard

    First come the ranked players and three of the service's bots, with the highest rating first.
    Provisional players follow in the same way, and then those who have not played. A player who
    moves while you page may show twice or not at all. Any other shows once.
    """
    fetch = partial(service.directory.list_by_rating, provisional=query.provisional)
    if query.format == "csv":
        return csv_response(Player, iter_pages(fetch), player_view)
    return page_response(
        fetch(limit=query.limit, cursor=query.cursor), player_view, player_list_lines
    )


class _HistoryQuery(Query):
    """The filters that the queries for a player's records and replays share."""

    opponent = optional(player_name(), "Only the games against this player.")
    rated = optional(Flag(), "Only the games that were rated, or only those that were not.")

    def search(self, who: PlayerOrGuest, name: str) -> history.HistoryFilter:
        """Return the search for the named player's finished games that these filters describe.

        It includes private games only if the caller is that player.
        """
        name = service.players.get(name).standing.name
        return history.HistoryFilter(
            name=name,
            include_private=who.caller.player == name,
            opponent=self.opponent,
            rated=self.rated,
        )


class RecordsQuery(_HistoryQuery, PageQuery, ExportQuery):
    """The query for a page of a player's finished games, or for all of them as CSV."""

    cursor = cursor_field(records.RECORD_SORT_KEY)


class ReplaysQuery(_HistoryQuery):
    """The query for a download of a player's replays."""

    limit = optional(
        WholeNumber(1, records.MAX_RECORDS), "The most replays to give. By default, all."
    )


@blueprint.get("/v1/players/<name>/games", limit="history", costly=True)
def games(who: PlayerOrGuest, query: RecordsQuery, name: str) -> Response[Page[schemas.Record]]:
    """List a player's finished games

    Newest first, as far back as their last 10,000. Private games show only to that player's own
    token. A filtered page may be short, and still have a `next_cursor`.
    """
    search = query.search(who, name)
    if query.format == "csv":
        return csv_response(schemas.Record, map(_record_views, _history_pages(who, search)), dict)
    page = history.list_games(
        service.records, service.games, search, limit=query.limit, cursor=query.cursor
    )
    return page_response(
        ListPage(items=_record_views(page.items), next_cursor=page.next_cursor),
        lambda record: record,
        lambda items: record_list_lines(items, service.clock.now()),
    )


@blueprint.get("/v1/players/<name>/replays", limit="download")
def replays(who: PlayerOrGuest, query: ReplaysQuery, name: str) -> Lines[schemas.Replay]:
    """Download a player's replays

    They come one to a line, newest first, for each of their Records whose game has not expired.
    `quatro replay` checks such a file.
    """
    pages = _history_pages(who, query.search(who, name))
    game_ids = ([past.record.game for past in page if past.has_replay] for page in pages)
    return replays_response(game_ids, limit=query.limit)


def _history_pages(
    who: PlayerOrGuest, search: history.HistoryFilter
) -> Iterator[list[history.PastGame]]:
    """Yield every page of finished games that the search finds.

    The caller's token is checked again for each page, so that revoking it ends the download.
    """
    for page in iter_pages(partial(history.list_games, service.records, service.games, search)):
        service.players.recheck_token(who.caller)
        yield page


@blueprint.get("/v1/players/<name>/versus/<other>", limit="history", costly=True)
def versus(who: PlayerOrGuest, name: str, other: str) -> Response[schemas.Versus]:
    """Get two players' results against each other

    They are the first one's, in games of two seats that were neither `custom` nor aborted. Private
    games count only for a token of one of the two.
    """
    accounts = [service.players.get(each) for each in (name, other)]
    name, other = (each.standing.name for each in accounts)
    wins, draws, losses = history.head_to_head(
        service.records, name, other, asker=who.caller.player, pause=pace_costly_work
    )
    tally: schemas.Versus = {
        "games": wins + draws + losses,
        "wins": wins,
        "draws": draws,
        "losses": losses,
    }
    labels = [player_label(each.standing.name, each.display_name) for each in accounts]
    return responses.show(tally, lambda view: versus_text(view, *labels))


def _record_views(games: Sequence[history.PastGame]) -> list[schemas.Record]:
    """Return the API's Records for these games, with the display names that players have now."""
    seats = [seat for past in games for seat in past.record.seats]
    # A seat under a name of its own keeps that name.
    shown = service.players.store.display_names(s.name for s in seats if s.name == s.player)
    return [_record_view(past, shown) for past in games]


def _record_view(past: history.PastGame, display_names: Mapping[str, str]) -> schemas.Record:
    """Return the API's Record for one of a player's finished games."""
    record = past.record
    return {
        "id": record.game,
        "finished_at": to_timestamp(record.finished_at),
        "seat": record.seat,
        "seats": [
            {
                "name": display_names.get(seat.name, seat.name)
                if seat.name == seat.player
                else seat.name,
                "player": seat.player,
                "bot": cast(Level | None, seat.bot),
            }
            for seat in record.seats
        ],
        "outcome": record.outcome,
        "reason": cast(Reason, record.reason),
        "custom": record.custom,
        "rated": record.rated,
        "rating_before": record.rating_before,
        "rating_after": record.rating_after,
        "tournament": record.tournament,
        "replay": past.has_replay,
    }
