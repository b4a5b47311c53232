"""Who is asking. Redis holds only hashes of tokens and of idempotency keys."""

from __future__ import annotations

import hashlib
import hmac
import re
import secrets
from binascii import b2a_base64
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from quatro.refusal import Refusal
from quatro.table import Table

SEAT_TOKEN = re.compile(r"qs_[0-9a-f]{40}")
RECEIPT_MILLISECONDS = 24 * 3600 * 1000

_URL_SAFE = bytes.maketrans(b"+/", b"-_")


def digest(*parts: str, size: int = 18) -> str:
    hashed = hashlib.sha256("\n".join(parts).encode()).digest()
    return b2a_base64(hashed[:size], newline=False).translate(_URL_SAFE).decode()


def derive_token(secret: str, purpose: str, prefix: str = "qs_") -> str:
    return prefix + hmac.digest(secret.encode(), purpose.encode(), "sha256")[:20].hex()


@dataclass(slots=True, repr=False)
class Caller:
    """A spectator by default."""

    token: str | None = None
    proof: str | None = None  # the hash of the token
    player: str | None = None
    stream_key: str | None = None  # a guest's, when given in place of a token
    recheck: Callable[[], object] | None = None  # raises once a player's token has been rotated
    channel: str | None = None  # where that rotation is announced

    @staticmethod
    def guest(token: str) -> Caller:
        return Caller(token, digest(token))

    @property
    def occupant(self) -> str | None:
        return f"@{self.player}" if self.player else self.proof

    def seat_at(self, table: Table) -> int | None:
        """Asked of every state that is shown, because a seat can change hands before the start."""
        if self.stream_key and not self.proof:
            self.proof = _guest_with_key(table, self.stream_key)
        seat = table.header.seat_of.get(self.occupant)
        if seat is None and self.proof and not self.player:
            detail = "This token has no seat in this game; send the one from this game's Seating"
            raise Refusal("unauthorized", f"{detail}, or none to watch")
        return seat

    def own_seat_at(self, table: Table) -> int:
        seat = self.seat_at(table)
        if seat is None:
            raise Refusal("unauthorized", "You have no seat in this game; join it first")
        return seat

    def key_for(self, game_id: str) -> str:
        """A key for the stream's URL, which reads this caller's view and can do nothing else."""
        key = stream_key(self.proof or "", game_id)
        return f"{self.player}.{key}" if self.player else key


def stream_key(proof: str, game_id: str) -> str:
    return digest("stream", proof, game_id)


def wrong_stream_key() -> Refusal:
    return Refusal("unauthorized", "This key opens no seat; use the Game's present `stream_url`")


def _guest_with_key(table: Table, key: str) -> str:
    for _, seat in table.header.taken:
        proof = None if seat.player else seat.occupant
        if proof and hmac.compare_digest(stream_key(proof, table.id).encode(), key.encode()):
            return proof
    raise wrong_stream_key()


class Receipt(NamedTuple):
    at: int
    seat: int


@dataclass(slots=True, repr=False)
class Attempt:
    """A request that may come again: its Idempotency-Key, scoped to the path and the credential."""

    name: str  # under which its receipt is stored; empty with no key
    secret: str
    body: str = ""

    @staticmethod
    def of(key: str | None, scope: str, body: bytes) -> Attempt:
        if key is None:
            return ONCE
        # The body's hash is keyed, or Redis would give away an age to anyone who tried them all.
        return Attempt(digest(key, scope, size=12), key + scope, digest(key, body.decode(), size=6))

    def token(self, salt: str, at: int, prefix: str = "qs_") -> str:
        """The same for a retry, and for no one who lacks the key."""
        return derive_token(salt, f"{self.secret or secrets.token_hex(32)}\n{at}", prefix)

    def dump(self, receipt: Receipt) -> tuple[str, bytes] | None:
        return (self.name, orjson.dumps((self.body, *receipt))) if self.name else None

    def load(self, stored: bytes | None, now: int) -> Receipt | None:
        if not stored:
            return None
        body, at, seat = orjson.loads(stored)
        if now - at > RECEIPT_MILLISECONDS:
            return None
        self.check_same(body)
        return Receipt(at, seat)

    def check_same(self, body: str) -> None:
        if body != self.body:
            detail = "This Idempotency-Key was used with another body; make one for each request"
            raise Refusal("idempotency_mismatch", detail)


ONCE = Attempt("", "")
