"""A bot is one function, `choose(game) -> move`. These play it through whole games."""

import logging
import math
from collections.abc import Callable
from typing import Any, TypeAlias

from quatro_sdk._moves import AnyMove
from quatro_sdk.client import Quatro
from quatro_sdk.errors import Conflict
from quatro_sdk.models import Game

Chooser: TypeAlias = Callable[[Game], AnyMove]

# The game moved on while the bot was thinking. Any other refusal is the bot's own mistake.
_OVERTAKEN = ("stale_version", "not_your_turn", "game_over")

log = logging.getLogger("quatro_sdk")


def run_bot(
    choose: Chooser, url: str | None = None, game_id: str | None = None, **options: Any
) -> Game:
    """Create a game, or join `game_id`, and play it out. Returns the last Game.

    `options` are those of `games.create` or `games.join`. A new game is against the `careful` bot,
    unless they name `bots`, `players` or `public`.
    """
    with Quatro(url, retries=8) as client:
        if game_id:
            seating = client.games.join(game_id, **options)
        else:
            if not options.keys() & {"bots", "players", "public"}:
                options["bots"] = ["careful"]
            seating = client.games.create(**options)
            if seating.game.status == "waiting":
                log.warning("Waiting for others to join game %s.", seating.game.id)
        return play_seat(choose, client.with_token(seating.token), seating.game)


def play_seat(choose: Chooser, client: Quatro, game: Game | str) -> Game:
    """Play the client's seat until the game is over or the seat is out, one request a move.

    Once the service has answered the client, it sits out any outage. What `choose` raises, and an
    illegal move's Conflict, reach the caller.
    """
    me = client.with_token(client.token, retries=math.inf)
    if isinstance(game, str):
        game = me.games.get(game)
    if game.you is None:
        raise ValueError("This client has no seat in the game; give it the Seating's token")
    while not game.result and not any(seat.out for seat in game.seats if seat.seat == game.you):
        if not game.legal_moves:
            game = me.games.get(game.id, wait="turn")
            continue
        game_id, version = game.id, game.version
        move = choose(game)
        try:
            game = me.moves.play(game_id, move, version=version, wait="turn")
        except Conflict as refusal:
            if refusal.code not in _OVERTAKEN:
                raise
            game = me.games.get(game_id, wait="turn")
    return game
