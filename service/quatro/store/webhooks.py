"""Counts deliveries to webhooks. The counts are in Redis, since a job worker serves no metrics."""

from typing import NamedTuple

from quatro.store import keys
from quatro.store.connection import Connection, Script
from quatro.store.durability import without_replicas

_COUNT = Script("count")


class DeliveryCounts(NamedTuple):
    """How many deliveries have succeeded and failed. The field names are stored keys."""

    delivered: int
    failed: int


def count_delivery(connection: Connection, *, failed: bool) -> None:
    """Add one to the count of successful or of failed deliveries to webhooks."""
    with without_replicas():
        connection.run(_COUNT, [keys.DELIVERIES], DeliveryCounts._fields[failed])


def read_counts(connection: Connection) -> DeliveryCounts:
    """Return how many deliveries to webhooks have succeeded and failed."""
    stored = connection.call("HMGET", keys.DELIVERIES, *DeliveryCounts._fields)
    return DeliveryCounts._make(int(number or 0) for number in stored)
