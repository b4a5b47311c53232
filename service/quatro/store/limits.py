"""Counts a client's requests against its rate limits, across all servers."""

from quatro.store import keys
from quatro.store.connection import Connection, Script

_LIMIT = Script("limit")


def try_spend(
    connection: Connection,
    name: str,
    client: str,
    *,
    now: int,
    allowed: int,
    window: int,
    count: int,
) -> int:
    """Count requests and return 0, or return the milliseconds to wait if over the limit.

    The limit called `name` permits `allowed` requests in `window` milliseconds.
    """
    cost = f"{window * min(1, count / allowed):.3f}"
    return int(connection.run(_LIMIT, [keys.limit(name, client)], now, cost, window))
