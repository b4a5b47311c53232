"""Looking back: a game at an earlier version, its picture, and the review of a round."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import resvg_py
from marshmallow import ValidationError

from quatro.api import responses
from quatro.api.auth import Seated, Viewer
from quatro.api.blueprint import GAME_IN_PATH, ApiBlueprint
from quatro.api.context import costly, pace, request, service, spend
from quatro.api.fields import Flag, Whole, past_version
from quatro.api.inputs import Query, optional
from quatro.api.resources.game_responses import news_for, view_of
from quatro.api.resources.log_responses import is_long, stretches
from quatro.api.responses import Png, Response, Shown, Svg
from quatro.api.throttle import resting_after
from quatro.errors import Code, Refusal
from quatro.games import playing
from quatro.games.waiting import Seen
from quatro.model import Table, history, refusals
from quatro.model.events import Entry
from quatro.players.credentials import Caller
from quatro.rules import CODE, MAX_ROUNDS
from quatro.views import advice, projection, schemas
from quatro.views.schemas import Review
from quatro.views.text import layout
from quatro.views.text.advice import review_text
from quatro.views.text.game import Setting, game_text, hand_lines
from quatro.views.text.story import Narrator

blueprint = ApiBlueprint("past", __name__, tag="games", path_parameters=GAME_IN_PATH)


class PictureQuery(Query):
    version = optional(
        past_version(), "Draw the board as it was at this version. By default, the newest."
    )
    round = optional(Whole(1, MAX_ROUNDS), "Draw the board that this round ended on.")
    hand = optional(Flag(), "Also draw your hand. This needs the token of a seat.", default=False)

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


@blueprint.get("/v1/games/<id>/board.svg", limit="history", cached=True)
def picture(who: Viewer, query: PictureQuery) -> Response[Svg]:
    """Get a picture of the board

    It is an SVG with no script, font or link. The last move and any winning line are marked.
    """
    return _picture(who, query, responses.svg)


@blueprint.get("/v1/games/<id>/board.png", limit="png", cached=True)
def png(who: Viewer, query: PictureQuery) -> Response[Png]:
    """Get that picture as a PNG

    It is for chats, most of which do not show an SVG.
    """
    return _picture(who, query, _as_png)


def _as_png(svg: str) -> Response[Png]:
    with costly(), resting_after():
        return responses.png(resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True))


def _picture(
    who: Viewer, query: PictureQuery, respond: Callable[[str], Response[Shown]]
) -> Response[Shown]:
    table = who.seen.table
    if query.hand:
        Seated.check_present(request)
    seat = playing.own_seat_of(who.caller, table.header) if query.hand else None
    version = query.version or table.version
    _check_exists(table, version)
    if query.round and query.round > (ended := len(table.rounds)):
        raise Refusal.of_range(
            "round", f"{ended} rounds have been played out.", least=1, most=ended
        )

    def draw() -> Response[Shown]:
        players, log = table.header.options.players, _log(table)
        with costly(is_long(table, 0)):
            position = history.position_at(players, log, version=version, end_of_round=query.round)
        hand = [] if seat is None else position.hands[seat]
        if request.wants_text:
            lines = [*layout.grid_of(position.board), *hand_lines([CODE[tile] for tile in hand])]
            return responses.text(layout.page(lines))
        last = [position.last_drop] if position.last_drop else []
        return respond(position.board.picture(last=last, swapped=position.last_swap, hand=hand))

    return responses.cached((table.version, table.updated_at, version, query.round, seat), draw)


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
    url = f"{request.service_url}/v1/games/{table.id}"
    others = [
        f"The game had {last} rounds. For another:",
        f'  curl "{url}/review?round={number % last + 1}&format=text"',
    ]
    ending = layout.page(others) if last > 1 else ""
    return responses.show(judged, lambda view: review_text(view, narrator, [url]) + ending)


def _check_exists(table: Table, version: int) -> None:
    if version > table.version:
        message = f"The game is only at version {table.version}."
        raise Refusal.of_range("version", message, least=1, most=table.version)


def _log(table: Table) -> Iterator[Entry]:
    return chain.from_iterable(stretches(table, 0))
