"""A Game and a Seating as answers, in JSON or as text."""

from quatro.api.http import answers
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.games.seating import Seating
from quatro.games.waiting import Seen
from quatro.players.credentials import Caller
from quatro.render import text
from quatro.table import Table, projection, views


def seen_by(caller: Caller, table: Table) -> Seen:
    """A retry can come after its seat was given up, and then sees what a spectator does."""
    return Seen(table, table.header.seat_of.get(caller.occupant))


def view_of(caller: Caller, seen: Seen) -> views.Game:
    key = None if seen.seat is None else caller.key_for(seen.table.id)
    return projection.game(seen.table, seen.seat, stream_key=key)


def answer_game(call: Call, caller: Caller, seen: Seen) -> Answer[views.Game]:
    game = view_of(caller, seen)
    if not answers.wants_text(call.environ):
        return answers.json(game)
    log = call.service.games.log(seen.table, after=max(0, seen.version - text.NEWS_VERSIONS))
    news = projection.events(log, seen.seat)
    return answers.text(text.game_text(game, answers.origin_of(call.environ), news))


def answer_seating(call: Call, seating: Seating) -> Answer[views.Seating]:
    holder = seating.caller
    view: views.Seating = {
        "token": None if holder.player else holder.token,
        "seat": seating.seat,
        "game": view_of(holder, seen_by(holder, seating.table)),
    }
    if answers.wants_text(call.environ):
        answer = answers.text(text.seating_text(view, answers.origin_of(call.environ)))
    else:
        answer = answers.json(view)
    answer.headers.append(("Location", f"/v1/games/{seating.table.id}"))
    return answer
