"""This module recognises a retried request by its Idempotency-Key.

A request that changes something stores a receipt, from which a retry gets the same answer. Redis
holds only hashes of the keys.
"""

from __future__ import annotations

import secrets
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from quatro.errors import Code, Refusal
from quatro.players.credentials import derive_token, digest
from quatro.store.clock import DAY_MS
from quatro.store.games import StoredReceipt

RECEIPT_TTL_MS = DAY_MS


class Receipt(NamedTuple):
    """Records when a request changed a game, and for which seat, in order to answer a retry."""

    at: int
    seat: int


@dataclass(slots=True, kw_only=True, repr=False)
class Attempt:
    """One request's Idempotency-Key, scoped to its path and its credential."""

    receipt_name: str = ""  # It is empty if the request has no key.
    secret: str = ""
    body_digest: str = ""

    @staticmethod
    def from_key(key: str | None, scope: str, body: bytes) -> Attempt:
        """Return the attempt for a request's Idempotency-Key, or UNKEYED_ATTEMPT if it has none.

        `scope` holds the request's path and credential, so that a key means nothing elsewhere.
        """
        if key is None:
            return UNKEYED_ATTEMPT
        return Attempt(
            receipt_name=digest(key, scope, size=12),
            secret=key + scope,
            # The hash is keyed, or Redis would give away an age to anyone who tried every age.
            body_digest=digest(key, body.decode(), size=6),
        )

    def make_token(self, salt: str, at: int, prefix: str = "qs_") -> str:
        """Return a new token, which a retry with the same key, `salt` and `at` will get again.

        No one who lacks the key can derive the token. Without a key, the token is random.
        """
        return derive_token(salt, f"{self.secret or secrets.token_hex(32)}\n{at}", prefix)

    def receipt_holding(self, value: bytes) -> StoredReceipt | None:
        """Return a receipt that stores `value` for this request, or None if it has no key."""
        return StoredReceipt(self.receipt_name, value) if self.receipt_name else None

    def dump_receipt(self, receipt: Receipt) -> StoredReceipt | None:
        """Encode a game's receipt for storage, or return None if the request has no key."""
        return self.receipt_holding(orjson.dumps((self.body_digest, *receipt)))

    def load_receipt(self, stored: bytes | None, now: int) -> Receipt | None:
        """Decode a game's stored receipt, or return None if it is missing or has expired.

        Raises a Refusal if the key was first used with a different body.
        """
        if not stored:
            return None
        body_digest, at, seat, *_ = orjson.loads(stored)
        if now - at > RECEIPT_TTL_MS:
            return None
        self.check_same_body(body_digest)
        return Receipt(at=at, seat=seat)

    def check_same_body(self, stored_digest: str) -> None:
        """Raise a Refusal unless this request's body matches the digest from a stored receipt."""
        # A packed game keeps only the start of the digest.
        if not self.body_digest.startswith(stored_digest):
            detail = "This Idempotency-Key was used with another body; make one for each request"
            raise Refusal(Code.IDEMPOTENCY_MISMATCH, detail)


UNKEYED_ATTEMPT = Attempt()
