"""Looking back: a game at an earlier version, its picture, and the review of a round."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from marshmallow import ValidationError

from quatro.api import responses
from quatro.api.auth import Viewer
from quatro.api.blueprint import GAME_IN_PATH, ApiBlueprint
from quatro.api.context import costly, pace, request, service, spend
from quatro.api.fields import Whole, past_version
from quatro.api.inputs import Query, optional
from quatro.api.resources.game_responses import news_for, view_of
from quatro.api.resources.log_responses import is_long, stretches
from quatro.api.responses import Picture, Response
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

blueprint = ApiBlueprint("past", __name__, tag="games", path_parameters=GAME_IN_PATH)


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


def past_game_response(caller: Caller, seen: Seen, version: int) -> Response[schemas.Game]:
    spend("history")
    _check_exists(seen.table, version)
    with costly(is_long(seen.table, 0)):
        past = history.at_version(seen.table, version, _log(seen.table))
    then = Seen(past.table, seen.seat if seen.seat in past.seated else None)
    game = view_of(caller, then)
    game["legal_moves"] = []
    setting = Setting(origin="", now=past.table.updated_at, newest=seen.version)
    return responses.show(game, lambda _: game_text(game, setting, news_for(then)))


@blueprint.get("/v1/games/<id>/board.svg", endpoint="picture", limit="history", cached=True)
def get_picture(who: Viewer, query: PictureQuery) -> Response[Picture]:
    """Get a picture of the board

    It is an SVG with no script, font or link, and shows no hand. The last move and any winning line
    are marked.
    """
    table = who.seen.table
    version = query.version or table.version
    _check_exists(table, version)
    if query.round and query.round > (ended := len(table.rounds)):
        raise Refusal.of_range(
            "round", f"{ended} rounds have been played out.", least=1, most=ended
        )

    def draw() -> Response[Picture]:
        players, log = table.header.options.players, _log(table)
        with costly(is_long(table, 0)):
            position = history.position_at(players, log, version=version, end_of_round=query.round)
        if request.wants_text:
            return responses.text(layout.page(layout.grid_of(position.board)))
        last = [position.last_drop] if position.last_drop else []
        svg = position.board.picture(last=last, swapped=position.last_swap)
        return responses.picture(svg)

    return responses.cached((table.version, table.updated_at, version, query.round), draw)


@blueprint.get(
    "/v1/games/<id>/review",
    errors=[Code.NOT_STARTED, Code.NOT_FINISHED],
    limit="review",
    costly=True,
    cached=True,
)
def review(who: Viewer, query: ReviewQuery) -> Response[Review]:
    """Review a round of a finished game

    For each turn you get the risk that it took, the best turn on offer and a verdict. Each is
    judged as analysis would have, from what that seat could see.
    """
    table = who.seen.table
    table.check_finished("its review")
    service.games.confirm_end(table)
    if not table.match:
        raise refusals.never_began("review")
    number, last = query.round or table.match.number, table.match.number
    if number > last:
        raise Refusal.of_range("round", f"The game ended in round {last}.", least=1, most=last)
    return responses.cached(
        (table.header.created_at, number), partial(_review, table, number, last)
    )


def _review(table: Table, number: int, last: int) -> Response[Review]:
    judged = advice.review(table.header.options.players, _log(table), number, pace)
    narrator = Narrator(projection.game(table, None)["seats"])
    url = f"{request.service_url}/v1/games/{table.id}/review"
    others = [
        f"The game had {last} rounds. For another:",
        f'  curl "{url}?round={number % last + 1}&format=text"',
    ]
    ending = layout.page(others) if last > 1 else ""
    return responses.show(judged, lambda view: review_text(view, narrator) + ending)


def _check_exists(table: Table, version: int) -> None:
    if version > table.version:
        message = f"The game is only at version {table.version}."
        raise Refusal.of_range("version", message, least=1, most=table.version)


def _log(table: Table) -> Iterator[Entry]:
    return chain.from_iterable(stretches(table, 0))
