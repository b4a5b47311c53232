"""Setting a seat's webhook, and carrying it into a rematch.

A webhook is erased after its game's last delivery, and a rematch may be asked for weeks later. So
the seat also keeps it sealed with its token, which Redis does not hold and that request brings.
"""

import hashlib
import secrets
from base64 import b64decode, b64encode
from dataclasses import replace

import orjson

from quatro.games.playing import require_seat
from quatro.games.repository import GameRepository
from quatro.model import Game, Seat, refusals
from quatro.model.webhook import Webhook
from quatro.players.credentials import Caller, digest


def new_webhook(caller: Caller, client: str, url: str, secret: str | None) -> Webhook:
    return Webhook(
        id=secrets.token_hex(12), url=url, secret=secret, client=client, proof=caller.proof or ""
    )


def get_seat_webhook(game: Game, caller: Caller) -> Webhook | None:
    webhook = game.webhook_of(require_seat(caller, game.header))
    return webhook if webhook and webhook.proof == caller.proof else None


def set_for_seat(
    games: GameRepository, game_id: str, caller: Caller, webhook: Webhook | None
) -> None:
    def change(game: Game, now: int) -> int:
        seat = require_seat(caller, game.header)
        if webhook and game.result:
            raise refusals.game_over(abandoned=game.abandoned)
        game.set_webhook(seat, webhook, sealed=_seal(webhook, caller) if webhook else None)
        return seat

    games.change(game_id, change)


def carry_over(seat: Seat, old: Caller, holder: Caller, client: str) -> Seat:
    """The seat for a rematch: with its own webhook, or else with its player's."""
    if not (opened := _unseal(seat.sealed_webhook, old)):
        return replace(seat, webhook=holder.webhook, sealed_webhook=None)
    webhook = new_webhook(holder, client, *opened)
    return replace(seat, webhook=webhook, sealed_webhook=_seal(webhook, holder))


def _seal(webhook: Webhook, caller: Caller) -> str:
    hidden = _mask(orjson.dumps((webhook.url, webhook.secret)), caller, nonce=webhook.id)
    return f"{webhook.id} {_key_name(caller)} {b64encode(hidden).decode()}"


def _unseal(sealed: str | None, caller: Caller) -> tuple[str, str | None] | None:
    """None if there is none, or if a token that has since been replaced sealed it."""
    nonce, key_name, hidden = sealed.split(" ") if sealed else ("", "", "")
    if key_name != _key_name(caller):
        return None
    url, secret = orjson.loads(_mask(b64decode(hidden), caller, nonce))
    return url, secret


def _key_name(caller: Caller) -> str:
    return digest("sealed by", caller.token or "", size=9)


def _mask(text: bytes, caller: Caller, nonce: str) -> bytes:
    """SHAKE as a stream cipher, so masking again gives the text back."""
    stream = hashlib.shake_256(f"{nonce} {caller.token}".encode()).digest(len(text))
    return bytes(a ^ b for a, b in zip(text, stream, strict=True))
