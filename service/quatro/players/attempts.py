"""Requests that may come again. Redis holds only hashes of their idempotency keys."""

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
    at: int
    seat: int


@dataclass(slots=True, kw_only=True, repr=False)
class Attempt:
    """One request's Idempotency-Key, scoped to its path and its credential."""

    receipt_name: str = ""  # under which its receipt is stored; empty with no key
    secret: str = ""
    body: str = ""

    @staticmethod
    def from_key(key: str | None, scope: str, body: bytes) -> Attempt:
        if key is None:
            return UNKEYED_ATTEMPT
        return Attempt(
            receipt_name=digest(key, scope, size=12),
            secret=key + scope,
            # Keyed, or Redis would give away an age to anyone who tried them all.
            body=digest(key, body.decode(), size=6),
        )

    def make_token(self, salt: str, at: int, prefix: str = "qs_") -> str:
        """The same for a retry, and for no one who lacks the key."""
        return derive_token(salt, f"{self.secret or secrets.token_hex(32)}\n{at}", prefix)

    def keeping(self, value: bytes) -> StoredReceipt | None:
        return StoredReceipt(self.receipt_name, value) if self.receipt_name else None

    def dump_receipt(self, receipt: Receipt) -> StoredReceipt | None:
        return self.keeping(orjson.dumps((self.body, *receipt)))

    def load_receipt(self, stored: bytes | None, now: int) -> Receipt | None:
        if not stored:
            return None
        body, at, seat, *_ = orjson.loads(stored)
        if now - at > RECEIPT_TTL_MS:
            return None
        self.check_same(body)
        return Receipt(at=at, seat=seat)

    def check_same(self, body: str) -> None:
        if not self.body.startswith(body):  # a packed game keeps only the start of it
            detail = "This Idempotency-Key was used with another body; make one for each request"
            raise Refusal(Code.IDEMPOTENCY_MISMATCH, detail)


UNKEYED_ATTEMPT = Attempt()
