"""The connection that the settings ask for: to one Redis, through Sentinel, or to a cluster."""

from collections.abc import Sequence
from functools import partial
from random import choice
from typing import Any

from redis.cluster import ClusterNode, RedisCluster
from redis.connection import AbstractConnection, SSLConnection
from redis.connection import Connection as TcpConnection
from redis.crc import key_slot
from redis.exceptions import RedisClusterException, RedisError

from quatro.settings import SettingError, Settings
from quatro.store import keys, url
from quatro.store.connection import (
    CONNECTION_OPTIONS,
    Argument,
    Command,
    Connection,
    Direct,
    Unavailable,
    unavailable,
)
from quatro.store.sentinels import Followed
from quatro.store.url import RedisUrl

# The last key on a node stands for it, and a heartbeat need not try its own node twice.
_KEY_IN_SLOT = {
    key_slot(key.encode()): key
    for key in (keys.ladder("ranks"), *(keys.lobby(b, "all") for b in keys.BUCKETS), keys.HEARTBEAT)
}


def connect(settings: Settings) -> Connection:
    """Opens no connection yet: the service starts, and says 503, while Redis is down."""
    if not settings.redis_url:
        raise SettingError("Set QUATRO_REDIS_URL, or use `quatro serve`, which brings a Redis")
    address = url.parse(settings.redis_url, settings.redis_mode)
    if settings.redis_mode == "sentinel":
        return _through_sentinel(address, settings)
    if settings.redis_mode == "cluster":
        return Clustered(address, settings.redis_connections)
    return Direct(address.options, settings.redis_connections)


def _through_sentinel(address: RedisUrl, settings: Settings) -> Connection:
    options = {**CONNECTION_OPTIONS, **address.options}
    options.update(username=None, password=settings.sentinel_password or None, db=0)
    kind = options.pop("connection_class", TcpConnection)
    sentinels = [
        partial(kind, **{**options, "host": host, "port": port}) for host, port in address.hosts
    ]
    return Followed(
        address.options, settings.redis_connections, settings.sentinel_master, sentinels
    )


class Clustered(Connection):
    def __init__(self, address: RedisUrl, size: int) -> None:
        self._options, self._seeds = address
        self._size = size
        self._client: Any = None
        self._nodes: dict[tuple[str, int], Direct] = {}
        super().__init__(self._size)

    def _cluster(self) -> Any:
        if self._client is None:
            options = {**CONNECTION_OPTIONS, **self._options}
            is_tls = options.pop("connection_class", None) is SSLConnection
            for name in ("host", "port", "db"):
                options.pop(name, None)
            self._client = RedisCluster(
                startup_nodes=[ClusterNode(*seed) for seed in self._seeds],  # type: ignore[no-untyped-call]
                dynamic_startup_nodes=False,
                max_connections=2 * self._size,  # never reached: `send` lets fewer in
                ssl=is_tls,
                **options,
            )
        return self._client

    def open(self) -> AbstractConnection:
        # A cluster passes what is published on to every node.
        return self._direct(choice(self._seeds)).open()

    def _direct(self, address: tuple[str, int]) -> Direct:
        return Direct(self._options, 1, lambda: address)

    def is_all_silent(self, error: Unavailable) -> bool:
        return False  # the node that a game is on may be well

    def key_on_each_node(self) -> list[str]:
        return list(self._masters().values())

    def _on_each_node(self, *command: Argument) -> list[Any]:
        for address in (masters := self._masters()):
            if address not in self._nodes:
                self._nodes[address] = self._direct(address)
        return [self._nodes[address].call(*command) for address in masters]

    def _masters(self) -> dict[tuple[str, int], str]:
        """Those that hold any of our keys, each with one such key."""
        try:
            manager = self._cluster().nodes_manager
            nodes = {key: manager.get_node_from_slot(slot) for slot, key in _KEY_IN_SLOT.items()}
        except (RedisError, RedisClusterException, OSError) as error:
            raise unavailable(error) from None
        return {(node.host, node.port): key for key, node in nodes.items()}

    def _exchange(self, commands: Sequence[Command]) -> list[Any]:
        if len(commands) == 1:
            return [self._cluster().execute_command(*commands[0])]
        pipeline = self._cluster().pipeline()
        for command in commands:
            pipeline.execute_command(*command)
        return list(pipeline.execute())
