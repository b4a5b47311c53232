"""What a player's token opens."""

from quatro.api.http import answers
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.credentials import Player, RotatingPlayer
from quatro.api.http.paging import Page, PageQuery, cursor_like
from quatro.api.http.resource import Resource
from quatro.api.http.turns import Pause
from quatro.api.resources import players
from quatro.api.resources.game_answers import answer_games
from quatro.games import challenges, lists
from quatro.store.lobby import PLACE
from quatro.views import schemas

resource = Resource("me", about="What a player token opens.")


class MyGamesQuery(PageQuery):
    cursor = cursor_like(PLACE)


@resource.route("GET", "/v1/me")
def get(call: Call, who: Player) -> Answer[schemas.Player]:
    """Get your own standing"""
    return players.answer_player(call, who.name)


@resource.route("GET", "/v1/me/games", costly=True)
def games(call: Call, who: Player, query: MyGamesQuery) -> Answer[Page[schemas.Game]]:
    """List your unfinished games

    They are those that you are still in, newest first, as you see them. A bot that crashed picks
    them up here.
    """
    service, caller = call.service, who.caller
    page = lists.unfinished(
        service.games, service.players, caller, limit=query.limit, cursor=query.cursor
    )
    return answer_games(call, page, caller)


@resource.route("GET", "/v1/me/invitations", limit="history", costly=True)
def invitations(call: Call, who: Player, query: MyGamesQuery) -> Answer[Page[schemas.Game]]:
    """List the games that wait for you

    Newest first. Accept one by joining it with your token, or decline it.
    """
    service = call.service
    page = challenges.invitations(
        service.games, service.players, who.name, limit=query.limit, cursor=query.cursor
    )
    return answer_games(call, page, who.caller)


@resource.route("DELETE", "/v1/me", status=204, limit="rotate", costly=True)
def close(call: Call, who: Player, pause: Pause) -> Answer[None]:
    """Close your account

    This cannot be undone. It resigns your games, ends your token and takes you off every list. Your
    name stays in other players' Records, and is not given out again.
    """
    call.service.closer.close(who.name, pause)
    return answers.nothing()


@resource.route("POST", "/v1/me/token", limit="rotate")
def rotate_token(call: Call, who: RotatingPlayer) -> Answer[schemas.Registration]:
    """Replace your token

    The old one stops working at once, in games in progress too, and so do its stream keys and its
    open streams. Only a retry with the same `Idempotency-Key` may still carry it.
    """
    return players.answer_registration(call, call.service.players.rotate(who.token, who.attempt))
