"""This module sets a seat's webhook or its link to its player's, and carries it into a rematch.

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


def new_webhook(caller: Caller, client: str, now: int, url: str, secret: str | None) -> Webhook:
    """Return a webhook with a fresh id, tied to the caller's token and IP address."""
    return Webhook(
        id=secrets.token_hex(12),
        url=url,
        secret=secret,
        client=client,
        proof=caller.proof or "",
        set_at=now,
    )


def is_own(webhook: Webhook, caller: Caller) -> bool:
    """Return True if a seat's webhook is no link, and was set with the caller's present token."""
    return not webhook.is_link and webhook.proof == caller.proof


def get_seat_webhook(game: Game, caller: Caller) -> Webhook | None:
    """Return the webhook that applies to the caller's seat: its own, or else the player's.

    A player's active webhook is shown with the failures of this seat alone.
    """
    held = game.webhook_of(require_seat(caller, game.header))
    if held and is_own(held, caller):
        return held
    inherited = caller.webhook
    if not inherited or (game.result and not held):
        return None
    if inherited.given_up:
        return inherited
    link = held if held and held.id == inherited.id else Webhook(id=inherited.id)
    return replace(inherited, failures=link.failures, last_error=link.last_error)


def set_for_seat(games: GameRepository, game_id: str, caller: Caller, webhook: Webhook) -> None:
    """Give the caller's seat a webhook of its own. Raises a Refusal if the game is over."""

    def change(game: Game, now: int) -> int:
        seat = require_seat(caller, game.header)
        if game.result:
            raise refusals.game_over(abandoned=game.abandoned)
        game.set_webhook(seat, webhook, sealed=_seal(webhook, caller))
        return seat

    games.change(game_id, change)


def remove_from_seat(games: GameRepository, game_id: str, caller: Caller) -> None:
    """Remove a seat's own webhook. While the game lasts, its player's webhook takes over."""

    def change(game: Game, now: int) -> int:
        seat = require_seat(caller, game.header)
        if game.result:
            game.set_webhook(seat, None, sealed=None)
        else:
            link_to_player(game, seat, caller, now)
        return seat

    games.change(game_id, change)


def link_to_player(game: Game, seat: int, caller: Caller, now: int) -> None:
    """Replace a seat's webhook with a link to the caller's, or with none if they have none.

    A seat that already has that link keeps its progress. The game is not committed.
    """
    held, link = game.webhook_of(seat), caller.webhook_link
    if held and link and held.id == link.id:
        return
    if held and link and not held.is_link:
        link = replace(link, set_at=now)  # Until now, the seat's own webhook was the one to ask.
    game.set_webhook(seat, link, sealed=None)


def follow_player_webhook(games: GameRepository, game_id: str, caller: Caller) -> None:
    """Link the player's seat in a game to their present webhook, unless it has one of its own."""

    def change(game: Game, now: int) -> int:
        seat = game.header.seat_by_occupant.get(caller.occupant)
        if seat is not None and not game.result:
            held = game.webhook_of(seat)
            if not held or not is_own(held, caller):
                link_to_player(game, seat, caller, now)
        return 0

    games.change(game_id, change)


def carry_into_rematch(
    seat: Seat, old_caller: Caller, new_caller: Caller, *, client: str, now: int
) -> Seat:
    """Return the seat with its webhook for a rematch: the one sealed in it, or else its player's.

    `old_caller` has the token of the old game, and `new_caller` has the token of the rematch.
    """
    if not (unsealed := _unseal(seat.sealed_webhook, old_caller)):
        return replace(seat, webhook=new_caller.webhook_link, sealed_webhook=None)
    webhook = new_webhook(new_caller, client, now, *unsealed)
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
