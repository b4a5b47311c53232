"""A request that succeeds, for any operation of the spec."""

import secrets

from tests.support.api import APP_KEY, ok
from tests.support.batches import entry
from tests.support.contract import spec
from tests.support.ladder import Player
from tests.support.positions import NO_RED
from tests.support.servers import eventually
from tests.support.tournaments import Cup


def operations():
    return {
        operation["operationId"]: (method.upper(), path, operation)
        for path, by_method in spec()["paths"].items()
        for method, operation in by_method.items()
    }


def request_for(api, name):
    """Its method, path, token and body. By default: its example, about a game that has ended."""
    method, path, operation = operations()[name]
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
    body, player = body.get("example"), Player(api)
    if name.startswith("tournaments."):
        cup = Cup(player, bots=["random"], games=1)
        ok(cup.enter(player))
        if name in ("tournaments.games", "tournaments.replays"):
            ok(cup.start())
            ok(eventually(lambda: cup.seat_of(player)).act("leave"))
            cup.until_over()
        return method, path.format(id=cup.id, name=player.name), player.token, body
    if name == "app.sign_in":
        return method, path, APP_KEY, {**body, "id": secrets.token_hex(6)}
    if name == "games.batch":
        seat, _ = api.position("R2 / Y5")
        return method, path, player.token, {"games": [entry(seat, 2, "R2 0")]}
    if name.endswith("webhook"):  # in a game that never begins, so that nothing is sent there
        seat = api.create()
        path, token = path.format(id=seat.id), seat.token if "{id}" in path else player.token
        if method != "PUT":
            ok(api.request("PUT", path, token, json={"url": "https://bot.invalid/"}))
        return method, path, token, body
    if name in ("games.join", "games.add_bot"):
        seat = api.create()
    elif name == "moves.exchange":
        (seat, _), body = api.position("R0 / Y5", NO_RED), {"tile": "R0"}
    else:
        seat, _ = api.position("R2 G1S / Y5", "R0|R4|R5")
        if name == "moves.swap":
            seat.play("G1S 6")
        elif name not in ("moves.play", "moves.place", "games.leave"):
            seat.play("R2 3")
    if name == "players.register":
        body = {"name": secrets.token_hex(6)}
    if name == "matchmaking.seek":
        body = {"players": 3, "bot_after": 0}
    token = seat.token if "{id}" in path else player.token
    if name in ("games.decline", "me.invitations", "me.notices"):
        seat, token = api.create(Player(api).token, invite=[player.name]), player.token
    if name in ("players.games", "players.replays"):
        ok(api.create(player.token, bots=["random"]).act("leave"))
        eventually(player.history)
    return method, path.format(id=seat.id, name=player.name, other="careful"), token, body
