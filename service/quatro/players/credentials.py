"""Who is asking. Redis holds only hashes of tokens."""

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
    hashed = hashlib.sha256("\n".join(parts).encode()).digest()
    return b2a_base64(hashed[:size], newline=False).translate(_URL_SAFE).decode()


def derive_token(secret: str, purpose: str, prefix: str = "qs_") -> str:
    return prefix + hmac.digest(secret.encode(), purpose.encode(), "sha256")[:20].hex()


@dataclass(slots=True, kw_only=True, repr=False)
class Caller:
    """A spectator by default. A player has been verified; a guest can only be, by a game."""

    token: str | None = None
    proof: str | None = None  # the hash of the token
    player: str | None = None
    webhook: Webhook | None = None  # for each seat that this player takes

    @staticmethod
    def guest(token: str) -> Caller:
        return Caller(token=token, proof=digest(token))

    @property
    def occupant(self) -> str | None:
        return f"@{self.player}" if self.player else self.proof

    def stream_key_for(self, game_id: str) -> str:
        """A key for the stream's URL, which reads this caller's view and can do nothing else."""
        key = stream_key(self.proof or "", game_id)
        return f"{self.player}.{key}" if self.player else key


@lru_cache(maxsize=4096)  # every answer to a seat has it
def stream_key(proof: str, game_id: str) -> str:
    return digest("stream", proof, game_id)


def is_stream_key(given: str, proof: str, game_id: str) -> bool:
    return hmac.compare_digest(stream_key(proof, game_id).encode(), given.encode())


def wrong_stream_key() -> Refusal:
    detail = "This key opens no seat; use the Game's present `stream_url`"
    return Refusal(Code.UNAUTHORIZED, detail, params={"reason": "unknown"})
