"""Decides whether a command to Redis waits until a replica has it.

Routes that change something, and all jobs, run inside `durably()`. The choice is a context
variable, because it must reach every command that a view or a handler leads to.
"""

from contextlib import AbstractContextManager
from contextvars import ContextVar

from quatro.store.scopes import Scope

_is_durable = ContextVar("is_durable", default=False)


def durably() -> AbstractContextManager[None]:
    """Return a context in which a command returns only what a failover would keep."""
    return Scope(_is_durable, True)


def without_replicas() -> AbstractContextManager[None]:
    """Return a context that suspends `durably`, for a step on which no change rests."""
    return Scope(_is_durable, False)


def is_durable() -> bool:
    """Return True if a command that is sent now must wait for replicas."""
    return _is_durable.get()
