"""Measure what an idle web worker and job worker cost Redis, against a Redis with no service."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from benchmarks.comparing import OTHER_COMMIT, other_commits_code, print_header, print_row
from benchmarks.load import cpu_seconds
from tests.support.servers import Gunicorn, Launcher, RedisServer, Worker
from tests.support.stored import commands_a_second
from tests.support.topologies import Cluster

SETTLE_SECONDS = 5
MEASURE_SECONDS = 15  # A job worker reads every bucket of its queues once in this time.


class RedisLoad(NamedTuple):
    """The commands that a Redis runs in a second, and the CPU milliseconds that it uses in one."""

    commands: float
    cpu_ms: float


def start_nodes(
    launch: Any, *, is_cluster: bool, has_service: bool = True, code: str | None = None
) -> list[Any]:
    """Start one Redis or a cluster of three, and return its nodes.

    With `has_service`, a web worker and a job worker use it. `code` is a PYTHONPATH for them.
    """
    if is_cluster:
        cluster = Cluster(launch)
        nodes, url, settings = cluster.nodes, cluster.url, cluster.settings
    else:
        redis = launch(RedisServer)
        nodes, url, settings = [redis], redis.url, {}
    if has_service:
        for kind in (Gunicorn, Worker):
            launch(kind, url, code=code, **settings)
    return list(nodes)


def measure_load(nodes: Sequence[Any]) -> RedisLoad:
    """Watch the Redis nodes for MEASURE_SECONDS, and return their combined load."""
    processes = [process for node in nodes for process in node.family()]
    started, cpu_before = time.monotonic(), cpu_seconds(processes)
    commands = commands_a_second(*nodes, seconds=MEASURE_SECONDS)
    cpu_ms = 1000 * (cpu_seconds(processes) - cpu_before) / (time.monotonic() - started)
    return RedisLoad(commands, cpu_ms)


def measure_pair(is_cluster: bool, other_code: str | None) -> tuple[RedisLoad, RedisLoad]:
    """Return the load on a Redis under this checkout's idle service, and on another beside it.

    The other Redis has a service from the PYTHONPATH `other_code`, or no service if that is None.
    """
    with Launcher() as launch, ThreadPoolExecutor() as pool:
        nodes = start_nodes(launch, is_cluster=is_cluster)
        other_nodes = start_nodes(
            launch, is_cluster=is_cluster, has_service=bool(other_code), code=other_code
        )
        time.sleep(SETTLE_SECONDS)
        load, other_load = pool.map(measure_load, (nodes, other_nodes))
    return load, other_load


def print_comparison(other_name: str, other_code: str | None) -> None:
    """Print a table of the idle service's load against the other's, on one Redis and a cluster."""
    titles = ["Redis", "commands a second", "Redis's CPU in a second", other_name, "ratio"]
    print_header(*titles, *([f"commands with {OTHER_COMMIT}"] if other_code else []))
    for label, is_cluster in (("One node", False), ("A cluster of three", True)):
        load, other = measure_pair(is_cluster, other_code)
        print_row(
            label,
            f"{load.commands:,.0f}",
            f"{load.cpu_ms:.1f} ms",
            f"{other.cpu_ms:.1f} ms",
            f"{load.cpu_ms / other.cpu_ms:.2f}×",
            *([f"{other.commands:,.0f}"] if other_code else []),
        )


def main() -> None:
    other_code = other_commits_code()
    print_comparison("with no service", None)
    if other_code:
        print_comparison(f"with {OTHER_COMMIT}", other_code)
