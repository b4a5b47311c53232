"""Builds the connection that the settings ask for: standalone, Sentinel or cluster."""

from contextlib import nullcontext
from functools import partial

from quatro.settings import SettingError, Settings
from quatro.store import url
from quatro.store.cluster import ClusterConnection
from quatro.store.connection import CommandThrottle, Connection, StandaloneConnection
from quatro.store.node import Node
from quatro.store.sentinels import SentinelConnection


def connect(settings: Settings, throttle: CommandThrottle = nullcontext) -> Connection:
    """Return the Connection for the Redis URL and mode in the settings.

    No socket is opened yet, so the service can start, and answer 503, while Redis is down.
    """
    if not settings.redis_url:
        raise SettingError("Set QUATRO_REDIS_URL, or use `quatro serve`, which brings a Redis")
    options, hosts = url.parse(settings.redis_url, settings.redis_mode)
    replicas, pool_size = settings.redis_replicas, settings.redis_connections
    if settings.redis_mode == "cluster":
        return ClusterConnection(hosts, partial(Node, options, replicas), pool_size, throttle)
    if settings.redis_mode == "sentinel":
        sentinel_options = {
            **options,
            "username": None,
            "password": settings.sentinel_password or None,
            "db": 0,
        }
        sentinels = [Node(sentinel_options, replicas=0, address=host) for host in hosts]
        node_at = partial(Node, options, 1 if replicas is None else replicas)
        return SentinelConnection(settings.sentinel_master, sentinels, node_at, pool_size, throttle)
    return StandaloneConnection(Node(options, replicas), pool_size, throttle)
