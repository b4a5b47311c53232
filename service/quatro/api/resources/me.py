"""Serve the routes under /v1/me, which need a registered player's token."""

from quatro.api import responses
from quatro.api.auth import AuthenticatedPlayer, RotatingPlayer
from quatro.api.blueprint import ApiBlueprint
from quatro.api.context import pace_costly_work, request, service, throttle_as_costly, wait_for
from quatro.api.fields import Flag, one_of, shown_name, version
from quatro.api.inputs import Input, TimedQuery, optional
from quatro.api.paging import Page, PageQuery, cursor_field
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
    """The query for a page of the player's own games or invitations."""

    cursor = cursor_field(LOBBY_SORT_KEY)


class UnfinishedQuery(MyGamesQuery):
    """The query for a page of the player's unfinished games."""

    my_turn = optional(Flag(), "Only the games in which you owe a move, or only the others.")


@blueprint.get("/v1/me")
def get(who: AuthenticatedPlayer) -> Response[schemas.Player]:
    """Get your own standing"""
    return players.player_response(who.name)


class ProfileRequest(Input):
    """What others see of you, besides your handle."""

    display_name = optional(shown_name(), "Your name in any script. Leave it out to have none.")


@blueprint.put("/v1/me", limit="rotate", purpose="exempt", example={"display_name": "José"})
def update(who: AuthenticatedPlayer, body: ProfileRequest) -> Response[schemas.Player]:
    """Change your display name

    Seats that you have already taken keep their names.
    """
    service.players.set_display_name(who.caller, body.display_name)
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

    This cannot be undone. It resigns your games, ends your token, erases your display name and
    takes you off every list. Your handle stays in others' Records, and is not given out again.
    """
    service.closer.close(who.name, pace_costly_work)
    return responses.no_content()


@blueprint.post("/v1/me/token", limit="rotate", purpose="exempt")
def rotate_token(who: RotatingPlayer) -> Response[schemas.Registration]:
    """Replace your token

    The old one stops working at once, in games in progress too, and so do its stream keys and its
    open streams. Only a retry with the same `Idempotency-Key` may still carry it.
    """
    return players.registration_response(service.players.rotate_token(who.token, who.attempt))


MAX_CHEAP_NOTICES = 100  # A response with more notices than this is costly work.


class NoticesQuery(TimedQuery):
    """The query for a player's notices: where to start, and whether to wait for more."""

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
            unread = wait.until(lambda latest: latest.version != after, query.timeout)
    if query.wait and unread.notices:
        # The notices must be on a replica first, or a failover could give their ids to others.
        with durably():
            unread = inbox.read()
    with throttle_as_costly(len(unread.notices) > MAX_CHEAP_NOTICES):
        return _notices_response(unread)


def _notices_response(unread: UnreadNotices) -> Response[schemas.Notices]:
    """Return the unread notices, as JSON or as text."""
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
