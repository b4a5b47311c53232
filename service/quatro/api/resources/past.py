"""Looking back: a game at an earlier version, its picture, and the review of a round."""

from collections.abc import Iterator
from itertools import chain

from marshmallow import ValidationError

from quatro.api.http import answers, caching
from quatro.api.http.answers import Answer, Picture
from quatro.api.http.call import Call
from quatro.api.http.credentials import Viewer
from quatro.api.http.fields import Whole, past_version
from quatro.api.http.inputs import Query, optional
from quatro.api.http.resource import GAME_IN_PATH, Resource
from quatro.api.http.turns import Pause
from quatro.api.resources.game_answers import news_for, view_of
from quatro.api.resources.log_answers import in_turn_if_long, stretches
from quatro.errors import Code, Refusal
from quatro.games.waiting import Seen
from quatro.model import Table, history, refusals
from quatro.model.events import Entry
from quatro.players.credentials import Caller
from quatro.rules import MAX_ROUNDS
from quatro.views import advice, projection, schemas
from quatro.views.schemas import Review
from quatro.views.text import layout
from quatro.views.text.advice import review_text
from quatro.views.text.game import Setting, game_text
from quatro.views.text.story import Narrator

resource = Resource("games", path_parameters=GAME_IN_PATH)


class PictureQuery(Query):
    version = optional(
        past_version(), "Draw the board as it was at this version. By default, the newest."
    )
    round = optional(Whole(1, MAX_ROUNDS), "Draw the board that this round ended on.")

    def check(self) -> None:
        if self.version and self.round:
            raise ValidationError("Give a `version` or a `round`, and not both.", "round")


class ReviewQuery(Query):
    round = optional(Whole(1, MAX_ROUNDS), "The round to review. By default, the last.")


def answer_past_game(call: Call, caller: Caller, seen: Seen, version: int) -> Answer[schemas.Game]:
    def show(pause: Pause) -> Answer[schemas.Game]:
        past = history.at_version(seen.table, version, _log(call, seen.table, pause))
        then = Seen(past.table, seen.seat if seen.seat in past.seated else None)
        game = view_of(call, caller, then)
        game["legal_moves"] = []
        if not answers.wants_text(call.environ):
            return answers.json(game)
        setting = Setting(origin="", now=past.table.updated_at, newest=seen.version)
        return answers.text(game_text(game, setting, news_for(call, then)))

    call.spend("history")
    _check_exists(seen.table, version)
    return in_turn_if_long(call, seen.table, 0, show)


@resource.route("GET", "/v1/games/{id}/board.svg", name="picture", limit="history", cached=True)
def get_picture(call: Call, who: Viewer, query: PictureQuery) -> Answer[Picture]:
    """Get a picture of the board

    It is an SVG with no script, font or link, and shows no hand. The last move and any winning line
    are marked.
    """
    table, environ = who.seen.table, call.environ
    version = query.version or table.version
    _check_exists(table, version)
    if query.round and query.round > (ended := len(table.rounds)):
        raise Refusal.of_range(
            "round", f"{ended} rounds have been played out.", least=1, most=ended
        )
    tag = caching.tag_of(environ, table.version, table.updated_at, version, query.round)

    def draw(pause: Pause) -> Answer[Picture]:
        log, players = _log(call, table, pause), table.header.options.players
        position = history.position_at(players, log, version=version, end_of_round=query.round)
        if query.format == "text":
            return answers.text(layout.page(layout.grid_of(position.board)))
        last = [position.last_drop] if position.last_drop else []
        svg = position.board.picture(last=last, swapped=position.last_swap)
        return caching.cacheable(environ, answers.picture(svg), tag)

    return caching.unchanged(environ, tag) or in_turn_if_long(call, table, 0, draw)


@resource.route(
    "GET",
    "/v1/games/{id}/review",
    errors=[Code.NOT_STARTED, Code.NOT_FINISHED],
    limit="review",
    costly=True,
    cached=True,
)
def review(call: Call, who: Viewer, query: ReviewQuery, pause: Pause) -> Answer[Review]:
    """Review a round of a finished game

    For each turn you get the risk that it took, the best turn on offer and a verdict. Each is
    judged as analysis would have, from what that seat could see.
    """
    table = who.seen.table
    table.check_finished("its review")
    if not table.match:
        raise refusals.never_began("review")
    number, last = query.round or table.match.number, table.match.number
    if number > last:
        raise Refusal.of_range("round", f"The game ended in round {last}.", least=1, most=last)
    tag = caching.tag_of(call.environ, table.header.created_at, number)
    if same := caching.unchanged(call.environ, tag):
        return same
    judged = advice.review(table.header.options.players, _log(call, table, pause), number, pause)
    narrator = Narrator(projection.game(table, None)["seats"])
    url = f"{answers.base_url_of(call.environ)}/v1/games/{table.id}/review"
    others = [
        f"The game had {last} rounds. For another:",
        f'  curl "{url}?round={number % last + 1}&format=text"',
    ]
    ending = layout.page(others) if last > 1 else ""
    answer = answers.show(call.environ, judged, lambda view: review_text(view, narrator) + ending)
    return caching.cacheable(call.environ, answer, tag, pause)


def _check_exists(table: Table, version: int) -> None:
    if version > table.version:
        message = f"The game is only at version {table.version}."
        raise Refusal.of_range("version", message, least=1, most=table.version)


def _log(call: Call, table: Table, pause: Pause) -> Iterator[Entry]:
    return chain.from_iterable(stretches(call, table, 0, pause))
