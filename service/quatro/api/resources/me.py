"""What a player's token opens."""

from quatro.api import responses
from quatro.api.auth import AuthenticatedPlayer, RotatingPlayer
from quatro.api.blueprint import ApiBlueprint
from quatro.api.context import costly, pace, request, service, wait_for
from quatro.api.fields import Flag, one_of, version
from quatro.api.inputs import TimedQuery, optional
from quatro.api.paging import Page, PageQuery, cursor_like
from quatro.api.resources import players
from quatro.api.resources.game_responses import games_response
from quatro.api.responses import Response
from quatro.errors import Refusal
from quatro.games import challenges, lists
from quatro.players.notices import UnreadNotices, WatchedNotices
from quatro.store.durability import durably
from quatro.store.lobby import LOBBY_SORT_KEY
from quatro.views import schemas
from quatro.views.projection import to_timestamp
from quatro.views.text.players import notices_text

blueprint = ApiBlueprint("me", __name__, about="What a player token opens.")


class MyGamesQuery(PageQuery):
    cursor = cursor_like(LOBBY_SORT_KEY)


class UnfinishedQuery(MyGamesQuery):
    my_turn = optional(Flag(), "Only the games in which you owe a move, or only the others.")


@blueprint.get("/v1/me")
def get(who: AuthenticatedPlayer) -> Response[schemas.Player]:
    """Get your own standing"""
    return players.player_response(who.name)


@blueprint.get("/v1/me/games", costly=True)
def games(who: AuthenticatedPlayer, query: UnfinishedQuery) -> Response[Page[schemas.Game]]:
    """List your unfinished games

    They are those that you are still in, newest first, as you see them. A bot that crashed picks
    them up here.
    """
    caller = who.caller
    page = lists.list_unfinished(
        service.games,
        service.players,
        caller,
        my_turn=query.my_turn,
        limit=query.limit,
        cursor=query.cursor,
    )
    return games_response(page, caller)


@blueprint.get("/v1/me/invitations", limit="history", costly=True)
def invitations(who: AuthenticatedPlayer, query: MyGamesQuery) -> Response[Page[schemas.Game]]:
    """List the games that wait for you

    Newest first. Accept one by joining it with your token, or decline it.
    """
    page = challenges.list_invitations(
        service.games, service.players, who.name, limit=query.limit, cursor=query.cursor
    )
    return games_response(page, who.caller)


@blueprint.delete("/v1/me", status=204, limit="rotate", purpose="exempt", costly=True)
def close(who: AuthenticatedPlayer) -> Response[None]:
    """Close your account

    This cannot be undone. It resigns your games, ends your token and takes you off every list. Your
    name stays in other players' Records, and is not given out again.
    """
    service.closer.close(who.name, pace)
    return responses.nothing()


@blueprint.post("/v1/me/token", limit="rotate", purpose="exempt")
def rotate_token(who: RotatingPlayer) -> Response[schemas.Registration]:
    """Replace your token

    The old one stops working at once, in games in progress too, and so do its stream keys and its
    open streams. Only a retry with the same `Idempotency-Key` may still carry it.
    """
    return players.registration_response(service.players.rotate_token(who.token, who.attempt))


MOST_CHEAP = 100  # notices in one answer


class NoticesQuery(TimedQuery):
    after = optional(version(), "The id of the last notice that you have seen.", default=0)
    wait = optional(one_of(("change",)), "Hold the answer until there is a later notice.")


@blueprint.get("/v1/me/notices", limit="wait")
def notices(who: AuthenticatedPlayer, query: NoticesQuery) -> Response[schemas.Notices]:
    """Get your notices

    They tell of your invitations, and of the start and end of your games and tournaments, oldest
    first. Their ids rise by 1 and the last 1,000 are kept, so a gap shows what you have missed.
    """
    after = query.after
    inbox = WatchedNotices(service.connection, service.players, who.caller, after)
    unread = inbox.read()
    if after > unread.version:
        message = f"Your newest notice is {unread.version}."
        raise Refusal.for_out_of_range("after", message, minimum=0, maximum=unread.version)
    if not unread.notices and query.wait and query.timeout:
        with wait_for(inbox) as wait:
            unread = wait.until(lambda now: now.version != after, query.timeout)
    if query.wait and unread.notices:
        with durably():  # or after a failover, their ids could be given to other notices
            unread = inbox.read()
    with costly(len(unread.notices) > MOST_CHEAP):
        return _notices_response(unread)


def _notices_response(unread: UnreadNotices) -> Response[schemas.Notices]:
    view: schemas.Notices = {
        "items": [
            {
                "id": number,
                "at": to_timestamp(notice.at),
                "type": notice.type,
                "game": notice.game,
                "tournament": notice.tournament,
            }
            for number, notice in unread.notices.items()
        ]
    }
    origin, now = request.service_url, service.clock.now()
    return responses.show(view, lambda _: notices_text(view, unread.version, origin, now))
