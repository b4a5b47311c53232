"""Rated games."""

from flask import Response

from quatro.api.http import shapes
from quatro.api.http.call import Call
from quatro.api.http.endpoint import Endpoint
from quatro.api.http.fields import RequestSchema, Seconds, Whole, described
from quatro.ladder import matchmaking


class SeekRequest(RequestSchema):
    """The game that you want."""

    players = Whole(2, 4, **described("How many seats; 2 by default."))
    bot_after = Seconds(3600, **described("Seconds until the service's bots fill the empty seats."))


@Endpoint(
    *("POST", "/v1/matchmaking", "matchmaking.seek", shapes.Seating, 201),
    body=SeekRequest,
    token="required",
    limit="join",
    example={"players": 2, "bot_after": 10},
)
def seek(call: Call) -> Response:
    """Seek a rated game

    Seats a registered player in a game that is waiting or has just started, with 60 seconds for
    each turn. While it waits, seeking again gives the same seat. A seek lapses 60 seconds after
    your last request or open wait.
    """
    caller, players = call.player(), call.service.players
    wanted = (call.body.get("players", 2), call.body.get("bot_after"))
    return call.seating(
        matchmaking.seek(players, caller, call.attempt(caller), call.client, *wanted)
    )


@Endpoint(
    *("DELETE", "/v1/matchmaking", "matchmaking.cancel", None, 204),
    token="required",
    errors=("already_started",),
)
def cancel(call: Call) -> Response:
    """Cancel your seek

    With no seek, this does nothing. If your last seek's game is being played, it is refused.
    """
    matchmaking.cancel(call.service.players, call.player())
    return Response(status=204)
