"""How full Redis is."""

from typing import NamedTuple

from quatro.store.connection import Connection
from quatro.store.failures import Rejected


class MemoryUsage(NamedTuple):
    used: int
    limit: int  # 0 with none

    @property
    def share(self) -> float:
        return self.used / self.limit if self.limit else 0


def fullest_node_usage(connection: Connection) -> MemoryUsage:
    """Of a cluster's masters. It is all zeros where Redis does not say."""
    try:
        nodes = [
            MemoryUsage(
                used=int(info.get("used_memory", 0))
                - int(info.get("mem_not_counted_for_evict", 0)),
                limit=int(info.get("maxmemory", 0)),
            )
            for info in connection.info("memory")
        ]
    except Rejected:
        nodes = []
    return max(
        nodes, key=lambda node: (node.share, node.used), default=MemoryUsage(used=0, limit=0)
    )
