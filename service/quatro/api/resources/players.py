"""Registered players and their ratings."""

from functools import partial

from marshmallow import validate

from quatro.api.http import answers
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.fields import Text
from quatro.api.http.inputs import Input, required
from quatro.api.http.paging import Page, PageQuery, answer_page, cursor_like
from quatro.api.http.resource import Resource
from quatro.ladder import leaderboard
from quatro.ladder.ratings import SCALE
from quatro.levels import RATED_LEVELS
from quatro.players.credentials import Caller
from quatro.players.registry import NAME, Registered
from quatro.refusal import Code
from quatro.render.players import player_list, player_text, registration_text
from quatro.store.ladder import RANK
from quatro.store.players import Standing
from quatro.table.player_views import Player, Registration

resource = Resource(
    "players",
    about="Registered players and their ratings.",
    path_parameters={"name": "The player's name, in any letter case."},
)

_NAME = validate.Regexp(f"^{NAME.pattern}$(?!\\n)", error="Use only A-Z, a-z, 0-9, - and _.")


class RegisterRequest(Input):
    """A name of your own."""

    name = required(
        Text(3, 30, _NAME), "No one else may have it, in any letter case.", example="ada-bot"
    )


class LeaderboardQuery(PageQuery):
    cursor = cursor_like(RANK)


def player_view(standing: Standing) -> Player:
    return {
        "name": standing.name,
        "bot": standing.name in RATED_LEVELS,
        "rating": round(SCALE * standing.mu, 1),
        "uncertainty": round(SCALE * standing.sigma, 1),
        "games": standing.wins + standing.draws + standing.losses,
        "wins": standing.wins,
        "draws": standing.draws,
        "losses": standing.losses,
    }


def answer_player(call: Call, name: str) -> Answer[Player]:
    return answers.show(
        call.environ, player_view(call.service.players.get(name).standing), player_text
    )


def answer_registration(call: Call, registered: Registered) -> Answer[Registration]:
    view: Registration = {"player": player_view(registered.standing), "token": registered.token}
    return answers.show(call.environ, view, registration_text)


@resource.route(
    "POST",
    "/v1/players",
    status=201,
    limit="register",
    errors=[Code.NAME_TAKEN],
    example={"name": "ada-bot"},
)
def register(call: Call, body: RegisterRequest) -> Answer[Registration]:
    """Register a player

    Only the ladder needs this: guests play without it. A lost token cannot be recovered.
    """
    admit = partial(call.service.room.take_for_name, call.client)
    return answer_registration(
        call, call.service.players.register(body.name, call.attempt(Caller()), admit)
    )


@resource.route("GET", "/v1/players/{name}")
def get(call: Call, name: str) -> Answer[Player]:
    """Get a player's record"""
    return answer_player(call, name)


@resource.route("GET", "/v1/leaderboard", name="leaderboard", costly=True)
def get_leaderboard(call: Call, query: LeaderboardQuery) -> Answer[Page[Player]]:
    """Get the leaderboard

    It lists every player, and the service's three bots, with the highest rating first.
    """
    service = call.service
    page = leaderboard.page(service.ladder, service.players, limit=query.limit, cursor=query.cursor)
    return answer_page(call, page, player_view, player_list)
