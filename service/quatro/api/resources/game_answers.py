"""A Game and a Seating as answers, in JSON or as text."""

from functools import partial

from quatro.api.http import answers, caching
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.paging import Page, answer_page
from quatro.api.http.prefix import prefix_of
from quatro.games import rematches
from quatro.games.seating import Seating
from quatro.games.waiting import Seen
from quatro.model import Table
from quatro.players.credentials import Caller
from quatro.store import paging
from quatro.views import projection, schemas
from quatro.views.text.game import Setting, game_list, game_text, seating_text
from quatro.views.text.story import since_last_move

# Three rivals' longest turns are nine versions. With a new round or an outage there can be more.
NEWS_VERSIONS = (10, 48)


def seen_by(caller: Caller, table: Table) -> Seen:
    """A retry can come after its seat was given up, and then sees what a spectator does."""
    return Seen(table, table.header.seat_of.get(caller.occupant))


def view_of(call: Call, caller: Caller, seen: Seen) -> schemas.Game:
    key = None if seen.seat is None else caller.key_for(seen.table.id)
    return projection.game(seen.table, seen.seat, stream_key=key, prefix=prefix_of(call.environ))


def tag_if_finished(call: Call, caller: Caller, seen: Seen, after: int = 0) -> str | None:
    table = seen.table
    if not table.result:
        return None
    # The time too, because a failover can bring a version number round again.
    return caching.tag_of(call.environ, table.version, table.updated_at, caller.proof, after)


def answer_game(call: Call, caller: Caller, seen: Seen) -> Answer[schemas.Game]:
    game = view_of(call, caller, seen)
    if answers.wants_text(call.environ):
        return answers.text(game_text(game, setting_of(call, seen.table), news_for(call, seen)))
    return answers.json(game)


def answer_seating(
    call: Call, seating: Seating, last_token: str | None = None
) -> Answer[schemas.Seating]:
    holder = seating.caller
    seen = seen_by(holder, seating.table)
    view: schemas.Seating = {
        "token": None if holder.player else holder.token,
        "seat": seating.seat,
        "game": view_of(call, holder, seen),
    }
    if answers.wants_text(call.environ):
        page = seating_text(view, setting_of(call, seen.table), news_for(call, seen), last_token)
        answer = answers.text(page)
    else:
        answer = answers.json(view)
    answer.headers.append(("Location", f"{prefix_of(call.environ)}/v1/games/{seating.table.id}"))
    return answer


def setting_of(call: Call, table: Table) -> Setting:
    rematch = rematches.offered_by(call.service.games, table)
    return Setting(
        origin=answers.base_url_of(call.environ),
        now=call.service.clock.now(),
        rematch=("abandoned" if rematch.abandoned else rematch.status) if rematch else None,
        in_rematch=[number for number, _ in rematch.header.taken] if rematch else (),
        offers_left=rematches.MOST_OFFERS - table.header.past_offers - bool(table.header.rematch),
    )


def news_for(call: Call, seen: Seen) -> list[schemas.Event]:
    """The events since the viewer's last move. For a spectator, the last few."""
    table, seat = seen
    for versions in NEWS_VERSIONS:
        log = call.service.games.log(table, after=max(0, table.version - versions))
        events = projection.events(log, seat)
        news = since_last_move(events, seat)
        if seat is None or len(news) < len(events) or versions >= table.version:
            break
    return news


def answer_games(
    call: Call, page: paging.Page[Table], caller: Caller
) -> Answer[Page[schemas.Game]]:
    def show(table: Table) -> schemas.Game:
        return view_of(call, caller, seen_by(caller, table))

    now, origin = call.service.clock.now(), answers.base_url_of(call.environ)
    return answer_page(call, page, show, partial(game_list, now=now, origin=origin))
