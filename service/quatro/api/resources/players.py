"""Registered players and their ratings."""

from functools import partial
from typing import Annotated, TypedDict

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
from quatro.levels import LEVELS
from quatro.players.credentials import Caller
from quatro.players.registry import NAME, Registered
from quatro.refusal import Code
from quatro.store.ladder import RANK
from quatro.store.players import Standing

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


class Player(TypedDict):
    """A record on the ladder. It outlives its games."""

    name: Annotated[str, "The name, in the letter case that it was registered with."]
    bot: Annotated[bool, "Whether this is one of the service's own bots, there as a landmark."]
    rating: Annotated[float, "The player's estimated strength. Everyone starts at 1500."]
    uncertainty: Annotated[float, "The rating's standard deviation. It starts at 500."]
    games: Annotated[int, "How many rated games have been counted."]
    wins: Annotated[int, "How many of those games the player won."]
    draws: Annotated[int, "How many of those games were draws."]
    losses: Annotated[int, "How many of those games the player lost, left or ran out of time in."]


class Registration(TypedDict):
    """A player and their token."""

    player: Annotated[Player, "The player's record on the ladder."]
    token: Annotated[str, "It opens all of this player's seats. Keep it: it is shown only now."]


def player_view(standing: Standing) -> Player:
    return {
        "name": standing.name,
        "bot": standing.name in LEVELS,
        "rating": round(SCALE * standing.mu, 1),
        "uncertainty": round(SCALE * standing.sigma, 1),
        "games": standing.wins + standing.draws + standing.losses,
        "wins": standing.wins,
        "draws": standing.draws,
        "losses": standing.losses,
    }


def answer_registration(registered: Registered) -> Answer[Registration]:
    return answers.json({"player": player_view(registered.standing), "token": registered.token})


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
        call.service.players.register(body.name, call.attempt(Caller()), admit)
    )


@resource.route("GET", "/v1/players/{name}")
def get(call: Call, name: str) -> Answer[Player]:
    """Get a player's record"""
    return answers.json(player_view(call.service.players.get(name).standing))


@resource.route("GET", "/v1/leaderboard", name="leaderboard", costly=True)
def get_leaderboard(call: Call, query: LeaderboardQuery) -> Answer[Page[Player]]:
    """Get the leaderboard

    It lists every player, and the service's three bots, with the highest rating first.
    """
    service = call.service
    page = leaderboard.page(service.ladder, service.players, limit=query.limit, cursor=query.cursor)
    return answer_page(page, player_view)
