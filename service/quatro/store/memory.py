"""Reads how full Redis's memory is."""

from typing import NamedTuple

from quatro.store.connection import Connection
from quatro.store.failures import CommandRejected


class MemoryUsage(NamedTuple):
    """The bytes that a Redis node uses, and the most that it may use."""

    used: int
    limit: int  # This is 0 if Redis has no limit.

    @property
    def fraction_used(self) -> float:
        """The fraction of the limit that is in use, or 0 if there is no limit."""
        return self.used / self.limit if self.limit else 0


def fullest_node_usage(connection: Connection) -> MemoryUsage:
    """Return the memory usage of the fullest primary, or zeros if Redis does not reveal it."""
    try:
        nodes = [
            MemoryUsage(
                used=int(info.get("used_memory", 0))
                - int(info.get("mem_not_counted_for_evict", 0)),
                limit=int(info.get("maxmemory", 0)),
            )
            for info in connection.info("memory")
        ]
    except CommandRejected:
        nodes = []
    return max(
        nodes,
        key=lambda node: (node.fraction_used, node.used),
        default=MemoryUsage(used=0, limit=0),
    )
