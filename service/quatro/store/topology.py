"""The connection that the settings ask for: to one Redis, through Sentinel, or to a cluster."""

from contextlib import nullcontext
from functools import partial

from quatro.settings import SettingError, Settings
from quatro.store import url
from quatro.store.cluster import ClusterConnection
from quatro.store.connection import CommandThrottle, Connection, StandaloneConnection
from quatro.store.node import Node
from quatro.store.sentinels import SentinelConnection


def connect(settings: Settings, throttle: CommandThrottle = nullcontext) -> Connection:
    """Opens no connection yet: the service starts, and says 503, while Redis is down."""
    if not settings.redis_url:
        raise SettingError("Set QUATRO_REDIS_URL, or use `quatro serve`, which brings a Redis")
    options, hosts = url.parse(settings.redis_url, settings.redis_mode)
    replicas, size = settings.redis_replicas, settings.redis_connections
    if settings.redis_mode == "cluster":
        return ClusterConnection(hosts, partial(Node, options, replicas), size, throttle)
    if settings.redis_mode == "sentinel":
        own = {**options, "username": None, "password": settings.sentinel_password or None, "db": 0}
        sentinels = [Node(own, replicas=0, address=host) for host in hosts]
        node_at = partial(Node, options, 1 if replicas is None else replicas)
        return SentinelConnection(settings.sentinel_master, sentinels, node_at, size, throttle)
    return StandaloneConnection(Node(options, replicas), size, throttle)
