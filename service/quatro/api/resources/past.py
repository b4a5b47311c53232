"""Serve a game's past: an earlier version, a picture of its board, and the review of a round."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import resvg_py
from marshmallow import ValidationError

from quatro.api import responses
from quatro.api.auth import Seated, Viewer
from quatro.api.blueprint import GAME_IN_PATH, ApiBlueprint
from quatro.api.context import (
    count_against_limit,
    pace_costly_work,
    request,
    service,
    throttle_as_costly,
)
from quatro.api.fields import Flag, WholeNumber, past_version
from quatro.api.inputs import Query, optional
from quatro.api.resources.game_responses import game_view_for, recent_events
from quatro.api.resources.log_responses import is_log_long, log_chunks
from quatro.api.responses import Png, Response, Svg, View
from quatro.errors import Code, Refusal
from quatro.games import playing
from quatro.games.waiting import SeenGame
from quatro.model import Game, history, refusals
from quatro.model.events import LogEntry
from quatro.players.credentials import Caller
from quatro.rules import CODE, MAX_ROUNDS
from quatro.views import advice, projection, schemas
from quatro.views.schemas import Review
from quatro.views.text import layout
from quatro.views.text.advice import review_text
from quatro.views.text.game import TextContext, game_text, hand_lines
from quatro.views.text.story import Narrator

blueprint = ApiBlueprint("past", __name__, tag="games", path_parameters=GAME_IN_PATH)


class PictureQuery(Query):
    """The query for a picture of the board: which position to draw, and whether with a hand."""

    version = optional(
        past_version(), "Draw the board as it was at this version. By default, the newest."
    )
    round = optional(WholeNumber(1, MAX_ROUNDS), "Draw the board that this round ended on.")
    hand = optional(Flag(), "Also draw your hand. This needs the token of a seat.", default=False)

    def check(self) -> None:
        """Refuse a query that gives both a version and a round."""
        if self.version and self.round:
            raise ValidationError("Give a `version` or a `round`, and not both.", "round")


class ReviewQuery(Query):
    """The query for the review of one round."""

    round = optional(WholeNumber(1, MAX_ROUNDS), "The round to review. By default, the last.")


def past_game_response(caller: Caller, seen: SeenGame, version: int) -> Response[schemas.Game]:
    """Return the game as the caller would have seen it at an earlier version, with no moves."""
    count_against_limit("history")
    _check_version_reached(seen.game, version)
    with throttle_as_costly(is_log_long(seen.game, 0)):
        past = history.game_at_version(seen.game, version, _whole_log(seen.game))
    seen_then = SeenGame(past.game, seen.seat if seen.seat in past.unchanged_seats else None)
    view = game_view_for(caller, seen_then)
    view["legal_moves"] = []
    text_context = TextContext(origin="", now=past.game.updated_at, newest_version=seen.version)
    return responses.show(view, lambda _: game_text(view, text_context, recent_events(seen_then)))


@blueprint.get("/v1/games/<id>/board.svg", limit="history", cached=True)
def picture(who: Viewer, query: PictureQuery) -> Response[Svg]:
    """Get a picture of the board

    It is an SVG with no script, font or link. The last move and any winning line are marked.
    """
    return _picture_response(who, query, responses.svg)


@blueprint.get("/v1/games/<id>/board.png", limit="png", cached=True)
def png(who: Viewer, query: PictureQuery) -> Response[Png]:
    """Get that picture as a PNG

    It is for chats, most of which do not show an SVG.
    """
    return _picture_response(who, query, _png_response)


def _png_response(svg: str) -> Response[Png]:
    """Render an SVG picture as a PNG response, throttled as costly work."""
    with throttle_as_costly(), request.share.rest_afterwards():
        return responses.png(resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True))


def _picture_response(
    who: Viewer, query: PictureQuery, respond: Callable[[str], Response[View]]
) -> Response[View]:
    """Return a cacheable picture of the board, at the version or the round that the query names.

    `respond` turns the SVG into the response. A request for text gets a grid instead.
    """
    game = who.seen.game
    if query.hand:
        Seated.check_present(request)
    seat = playing.require_seat(who.caller, game.header) if query.hand else None
    version = query.version or game.version
    _check_version_reached(game, version)
    if query.round and query.round > (ended := len(game.rounds)):
        raise Refusal.for_out_of_range(
            "round", f"{ended} rounds have been played out.", minimum=1, maximum=ended
        )

    def draw() -> Response[View]:
        """Rebuild the position from the log, and return its picture or its text."""
        players, log = game.header.options.players, _whole_log(game)
        with throttle_as_costly(is_log_long(game, 0)):
            position = history.position_at(players, log, version=version, end_of_round=query.round)
        hand = [] if seat is None else position.hands[seat]
        if request.wants_text:
            lines = [
                *layout.board_lines(position.board),
                *hand_lines([CODE[tile] for tile in hand]),
            ]
            return responses.text(layout.join_lines(lines))
        last = [position.last_drop] if position.last_drop else []
        return respond(position.board.picture(last=last, swapped=position.last_swap, hand=hand))

    return responses.cacheable((game.version, game.updated_at, version, query.round, seat), draw)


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
    game = who.seen.game
    game.check_finished("its review")
    service.games.confirm_finished(game)
    if not game.match:
        raise refusals.never_began("review")
    number, last_round = query.round or game.match.round_number, game.match.round_number
    if number > last_round:
        raise Refusal.for_out_of_range(
            "round", f"The game ended in round {last_round}.", minimum=1, maximum=last_round
        )
    return responses.cacheable(
        (game.header.created_at, number), partial(_review_response, game, number, last_round)
    )


def _review_response(game: Game, number: int, last_round: int) -> Response[Review]:
    """Review each turn of round `number`, and return the review as JSON or as text.

    If the game had several rounds, the text ends with a command to review another.
    """
    review_view = advice.review_round(
        game.header.options.players, _whole_log(game), number, pace_costly_work
    )
    narrator = Narrator(projection.game_view(game, None)["seats"])
    url = f"{request.service_url}/v1/games/{game.id}"
    other_rounds_hint = [
        f"The game had {last_round} rounds. For another:",
        f'  curl "{url}/review?round={number % last_round + 1}&format=text"',
    ]
    ending = layout.join_lines(other_rounds_hint) if last_round > 1 else ""
    return responses.show(review_view, lambda view: review_text(view, narrator, [url]) + ending)


def _check_version_reached(game: Game, version: int) -> None:
    """Refuse the request if the game has not reached this version."""
    if version > game.version:
        message = f"The game is only at version {game.version}."
        raise Refusal.for_out_of_range("version", message, minimum=1, maximum=game.version)


def _whole_log(game: Game) -> Iterator[LogEntry]:
    """Iterate over every entry of the game's log, letting others run between its chunks."""
    return chain.from_iterable(log_chunks(game, 0))
