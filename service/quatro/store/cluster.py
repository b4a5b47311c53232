"""Sends each command to its node of a Redis Cluster.

redis-py's own cluster client is not used, because it cannot send a WAIT on the same connection as
the commands that the WAIT confirms.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from random import choice
from time import monotonic
from typing import Any

from redis.connection import AbstractConnection
from redis.crc import key_slot
from redis.exceptions import AskError, ClusterDownError, MovedError, RedisError

from quatro.store import keys
from quatro.store.connection import CommandThrottle, Connection
from quatro.store.failures import StorageUnavailable
from quatro.store.node import TOPOLOGY_CHECK_SECONDS, Address, Command, Node, routing_key

# A node is represented by the last of these keys that it holds. The heartbeat's key comes last, so
# that a heartbeat need not test its own node twice.
_KEY_IN_SLOT = {
    key_slot(key.encode()): key
    for key in (keys.ladder("board"), *(keys.lobby(b, "all") for b in keys.BUCKETS), keys.HEARTBEAT)
}


class ClusterConnection(Connection):
    """A connection to a Redis Cluster, which routes each command by its key's hash slot."""

    def __init__(
        self,
        seeds: Sequence[Address],
        node_at: Callable[[Address], Node],
        pool_size: int,
        throttle: CommandThrottle,
    ) -> None:
        super().__init__(pool_size, throttle)
        self._seeds = seeds
        self._known_addresses = list(seeds)  # Nodes are asked for the slot map in this order.
        self._node_at = cache(node_at)
        self._slots: list[tuple[range, Node]] = []
        self._next_refresh_at = 0.0

    def open(self) -> AbstractConnection:
        """Return a new pub/sub connection to a random seed node."""
        # Any node will do, since a cluster forwards published messages to all of them.
        return self._node_at(choice(self._seeds)).open()

    def is_total_outage(self, error: StorageUnavailable) -> bool:
        """Return False, because other nodes may be working while one is silent."""
        return False

    def key_on_each_node(self) -> list[str]:
        """Return one key for each primary node, by which a script can be routed to that node."""
        return list(self._retry_if_dropped(self._keys_by_node).values())

    def _nodes(self) -> list[Node]:
        """Return the cluster's primaries that hold our keys."""
        return list(self._keys_by_node())

    def _keys_by_node(self) -> dict[Node, str]:
        """Return each primary that holds our keys, mapped to one key that it holds."""
        return {self._node_for_slot(slot): key for slot, key in _KEY_IN_SLOT.items()}

    def _exchange(self, commands: Sequence[Command], is_durable: bool) -> list[Any]:
        """Send each command to the node that has its key, and return the replies in order."""
        indexes_by_node, replies = defaultdict[Node, list[int]](list), dict[int, Any]()
        for index, command in enumerate(commands):
            indexes_by_node[self._node_for_slot(key_slot(routing_key(command).encode()))].append(
                index
            )
        try:
            for node, indexes in indexes_by_node.items():
                node_replies = self._send_to_node(
                    node, [commands[index] for index in indexes], is_durable
                )
                replies.update(zip(indexes, node_replies, strict=True))
        except MovedError:
            self._next_refresh_at = 0
            raise
        # The node that gave us the slot map may be cut off, so ask another first.
        except ClusterDownError:
            self._known_addresses = [*self._known_addresses[1:], self._known_addresses[0]]
            raise
        return [replies[index] for index in range(len(commands))]

    def _send_to_node(self, node: Node, commands: Sequence[Command], is_durable: bool) -> list[Any]:
        """Send commands to one node and return the replies, following any ASK redirection.

        A redirection is raised instead if it is a MOVED, or if the commands must wait for replicas.
        """
        try:
            return node.exchange(commands, is_durable)
        except AskError as redirection:  # The slot is migrating to another node.
            if isinstance(redirection, MovedError) or (is_durable and node.replicas_wanted()):
                raise
            if len(commands) > 1:
                return [self._send_to_node(node, [each], is_durable)[0] for each in commands]
            return self._node_at(redirection.node_addr).exchange([("ASKING",), *commands])[1:]

    def _node_for_slot(self, slot: int) -> Node:
        """Return the primary that serves a hash slot, refreshing the slot map if it is stale."""
        if monotonic() >= self._next_refresh_at or not self._slots:
            self._next_refresh_at = monotonic() + TOPOLOGY_CHECK_SECONDS
            self._refresh_slots()
        for slots, node in self._slots:
            if slot in slots:
                return node
        raise ClusterDownError("No node has this slot")

    def _refresh_slots(self) -> None:
        """Reload the map from hash slots to nodes, from the first known node that answers."""
        for attempt, asked in enumerate(known := list(self._known_addresses), 1):
            try:
                (slot_ranges,) = self._node_at(asked).exchange([("CLUSTER", "SLOTS")])
                break
            except RedisError:
                # A node that failed is asked last next time.
                self._known_addresses.sort(key=asked.__eq__)
                if attempt == len(known):
                    raise
        slots = []
        for first, last, (host, port, *_), *replicas in slot_ranges:
            address = (host.decode() if host else asked[0], port)
            if address not in self._known_addresses:
                self._known_addresses.append(address)
            node = self._node_at(address)
            node.has_listed_replica = bool(replicas)
            slots.append((range(first, last + 1), node))
        self._slots = slots
