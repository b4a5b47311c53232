"""A front end for games over days. It holds no connection and no timer.

`say` stands for posting in a chat, and the commands for what people type there. Seats are kept in
files, so the program may stop at any time.
"""

import json
import os
import secrets
from base64 import b64encode
from pathlib import Path

import click
from flask import Flask, abort, request
from standardwebhooks import Webhook, WebhookVerificationError

from quatro_sdk import Quatro, QuatroError
from quatro_sdk.models import Delivery

app = Flask(__name__)
quatro = Quatro()  # at QUATRO_URL
OWN_URL = os.environ.get("FAMILY_URL", "http://127.0.0.1:5000")
THREE_DAYS = 3 * 24 * 3600
EXAMPLES = {"place": "R2 3", "swap": "swap 1 5", "exchange": "exchange R2"}


def file_of(name: str) -> Path:
    return Path(f"{name}.seat.json")


def say(name: str, text: str, picture: bytes) -> None:
    Path(f"{name}.png").write_bytes(picture)
    print(f"To {name}: {text}", flush=True)


@app.cli.command("new")
@click.argument("names", nargs=2)
def new_game(names: tuple[str, str]) -> None:
    host = quatro.games.create(name=names[0], first_seat=0, turn_seconds=THREE_DAYS)
    guest = quatro.games.join(host.game.id, name=names[1])
    for name, seating in zip(names, (host, guest), strict=True):
        secret = f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"
        seat = {"game": host.game.id, "token": seating.token, "secret": secret}
        file_of(name).touch(mode=0o600)
        file_of(name).write_text(json.dumps(seat))
        own = quatro.with_token(seating.token)
        own.games.set_webhook(host.game.id, f"{OWN_URL}/turns/{name}", secret=secret)


@app.cli.command("play")
@click.argument("name")
@click.argument("words", nargs=-1, required=True)
def play(name: str, words: tuple[str, ...]) -> None:
    if not file_of(name).exists():
        raise click.ClickException(f"{name} has no seat; start a game with `flask new`")
    seat = json.loads(file_of(name).read_text())
    moves = quatro.with_token(seat["token"]).moves
    try:
        match words:
            case ("swap", left, right) if (left + right).isdecimal():
                game = moves.swap(seat["game"], [int(left), int(right)])
            case ("exchange", tile):
                game = moves.exchange(seat["game"], tile)
            case (tile, column) if column.isdecimal():
                game = moves.place(seat["game"], tile, int(column))
            case _:
                raise click.ClickException(f"Write a move such as {', '.join(EXAMPLES.values())}")
    except QuatroError as error:
        raise click.ClickException(str(error)) from None
    if game.legal_moves and game.phase:  # a turn is told only once
        print(f"To {name}: Your turn goes on. Write a move such as {EXAMPLES[game.phase]}.")


@app.post("/turns/<name>")
def told(name: str) -> str:
    if not file_of(name).exists():
        abort(410)
    seat = json.loads(file_of(name).read_text())
    try:
        signed = Webhook(seat["secret"]).verify(request.get_data(), dict(request.headers))
    except WebhookVerificationError:
        abort(401)
    game = Delivery.model_validate(signed).game
    if game.result:
        winners = " and ".join(game.seats[number].name for number in game.result.winners)
        text = f"The game is over. {winners or 'No one'} won."
    else:
        text = f"It is your turn. You hold {' '.join(tile.code for tile in game.hand)}."
    say(name, text, quatro.with_token(seat["token"]).games.png(game.id, hand=True))
    return "ok"
