"""Counting a client's requests, across all servers."""

from quatro.store import keys
from quatro.store.connection import Connection, Script

_LIMIT = Script("limit")


def try_spend(
    connection: Connection, name: str, client: str, *, now: int, allowed: int, window: int
) -> int:
    """Count one request, or return the milliseconds until one is allowed."""
    cost = f"{window / allowed:.3f}"
    return int(connection.run(_LIMIT, [keys.limit(name, client)], now, cost, window))
