"""This module sets a seat's webhook, and carries it into a rematch.

A webhook is erased after its game's last delivery, but a rematch may be asked for weeks later. So
the seat also keeps the webhook encrypted, or "sealed", with the seat's token. Redis does not hold
that token, and the request for a rematch brings it.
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
    """Return a webhook with a fresh id, tied to the caller's token and IP address."""
    return Webhook(
        id=secrets.token_hex(12), url=url, secret=secret, client=client, proof=caller.proof or ""
    )


def get_seat_webhook(game: Game, caller: Caller) -> Webhook | None:
    """Return the webhook of the caller's seat, or None unless their present token set one."""
    webhook = game.webhook_of(require_seat(caller, game.header))
    return webhook if webhook and webhook.proof == caller.proof else None


def set_for_seat(
    games: GameRepository, game_id: str, caller: Caller, webhook: Webhook | None
) -> None:
    """Set the webhook of the caller's seat, or remove it if given None.

    Raises a Refusal on an attempt to set one after the game is over.
    """

    def change(game: Game, now: int) -> int:
        seat = require_seat(caller, game.header)
        if webhook and game.result:
            raise refusals.game_over(abandoned=game.abandoned)
        game.set_webhook(seat, webhook, sealed=_seal(webhook, caller) if webhook else None)
        return seat

    games.change(game_id, change)


def carry_into_rematch(seat: Seat, old_caller: Caller, new_caller: Caller, client: str) -> Seat:
    """Return the seat with its webhook for a rematch: the one sealed in it, or else its player's.

    `old_caller` has the token of the old game, and `new_caller` has the token of the rematch.
    """
    if not (unsealed := _unseal(seat.sealed_webhook, old_caller)):
        return replace(seat, webhook=new_caller.webhook, sealed_webhook=None)
    webhook = new_webhook(new_caller, client, *unsealed)
    return replace(seat, webhook=webhook, sealed_webhook=_seal(webhook, new_caller))


def _seal(webhook: Webhook, caller: Caller) -> str:
    """Return the webhook's URL and secret as one string, encrypted with the caller's token."""
    encrypted = _mask(orjson.dumps((webhook.url, webhook.secret)), caller, nonce=webhook.id)
    return f"{webhook.id} {_token_fingerprint(caller)} {b64encode(encrypted).decode()}"


def _unseal(sealed: str | None, caller: Caller) -> tuple[str, str | None] | None:
    """Decrypt a sealed webhook with the caller's token, and return its URL and secret.

    Returns None if nothing is sealed, or if the token that sealed it has since been replaced.
    """
    nonce, fingerprint, encrypted = sealed.split(" ") if sealed else ("", "", "")
    if fingerprint != _token_fingerprint(caller):
        return None
    url, secret = orjson.loads(_mask(b64decode(encrypted), caller, nonce))
    return url, secret


def _token_fingerprint(caller: Caller) -> str:
    """Return a short hash of the caller's token, which shows which token sealed a webhook."""
    return digest("sealed by", caller.token or "", size=9)


def _mask(text: bytes, caller: Caller, nonce: str) -> bytes:
    """Encrypt or decrypt `text` with the caller's token.

    This uses SHAKE as a stream cipher, so masking the result again gives the text back.
    """
    stream = hashlib.shake_256(f"{nonce} {caller.token}".encode()).digest(len(text))
    return bytes(a ^ b for a, b in zip(text, stream, strict=True))
