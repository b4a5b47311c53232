"""Serve the routes that read games: the lobby, one game, and its replay."""

from functools import partial
from typing import get_args

from marshmallow import ValidationError

from quatro.api.auth import Viewer
from quatro.api.blueprint import GAME_IN_PATH, ApiBlueprint
from quatro.api.context import count_against_limit, request, service
from quatro.api.fields import Flag, one_of, past_version
from quatro.api.inputs import TimedQuery, optional
from quatro.api.paging import Page, PageQuery, cursor_field
from quatro.api.resources.game_responses import (
    cacheable_if_finished,
    game_response,
    games_response,
    watch_game,
)
from quatro.api.resources.log_responses import log_response
from quatro.api.resources.past import past_game_response
from quatro.api.responses import Response
from quatro.errors import Code
from quatro.games import lists
from quatro.games.waiting import SeenGame
from quatro.model import Status
from quatro.players.credentials import Caller
from quatro.store.lobby import LOBBY_SORT_KEY
from quatro.views import replay, schemas
from quatro.views.text.game import starting_commands
from quatro.views.text.story import replay_text

STATUSES: tuple[Status, ...] = get_args(Status)

blueprint = ApiBlueprint(
    "games", __name__, about="Create, join, follow and leave games.", path_parameters=GAME_IN_PATH
)


class TurnQuery(TimedQuery):
    """The query of a route that can hold its response until the caller's turn."""

    wait = optional(
        one_of(("turn",)),
        "Hold the answer until it is your move, you are out, or the game is over.",
    )

    @property
    def waits(self) -> bool:
        """Return True if the client asks to wait, with a timeout above zero."""
        return bool(self.wait and self.timeout)


class GameQuery(TurnQuery):
    """The query for one game, which may wait for a turn or ask for an earlier version."""

    version = optional(
        past_version(), "Get the game as it was at this version. By default, the newest."
    )

    def check(self) -> None:
        """Refuse a query that asks both to wait and for a given version."""
        if self.version and self.wait:
            raise ValidationError("The past does not change, so leave out `wait`.", "version")


class LobbyQuery(PageQuery):
    """The query for a page of the public games."""

    cursor = cursor_field(LOBBY_SORT_KEY)
    status = optional(one_of(STATUSES), "List only the games with this status.")
    attended = optional(
        Flag(), "Give `true` to leave out a waiting game whose players have been away for a minute."
    )


@blueprint.get("/v1/games", endpoint="list", costly=True)
def list_games(query: LobbyQuery) -> Response[Page[schemas.Game]]:
    """List public games

    Newest first, as a spectator sees them. Ask for `status=waiting` to find one to join.
    """
    page = lists.list_public(
        service.connection,
        service.games,
        service.players,
        status=query.status,
        attended=query.attended,
        limit=query.limit,
        cursor=query.cursor,
    )
    return games_response(page, Caller(), starting_commands(request.service_url))


@blueprint.get("/v1/games/<id>", errors=[Code.RATE_LIMITED], cached=True)
def get(who: Viewer, query: GameQuery, id: str) -> Response[schemas.Game]:
    """Get a game

    You see it from your token's seat. With no token, you see it as a spectator does. With
    `version`, you see it as you would have then.
    """
    caller = who.caller
    if query.version and query.version != who.seen.version:
        return past_game_response(caller, who.seen, query.version)
    if not query.waits or who.seen.ends_a_wait_for_turn():
        return cacheable_if_finished(caller, who.seen, partial(game_response, caller, who.seen))
    count_against_limit("wait")
    with watch_game(caller, id) as wait:
        return game_response(caller, wait.until(SeenGame.ends_a_wait_for_turn, query.timeout))


@blueprint.get(
    "/v1/games/<id>/replay",
    endpoint="replay",
    errors=[Code.NOT_FINISHED, Code.RATE_LIMITED],
    cached=True,
)
def get_replay(who: Viewer) -> Response[schemas.Replay]:
    """Get a finished game's replay

    It has the seed, every move and every hidden draw. `quatro replay` checks one against the rules.
    """
    game = who.seen.game
    game.check_finished("its replay")
    service.games.confirm_finished(game)
    build = replay_text if request.wants_text else replay.encode_replay
    return log_response(who.caller, who.seen, 0, partial(build, game))
