"""A Game and a Seating as answers, in JSON or as text."""

from quatro.api.http import answers, caching
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.prefix import prefix_of
from quatro.games.seating import Seating
from quatro.games.waiting import Seen
from quatro.players.credentials import Caller
from quatro.render import text
from quatro.table import Table, projection, views


def seen_by(caller: Caller, table: Table) -> Seen:
    """A retry can come after its seat was given up, and then sees what a spectator does."""
    return Seen(table, table.header.seat_of.get(caller.occupant))


def view_of(call: Call, caller: Caller, seen: Seen) -> views.Game:
    key = None if seen.seat is None else caller.key_for(seen.table.id)
    return projection.game(seen.table, seen.seat, stream_key=key, prefix=prefix_of(call.environ))


def tag_if_finished(call: Call, caller: Caller, seen: Seen, after: int = 0) -> str | None:
    table = seen.table
    if not table.result:
        return None
    # The time too, because a failover can bring a version number round again.
    return caching.tag_of(call.environ, table.version, table.updated_at, caller.proof, after)


def answer_game(call: Call, caller: Caller, seen: Seen) -> Answer[views.Game]:
    game = view_of(call, caller, seen)
    if not answers.wants_text(call.environ):
        return answers.json(game)
    log = call.service.games.log(seen.table, after=max(0, seen.version - text.NEWS_VERSIONS))
    news = projection.events(log, seen.seat)
    return answers.text(text.game_text(game, answers.base_url_of(call.environ), news))


def answer_seating(call: Call, seating: Seating) -> Answer[views.Seating]:
    holder = seating.caller
    view: views.Seating = {
        "token": None if holder.player else holder.token,
        "seat": seating.seat,
        "game": view_of(call, holder, seen_by(holder, seating.table)),
    }
    if answers.wants_text(call.environ):
        answer = answers.text(text.seating_text(view, answers.base_url_of(call.environ)))
    else:
        answer = answers.json(view)
    answer.headers.append(("Location", f"{prefix_of(call.environ)}/v1/games/{seating.table.id}"))
    return answer
