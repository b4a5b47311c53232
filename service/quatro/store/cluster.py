"""Sending each command to its node of a Redis Cluster.

redis-py's own client cannot keep a WAIT on the connection of the commands that it is about.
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
from quatro.store.node import TOPOLOGY_CHECK_SECONDS, Address, Command, Node, key_of

# The last key on a node stands for it, and a heartbeat need not try its own node twice.
_KEY_IN_SLOT = {
    key_slot(key.encode()): key
    for key in (keys.ladder("board"), *(keys.lobby(b, "all") for b in keys.BUCKETS), keys.HEARTBEAT)
}


class ClusterConnection(Connection):
    def __init__(
        self,
        seeds: Sequence[Address],
        node_at: Callable[[Address], Node],
        size: int,
        throttle: CommandThrottle,
    ) -> None:
        super().__init__(size, throttle)
        self._seeds = seeds
        self._known = list(seeds)  # in the order in which they are asked
        self._node_at = cache(node_at)
        self._slots: list[tuple[range, Node]] = []
        self._look_at = 0.0

    def open(self) -> AbstractConnection:
        # A cluster passes what is published on to every node.
        return self._node_at(choice(self._seeds)).open()

    def is_total_outage(self, error: StorageUnavailable) -> bool:
        return False  # the node that a game is on may be well

    def key_on_each_node(self) -> list[str]:
        return list(self._twice(self._keys_by_node).values())

    def _nodes(self) -> list[Node]:
        return list(self._keys_by_node())

    def _keys_by_node(self) -> dict[Node, str]:
        return {self._owner_of(slot): key for slot, key in _KEY_IN_SLOT.items()}

    def _exchange(self, commands: Sequence[Command], is_durable: bool) -> list[Any]:
        places, replies = defaultdict[Node, list[int]](list), dict[int, Any]()
        for place, command in enumerate(commands):
            places[self._owner_of(key_slot(key_of(command).encode()))].append(place)
        try:
            for node, its in places.items():
                found = self._send_to_node(node, [commands[place] for place in its], is_durable)
                replies.update(zip(its, found, strict=True))
        except MovedError:
            self._look_at = 0
            raise
        except ClusterDownError:  # whoever told of these slots may be cut off from the rest
            self._known = [*self._known[1:], self._known[0]]
            raise
        return [replies[place] for place in range(len(commands))]

    def _send_to_node(self, node: Node, commands: Sequence[Command], is_durable: bool) -> list[Any]:
        try:
            return node.exchange(commands, is_durable)
        except AskError as moving:  # a slot is on its way to another node
            if isinstance(moving, MovedError) or (is_durable and node.replicas_wanted()):
                raise
            if len(commands) > 1:
                return [self._send_to_node(node, [each], is_durable)[0] for each in commands]
            return self._node_at(moving.node_addr).exchange([("ASKING",), *commands])[1:]

    def _owner_of(self, slot: int) -> Node:
        if monotonic() >= self._look_at or not self._slots:
            self._look_at = monotonic() + TOPOLOGY_CHECK_SECONDS
            self._look()
        for slots, node in self._slots:
            if slot in slots:
                return node
        raise ClusterDownError("No node has this slot")

    def _look(self) -> None:
        """At which node has which slots. The first that answers is believed."""
        for tried, asked in enumerate(known := list(self._known), 1):
            try:
                (listed,) = self._node_at(asked).exchange([("CLUSTER", "SLOTS")])
                break
            except RedisError:
                self._known.sort(key=asked.__eq__)  # it goes last
                if tried == len(known):
                    raise
        slots = []
        for first, last, (host, port, *_), *replicas in listed:
            address = (host.decode() if host else asked[0], port)
            if address not in self._known:
                self._known.append(address)
            node = self._node_at(address)
            node.has_listed_replica = bool(replicas)
            slots.append((range(first, last + 1), node))
        self._slots = slots
