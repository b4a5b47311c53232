"""Counting a client's requests, across all servers."""

from quatro.store import keys
from quatro.store.connection import Connection, Script

_LIMIT, _WEIGH = Script("limit"), Script("weigh")


def spend(
    connection: Connection, name: str, client: str, *, now: int, allowed: int, window: int
) -> int:
    """Count one request, or return the milliseconds until one is allowed."""
    cost = f"{window / allowed:.3f}"
    return int(connection.run(_LIMIT, [keys.limit(name, client)], now, cost, window))


def weigh(
    connection: Connection, client: str, *, now: int, more: int, most: int, fades_in: int
) -> bool:
    """Add to the bytes that a client has stored, unless they are over `most` already."""
    return bool(connection.run(_WEIGH, [keys.limit("weight", client)], now, more, most, fades_in))
