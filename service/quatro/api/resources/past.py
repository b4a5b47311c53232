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


def past_game_response(caller: Caller, seen: SeenGame, version: int) -> Response[schemas.Game]:
    spend("history")
    _check_exists(seen.game, version)
    with costly(is_long(seen.game, 0)):
        past = history.game_at_version(seen.game, version, _log(seen.game))
    then = SeenGame(past.game, seen.seat if seen.seat in past.unchanged_seats else None)
    game = view_of(caller, then)
    game["legal_moves"] = []
    setting = TextContext(origin="", now=past.game.updated_at, newest_version=seen.version)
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
    game = who.seen.game
    if query.hand:
        Seated.check_present(request)
    seat = playing.require_seat(who.caller, game.header) if query.hand else None
    version = query.version or game.version
    _check_exists(game, version)
    if query.round and query.round > (ended := len(game.rounds)):
        raise Refusal.for_out_of_range(
            "round", f"{ended} rounds have been played out.", minimum=1, maximum=ended
        )

    def draw() -> Response[Shown]:
        players, log = game.header.options.players, _log(game)
        with costly(is_long(game, 0)):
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

    return responses.cached((game.version, game.updated_at, version, query.round, seat), draw)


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
    number, last = query.round or game.match.round_number, game.match.round_number
    if number > last:
        raise Refusal.for_out_of_range(
            "round", f"The game ended in round {last}.", minimum=1, maximum=last
        )
    return responses.cached((game.header.created_at, number), partial(_review, game, number, last))


def _review(game: Game, number: int, last: int) -> Response[Review]:
    judged = advice.review_round(game.header.options.players, _log(game), number, pace)
    narrator = Narrator(projection.game_view(game, None)["seats"])
    url = f"{request.service_url}/v1/games/{game.id}"
    others = [
        f"The game had {last} rounds. For another:",
        f'  curl "{url}/review?round={number % last + 1}&format=text"',
    ]
    ending = layout.join_lines(others) if last > 1 else ""
    return responses.show(judged, lambda view: review_text(view, narrator, [url]) + ending)


def _check_exists(game: Game, version: int) -> None:
    if version > game.version:
        message = f"The game is only at version {game.version}."
        raise Refusal.for_out_of_range("version", message, minimum=1, maximum=game.version)


def _log(game: Game) -> Iterator[LogEntry]:
    return chain.from_iterable(stretches(game, 0))
