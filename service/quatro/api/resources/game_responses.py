"""A Game and a Seating as responses, in JSON or as text."""

from collections.abc import Callable
from functools import partial

from quatro.api import responses
from quatro.api.context import current_request, request, service, wait_for
from quatro.api.paging import Page, page_response
from quatro.api.responses import Response, Shown
from quatro.api.waiting import Wait
from quatro.games import rematches
from quatro.games.seating import Seating
from quatro.games.waiting import SeenGame, WatchedGame
from quatro.model import Game
from quatro.players.credentials import Caller
from quatro.store import paging
from quatro.views import projection, schemas
from quatro.views.text.game import TextContext, game_list_lines, game_text, seating_text
from quatro.views.text.story import events_since_last_move

# Three rivals' longest turns are nine versions. With a new round or an outage there can be more.
NEWS_VERSIONS = (10, 48)


def seen_by(caller: Caller, game: Game) -> SeenGame:
    """A retry can come after its seat was given up, and then sees what a spectator does."""
    return SeenGame(game, game.header.seat_by_occupant.get(caller.occupant))


def view_of(caller: Caller, seen: SeenGame) -> schemas.Game:
    key = None if seen.seat is None else caller.stream_key_for(seen.game.id)
    return projection.game_view(
        seen.game, seen.seat, stream_key=key, prefix=current_request().root_path
    )


def cached_if_finished(
    caller: Caller, seen: SeenGame, make: Callable[[], Response[Shown]], after: int = 0
) -> Response[Shown]:
    game = seen.game
    if not game.result or request.wants_text:  # text tells of the time, and of the rematch
        return make()
    # The time too, because a failover can bring a version number round again.
    return responses.cached((game.version, game.updated_at, caller.proof, after), make)


def watch(caller: Caller, game_id: str) -> Wait[SeenGame]:
    service = current_request().service
    return wait_for(WatchedGame(service.games, service.players, game_id, caller))


def game_response(caller: Caller, seen: SeenGame) -> Response[schemas.Game]:
    game = view_of(caller, seen)
    if current_request().wants_text:
        return responses.text(game_text(game, setting_of(seen.game), news_for(seen)))
    return responses.json(game)


def seating_response(seating: Seating, last_token: str | None = None) -> Response[schemas.Seating]:
    holder = seating.caller
    seen = seen_by(holder, seating.game)
    view: schemas.Seating = {
        "token": None if holder.player else holder.token,
        "seat": seating.seat,
        "game": view_of(holder, seen),
    }
    if request.wants_text:
        page = seating_text(view, setting_of(seen.game), news_for(seen), last_token)
        response = responses.text(page)
    else:
        response = responses.json(view)
    response.location = f"{request.script_root}/v1/games/{seating.game.id}"
    return response


def setting_of(game: Game) -> TextContext:
    rematch = rematches.get_offered_game(service.games, game)
    return TextContext(
        origin=request.service_url,
        now=service.clock.now(),
        rematch_status=("abandoned" if rematch.abandoned else rematch.status) if rematch else None,
        rematch_seats=[number for number, _ in rematch.header.occupied_seats] if rematch else (),
        offers_left=rematches.MAX_REMATCH_OFFERS
        - game.header.past_offers
        - bool(game.header.rematch),
    )


def news_for(seen: SeenGame) -> list[schemas.Event]:
    """The events since the viewer's last move. For a spectator, the last few."""
    game, seat = seen
    for versions in NEWS_VERSIONS:
        log = service.games.read_log(game, after=max(0, game.version - versions))
        events = projection.event_views(log, seat)
        news = events_since_last_move(events, seat)
        if seat is None or len(news) < len(events) or versions >= game.version:
            break
    return news


def games_response(page: paging.ListPage[Game], caller: Caller) -> Response[Page[schemas.Game]]:
    def show(game: Game) -> schemas.Game:
        return view_of(caller, seen_by(caller, game))

    now, origin = service.clock.now(), request.service_url
    return page_response(page, show, partial(game_list_lines, now=now, origin=origin))
