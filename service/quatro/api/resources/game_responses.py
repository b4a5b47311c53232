"""Build the responses that show a Game or a Seating, as JSON or as text."""

from collections.abc import Callable, Sequence

from quatro.api import responses
from quatro.api.context import current_request, request, service, wait_for
from quatro.api.paging import Page, page_response
from quatro.api.responses import Response, View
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

# The search for a viewer's last move goes back this many versions, first the few and then the many.
# Three rivals' longest turns take nine versions. With a new round or an outage there can be more.
LOOKBACK_VERSIONS = (10, 48)


def with_callers_seat(caller: Caller, game: Game) -> SeenGame:
    """Pair the game with the caller's seat in it, or with None if they have no seat.

    A retry can come after its seat was given up, and then sees what a spectator does.
    """
    return SeenGame(game, game.header.seat_by_occupant.get(caller.occupant))


def game_view_for(caller: Caller, seen: SeenGame) -> schemas.Game:
    """Return the API's Game as the caller sees it, with their stream key if they have a seat."""
    key = None if seen.seat is None else caller.stream_key_for(seen.game.id)
    return projection.game_view(
        seen.game, seen.seat, stream_key=key, prefix=current_request().root_path
    )


def cacheable_if_finished(
    caller: Caller, seen: SeenGame, make: Callable[[], Response[View]], after: int = 0
) -> Response[View]:
    """Return the response that `make` builds, made cacheable if it is a finished game's JSON.

    Text is never cacheable, because it mentions the time and the rematch. `after` is the version
    that the response starts after, which its ETag must depend on.
    """
    game = seen.game
    if not game.result or request.wants_text:
        return make()
    # The ETag depends on the time too, because a failover can bring a version number round again.
    return responses.cacheable((game.version, game.updated_at, caller.proof, after), make)


def watch_game(caller: Caller, game_id: str) -> Wait[SeenGame]:
    """Return a context manager that subscribes to the game's changes, as the caller sees them."""
    service = current_request().service
    return wait_for(WatchedGame(service.games, service.players, game_id, caller))


def game_response(caller: Caller, seen: SeenGame) -> Response[schemas.Game]:
    """Return the game as the caller sees it, as JSON or as text."""
    view = game_view_for(caller, seen)
    if current_request().wants_text:
        return responses.text(game_text(view, text_context_for(seen.game), recent_events(seen)))
    return responses.json(view)


def seating_response(seating: Seating, last_token: str | None = None) -> Response[schemas.Seating]:
    """Return the response for a seat just taken: its number, its game and a guest's token.

    For a rematch, `last_token` is the token of the old game's seat, which the text mentions.
    """
    holder = seating.caller
    seen = with_callers_seat(holder, seating.game)
    view: schemas.Seating = {
        "token": None if holder.player else holder.token,
        "seat": seating.seat,
        "game": game_view_for(holder, seen),
    }
    if request.wants_text:
        page = seating_text(view, text_context_for(seen.game), recent_events(seen), last_token)
        response = responses.text(page)
    else:
        response = responses.json(view)
    response.location = f"{request.script_root}/v1/games/{seating.game.id}"
    return response


def text_context_for(game: Game) -> TextContext:
    """Gather what a game's text needs besides the game: our URL, the time and any rematch."""
    rematch = rematches.get_offered_game(service.games, game)
    offers_made = game.header.past_offers + bool(game.header.rematch)
    return TextContext(
        origin=request.service_url,
        now=service.clock.now(),
        rematch_status=("abandoned" if rematch.abandoned else rematch.status) if rematch else None,
        rematch_seats=[number for number, _ in rematch.header.occupied_seats] if rematch else (),
        offers_left=rematches.MAX_REMATCH_OFFERS - offers_made,
        display_names=service.players.store.display_names(game.pending_invitees),
    )


def recent_events(seen: SeenGame) -> list[schemas.Event]:
    """Return the events since the viewer's last move, or the last few for a spectator."""
    game, seat = seen
    for versions in LOOKBACK_VERSIONS:
        log = service.games.read_log(game, after=max(0, game.version - versions))
        events = projection.event_views(log, seat)
        news = events_since_last_move(events, seat)
        if seat is None or len(news) < len(events) or versions >= game.version:
            break
    return news


def games_response(
    page: paging.ListPage[Game], caller: Caller, advice_if_empty: Sequence[str] = ()
) -> Response[Page[schemas.Game]]:
    """Return a page of games as the caller sees them, as JSON or as text."""

    def to_view(game: Game) -> schemas.Game:
        """Return the API's Game as the caller sees it."""
        return game_view_for(caller, with_callers_seat(caller, game))

    def as_lines(games: list[schemas.Game]) -> list[str]:
        """Lay the page out as text, with the display names of the players who are invited."""
        invited = service.players.store.display_names(n for game in games for n in game["invited"])
        context = TextContext(request.service_url, service.clock.now(), display_names=invited)
        return game_list_lines(games, context)

    return page_response(page, to_view, as_lines, advice_if_empty)
