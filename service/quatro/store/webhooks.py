"""The counts of deliveries. They are in Redis, since a job worker serves no metrics."""

from typing import NamedTuple

from quatro.store import keys
from quatro.store.connection import Connection, Script
from quatro.store.durability import without_replicas

_COUNT = Script("count")


class Counts(NamedTuple):
    delivered: int
    failed: int


def count_delivery(connection: Connection, *, failed: bool) -> None:
    with without_replicas():
        connection.run(_COUNT, [keys.DELIVERIES], Counts._fields[failed])


def read_counts(connection: Connection) -> Counts:
    stored = connection.call("HMGET", keys.DELIVERIES, *Counts._fields)
    return Counts._make(int(number or 0) for number in stored)
