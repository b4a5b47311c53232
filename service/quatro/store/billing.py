"""Decides who pays, out of their memory quota, for what a script adds to Redis.

`Quota.charging` names the payer, and `Connection.run` asks and charges that payer. The payer is a
context variable, because it must reach every script that a view or a handler leads to.
"""

from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Protocol

from quatro.store.node import Argument
from quatro.store.scopes import Scope

ENTRY_BYTES = 80  # Redis spends this on a key, a field or a member, besides its text.


class Payer(Protocol):
    """The client that answers for the bytes that are being stored."""

    is_exempt: bool  # An exempt payer may write even to a full Redis.

    def admit(self) -> None:
        """Raise StorageFull unless the payer may store more."""

    def charge(self, size: int) -> None:
        """Add this many bytes to what the payer has stored. A negative size is a refund."""


class _NoOne:
    """The payer for the service's own small writes, which even a full Redis must take."""

    is_exempt = True

    def admit(self) -> None:
        """Admit every write."""

    def charge(self, size: int) -> None:
        """Charge nothing."""


EXEMPT: Payer = _NoOne()

_payer: ContextVar[Payer | None] = ContextVar("payer", default=None)


def billed_to(payer: Payer | None) -> AbstractContextManager[None]:
    """Return a context that charges what is stored in it to this payer, or with None to no one."""
    return Scope(_payer, payer)


def current_payer() -> Payer | None:
    """Return the payer that the enclosing `billed_to` block names, or None outside one."""
    return _payer.get()


def footprint(*parts: Argument) -> int:
    """Return about how many bytes a key, a field or a member made of these parts takes."""
    return ENTRY_BYTES + sum(8 if isinstance(part, int) else len(part) for part in parts)
