"""Registered players and their ratings."""

from functools import partial

from marshmallow import validate

from quatro.api.http import answers
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.fields import Flag, Text
from quatro.api.http.inputs import Input, optional, required
from quatro.api.http.paging import Page, PageQuery, answer_page, cursor_like
from quatro.api.http.resource import Resource
from quatro.errors import Code
from quatro.ladder.directory import Profile
from quatro.ladder.ratings import SCALE, rating_of
from quatro.players.credentials import Caller
from quatro.players.registry import NAME, Registered
from quatro.store.ladder import RANK
from quatro.views.schemas import Player, Registration
from quatro.views.text.players import player_list, player_text, registration_text

PLAYER_IN_PATH = {"name": "The player's name, in any letter case."}

resource = Resource(
    "players",
    about="Registered players, their ratings and their past games.",
    path_parameters=PLAYER_IN_PATH,
)

_NAME = validate.Regexp(f"^{NAME.pattern}$(?!\\n)", error="Use only A-Z, a-z, 0-9, - and _.")


def player_name() -> Text:
    return Text(3, 30, _NAME)


class RegisterRequest(Input):
    """A name of your own."""

    name = required(
        player_name(), "No one else may have it, in any letter case.", example="ada-bot"
    )
    code = optional(Text(0, 1024), "The code for registering, if this ladder asks for one.")


class LeaderboardQuery(PageQuery):
    cursor = cursor_like(RANK)
    provisional = optional(Flag(), "Give `false` for the ranked players alone.")


class PlayersQuery(PageQuery):
    cursor = cursor_like(NAME)
    online = optional(Flag(), "Give `true` for those who are there now.")


def player_view(profile: Profile) -> Player:
    standing = profile.standing
    return {
        "name": standing.name,
        "bot": standing.is_bot,
        "rating": rating_of(standing),
        "uncertainty": round(SCALE * standing.sigma, 1),
        "games": standing.games,
        "wins": standing.wins,
        "draws": standing.draws,
        "losses": standing.losses,
        "provisional": standing.is_provisional,
        "rank": profile.rank,
        "online": profile.online,
    }


def answer_player(call: Call, name: str) -> Answer[Player]:
    return answers.show(call.environ, player_view(call.service.directory.get(name)), player_text)


def answer_registration(call: Call, registered: Registered) -> Answer[Registration]:
    player = player_view(call.service.directory.get(registered.name))
    view: Registration = {"player": player, "token": registered.token}
    return answers.show(call.environ, view, registration_text)


@resource.route(
    "POST",
    "/v1/players",
    status=201,
    limit="register",
    errors=[Code.FORBIDDEN, Code.NAME_TAKEN],
    example={"name": "ada-bot"},
)
def register(call: Call, body: RegisterRequest) -> Answer[Registration]:
    """Register a player

    Guests play without this. It gives you a rating, a history, challenges and tournaments. Only
    whoever runs the ladder can replace a lost token.
    """
    players, admit = call.service.players, partial(call.service.quota.take_for_name, call.client)
    players.check_may_register(body.code)
    return answer_registration(call, players.register(body.name, call.attempt(Caller()), admit))


@resource.route("GET", "/v1/players", name="list", limit="history", costly=True)
def list_players(call: Call, query: PlayersQuery) -> Answer[Page[Player]]:
    """List the players

    They come by name. Ask for `online=true` to find someone to challenge.
    """
    cursor = query.cursor and query.cursor.lower()
    page = call.service.directory.by_name(online=query.online, limit=query.limit, cursor=cursor)
    return answer_page(call, page, player_view, player_list)


@resource.route("GET", "/v1/players/{name}")
def get(call: Call, name: str) -> Answer[Player]:
    """Get a player's standing"""
    return answer_player(call, name)


@resource.route("GET", "/v1/leaderboard", name="leaderboard", costly=True)
def get_leaderboard(call: Call, query: LeaderboardQuery) -> Answer[Page[Player]]:
    """Get the leaderboard

    It lists every player, and three of the service's bots, with the highest rating first. A player
    whose rating moves while you page may show twice or not at all. Any other shows once.
    """
    page = call.service.directory.by_rating(
        provisional=query.provisional, limit=query.limit, cursor=query.cursor
    )
    return answer_page(call, page, player_view, player_list)
