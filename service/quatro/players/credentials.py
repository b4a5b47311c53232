"""This module identifies a caller by a token or a stream key. Redis holds only tokens' hashes."""

from __future__ import annotations

import hashlib
import hmac
import re
from binascii import b2a_base64
from dataclasses import dataclass
from functools import lru_cache

from quatro.errors import Code, Refusal
from quatro.model.webhook import Webhook

SEAT_TOKEN = re.compile(r"qs_[0-9a-f]{40}")

_URL_SAFE = bytes.maketrans(b"+/", b"-_")


def digest(*parts: str, size: int = 18) -> str:
    """Return the first `size` bytes of the parts' SHA-256 hash, in URL-safe base64."""
    hashed = hashlib.sha256("\n".join(parts).encode()).digest()
    return b2a_base64(hashed[:size], newline=False).translate(_URL_SAFE).decode()


def derive_token(secret: str, purpose: str, prefix: str = "qs_") -> str:
    """Return a token made from an HMAC of `purpose`, so the same inputs give the same token."""
    return prefix + hmac.digest(secret.encode(), purpose.encode(), "sha256")[:20].hex()


@dataclass(slots=True, kw_only=True, repr=False)
class Caller:
    """Whoever sent a request: a registered player, a guest with a seat's token, or a spectator.

    The default is a spectator. A player's token has already been verified, but a guest's can only
    be verified against a game's seats.
    """

    token: str | None = None
    proof: str | None = None  # This is the hash of the token.
    player: str | None = None
    display_name: str | None = None
    stored_webhook: str = ""  # This is a player's webhook, which few requests need parsed.

    @staticmethod
    def guest(token: str) -> Caller:
        """Return the caller who holds this seat token, without verifying the token."""
        return Caller(token=token, proof=digest(token))

    @property
    def occupant(self) -> str | None:
        """Return what identifies this caller in a seat: @ and a player's name, or a guest's proof.

        A spectator has None.
        """
        return f"@{self.player}" if self.player else self.proof

    @property
    def webhook(self) -> Webhook | None:
        """Return the player's own webhook as it was when they were identified, or None."""
        return Webhook.from_account(self.stored_webhook)

    @property
    def webhook_link(self) -> Webhook | None:
        """Return a link to the player's webhook for a seat, or None if they have no active one."""
        webhook = self.webhook
        return webhook and webhook.link_for_seat()

    def stream_key_for(self, game_id: str) -> str:
        """Return the key for this caller's stream URL in one game.

        The key can read this caller's view of that game, and can do nothing else.
        """
        key = stream_key(self.proof or "", game_id)
        return f"{self.player}.{key}" if self.player else key


@lru_cache(maxsize=4096)  # Every response to a seated caller includes the key.
def stream_key(proof: str, game_id: str) -> str:
    """Derive the read-only key for a game's stream from the hash of a token."""
    return digest("stream", proof, game_id)


def is_stream_key(given: str, proof: str, game_id: str) -> bool:
    """Return True if `given` is the stream key for this token hash and game, in constant time."""
    return hmac.compare_digest(stream_key(proof, game_id).encode(), given.encode())


def wrong_stream_key() -> Refusal:
    """Return the `unauthorized` Refusal for a stream key that matches no seat."""
    detail = "This key opens no seat; use the Game's present `stream_url`"
    return Refusal(Code.UNAUTHORIZED, detail, params={"reason": "unknown"})
