"""Registered players, and what their tokens open."""

from flask import Response
from marshmallow import fields, validate

from quatro.api.http import shapes
from quatro.api.http.call import Call, seen
from quatro.api.http.endpoint import Endpoint
from quatro.api.http.fields import RequestSchema, Text, described
from quatro.api.http.shapes import Shape, about, list_of
from quatro.api.resources.games import PAGE, PageQuery, cursor_field
from quatro.ladder import ratings
from quatro.players.credentials import Caller
from quatro.players.registry import NAME
from quatro.store.ladder import RANK

_NAME = validate.Regexp(f"^{NAME.pattern}$(?!\\n)", error="Use only A-Z, a-z, 0-9, - and _.")


class RegisterRequest(RequestSchema):
    """A name of your own."""

    name = Text(
        3, 30, _NAME, **described("Unique, whatever its letter case.", "ada-bot", required=True)
    )


class BoardQuery(PageQuery):
    cursor = cursor_field(RANK)


class Player(Shape):
    """A record on the ladder. It outlives its games."""

    name = fields.String(**about("As it was registered."))
    bot = fields.Boolean(**about("One of the service's own bots, there as a landmark."))
    rating = fields.Float(**about("Estimated strength. Everyone starts at 1500."))
    uncertainty = fields.Float(**about("The rating's standard deviation. It starts at 500."))
    games = fields.Integer(**about("Rated games that have been counted."))
    wins = fields.Integer(**about("Of those, won."))
    draws = fields.Integer(**about("Drawn."))
    losses = fields.Integer(**about("Lost, left or timed out."))


class Registration(Shape):
    """A player and their token."""

    player = fields.Nested(Player, **about("The record."))
    token = fields.String(**about("Shown only now: keep it. It opens all of this player's seats."))


class PlayerPage(Shape):
    """Some players, the best first."""

    items = list_of(Player, "The players.")
    next_cursor = fields.String(**about("The next page's `cursor`; null on the last.", null=True))


@Endpoint(
    *("POST", "/v1/players", "players.register", Registration, 201),
    body=RegisterRequest,
    limit="register",
    errors=("name_taken",),
    example={"name": "ada-bot"},
)
def register(call: Call) -> Response:
    """Register a player

    Only the ladder needs this: guests play without it. A lost token cannot be recovered.
    """
    standing, token = call.service.players.register(call.body["name"], call.attempt(Caller()))
    return call.json({"player": ratings.shown(standing), "token": token}, 201)


@Endpoint("GET", "/v1/players/{name}", "players.get", Player)
def get(call: Call, name: str) -> Response:
    """Get a player's record"""
    return call.json(ratings.shown(call.service.players.get(name).standing))


@Endpoint("GET", "/v1/leaderboard", "players.leaderboard", PlayerPage, query=BoardQuery)
def leaderboard(call: Call) -> Response:
    """Get the leaderboard

    Every player, and the service's three bots, by rating.
    """
    page, cursor = call.service.players.leaderboard(
        call.query.get("limit", PAGE), call.query.get("cursor")
    )
    return call.json(
        {"items": [ratings.shown(standing) for standing in page], "next_cursor": cursor}
    )


@Endpoint("GET", "/v1/me", "me.get", Player, token="required")
def me(call: Call) -> Response:
    """Get your own record"""
    return get(call, call.player().player or "")


@Endpoint("GET", "/v1/me/games", "me.games", shapes.GamePage, query=PageQuery, token="required")
def my_games(call: Call) -> Response:
    """List your unfinished games

    Those that you are still in, as you see them. A bot that crashed picks them up here.
    """
    caller, query = call.player(), call.query
    tables, cursor = call.service.players.unfinished(
        caller, query.get("limit", PAGE), query.get("cursor")
    )
    games = [seen(table, caller, caller.seat_at(table)) for table in tables]
    return call.json({"items": games, "next_cursor": cursor})


@Endpoint("POST", "/v1/me/token", "me.rotate_token", Registration, token="required")
def rotate_token(call: Call) -> Response:
    """Replace your token

    The old one stops working at once, in games in progress too, and so do its stream keys and its
    open streams. Only a retry with the same `Idempotency-Key` may still carry it.
    """
    old = call.token() or ""
    standing, token = call.service.players.rotate(old, call.attempt(Caller.guest(old)))
    return call.json({"player": ratings.shown(standing), "token": token})
