"""Reading games."""

import re
from typing import get_args

from flask import Response
from marshmallow import ValidationError

from quatro.api.http import event_shapes, shapes
from quatro.api.http.call import Call
from quatro.api.http.endpoint import Endpoint, Query
from quatro.api.http.fields import Choice, Seconds, Text, Whole, described
from quatro.api.http.held import Held
from quatro.games import lobby, playing
from quatro.games.waiting import Wait
from quatro.store.lobby import PLACE
from quatro.table import Status, Table, replay, view

WAIT_SECONDS, MOST_WAIT_SECONDS = 25, 55
PAGE, MOST_PAGE = 20, 100


class TimedQuery(Query):
    timeout = Seconds(
        MOST_WAIT_SECONDS,
        **described("Seconds to wait, 25 by default. Then the answer is the present state."),
    )


class TurnQuery(TimedQuery):
    wait = Choice(
        "turn", **described("Answer when it is your move, you are out, or the game is over.")
    )


def cursor_field(form: re.Pattern[str]) -> Text:
    def check(cursor: str) -> None:
        if not form.fullmatch(cursor):
            raise ValidationError("Give the `next_cursor` of the page before, unchanged.")

    return Text(1, 100, check, **described("The `next_cursor` of the page before."))


class PageQuery(Query):
    limit = Whole(1, MOST_PAGE, **described("The most items on a page, 20 by default."))
    cursor = cursor_field(PLACE)


class LobbyQuery(PageQuery):
    status = Choice(*get_args(Status), **described("Only games with this status."))


def await_turn(call: Call, wait: Wait) -> Table:
    return wait.until(playing.has_no_need_to_wait, call.query.get("timeout", WAIT_SECONDS))


def asks_to_wait(call: Call) -> bool:
    return "wait" in call.query and call.query.get("timeout") != 0


@Endpoint("GET", "/v1/games", "games.list", shapes.GamePage, query=LobbyQuery)
def list_games(call: Call) -> Response:
    """List public games

    Newest first, as a spectator sees them. Ask for `status=waiting` to find one to join.
    """
    service, query = call.service, call.query
    tables, cursor = lobby.page(
        service.link,
        service.tables,
        query.get("status"),
        query.get("limit", PAGE),
        query.get("cursor"),
    )
    return call.json({"items": [view.game(table, None) for table in tables], "next_cursor": cursor})


@Endpoint(
    *("GET", "/v1/games/{id}", "games.get", shapes.Game),
    query=TurnQuery,
    token="optional",
    errors=("rate_limited",),
)
def get(call: Call, game_id: str) -> Response:
    """Get a game

    As your token's seat sees it; with no token, as a spectator does.
    """
    caller = call.caller()
    table, seat = playing.look(call.service.tables, caller, game_id)
    if asks_to_wait(call) and not playing.has_no_need_to_wait(table, seat):
        call.spend("wait")
        return Held(
            lambda: await_turn(call, call.service.waiters.begin(game_id, caller, call.socket)),
            lambda table: call.game(table, caller, caller.seat_at(table)),
        )
    return call.game(table, caller, seat)


@Endpoint(
    *("GET", "/v1/games/{id}/replay", "games.replay", event_shapes.Replay),
    token="optional",
    errors=("not_finished",),
)
def get_replay(call: Call, game_id: str) -> Response:
    """Get a finished game's replay

    The seed, every move and every hidden draw. `quatro replay` checks one against the rules.
    """
    tables = call.service.tables
    table, _ = playing.look(tables, call.caller(), game_id)
    table.check_finished("its replay")
    return call.json(replay.build(table, tables.log(table)))
