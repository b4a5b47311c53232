"""Reading games."""

from functools import partial
from typing import get_args

from marshmallow import ValidationError

from quatro.api.http import answers, caching
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.credentials import Viewer
from quatro.api.http.fields import one_of, past_version
from quatro.api.http.inputs import optional
from quatro.api.http.lasting import Held
from quatro.api.http.paging import Page, PageQuery, cursor_like
from quatro.api.http.queries import TimedQuery
from quatro.api.http.resource import GAME_IN_PATH, Resource
from quatro.api.http.waits import Wait
from quatro.api.resources.game_answers import answer_game, answer_games, tag_if_finished
from quatro.api.resources.log_answers import answer_from_log
from quatro.api.resources.past import answer_past_game
from quatro.errors import Code
from quatro.games import lists
from quatro.games.waiting import Seen, WatchedGame
from quatro.model import Status
from quatro.players.credentials import Caller
from quatro.store.lobby import PLACE
from quatro.views import replay, schemas
from quatro.views.text.story import replay_text

STATUSES: tuple[Status, ...] = get_args(Status)

resource = Resource(
    "games", about="Create, join, follow and leave games.", path_parameters=GAME_IN_PATH
)


class TurnQuery(TimedQuery):
    wait = optional(
        one_of(("turn",)),
        "Hold the answer until it is your move, you are out, or the game is over.",
    )

    @property
    def waits(self) -> bool:
        return bool(self.wait and self.timeout)


class GameQuery(TurnQuery):
    version = optional(
        past_version(), "Get the game as it was at this version. By default, the newest."
    )

    def check(self) -> None:
        if self.version and self.wait:
            raise ValidationError("The past does not change, so leave out `wait`.", "version")


class LobbyQuery(PageQuery):
    cursor = cursor_like(PLACE)
    status = optional(one_of(STATUSES), "List only the games with this status.")


def watch(call: Call, caller: Caller, game_id: str) -> Wait[Seen]:
    service = call.service
    return call.begin_wait(WatchedGame(service.games, service.players, game_id, caller))


@resource.route("GET", "/v1/games", name="list", costly=True)
def list_games(call: Call, query: LobbyQuery) -> Answer[Page[schemas.Game]]:
    """List public games

    Newest first, as a spectator sees them. Ask for `status=waiting` to find one to join.
    """
    service = call.service
    page = lists.public(
        service.connection,
        service.games,
        status=query.status,
        limit=query.limit,
        cursor=query.cursor,
    )
    return answer_games(call, page, Caller())


@resource.route("GET", "/v1/games/{id}", errors=[Code.RATE_LIMITED], cached=True)
def get(call: Call, who: Viewer, query: GameQuery, id: str) -> Answer[schemas.Game]:
    """Get a game

    You see it from your token's seat. With no token, you see it as a spectator does. With
    `version`, you see it as you would have then.
    """
    caller = who.caller
    if query.version and query.version != who.seen.version:
        return answer_past_game(call, caller, who.seen, query.version)
    tag = tag_if_finished(call, caller, who.seen)
    if tag and not answers.wants_text(call.environ):
        same = caching.unchanged(call.environ, tag)
        return same or caching.cacheable(call.environ, answer_game(call, caller, who.seen), tag)
    if not query.waits or who.seen.ends_a_wait_for_turn():
        return answer_game(call, caller, who.seen)
    call.spend("wait")
    wait = watch(call, caller, id)

    def at_next_turn() -> Answer[schemas.Game]:
        return answer_game(call, caller, wait.until(Seen.ends_a_wait_for_turn, query.timeout))

    return Held(call, at_next_turn)


@resource.route(
    "GET",
    "/v1/games/{id}/replay",
    name="replay",
    errors=[Code.NOT_FINISHED, Code.RATE_LIMITED],
    cached=True,
)
def get_replay(call: Call, who: Viewer) -> Answer[schemas.Replay]:
    """Get a finished game's replay

    It has the seed, every move and every hidden draw. `quatro replay` checks one against the rules.
    """
    table = who.seen.table
    table.check_finished("its replay")
    if answers.asks_for_text(call.environ):
        return answer_from_log(call, who.caller, who.seen, 0, partial(replay_text, table))
    return answer_from_log(call, who.caller, who.seen, 0, partial(replay.whole_replay, table))
