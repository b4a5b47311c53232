"""Prometheus metrics. Under gunicorn they add up all of one server's workers."""

import os
from functools import cache
from ipaddress import ip_address, ip_network
from typing import Any

from flask import Blueprint, Response
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Gauge,
    Histogram,
    generate_latest,
    multiprocess,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from quatro.api.context import costly, request, service
from quatro.errors import Code, Refusal
from quatro.store import memory, webhooks
from quatro.store.failures import StorageUnavailable
from quatro.store.queues import QUEUES

_OWN = CollectorRegistry()
_SECONDS = Histogram(
    "quatro_request_seconds",
    "Time until an answer's headers, any wait included.",
    ("method", "route", "status"),
    buckets=(0.002, 0.005, 0.02, 0.1, 0.5, 2, 60),
    registry=_OWN,
)
WAITERS = Gauge(
    "quatro_waiters",
    "Long polls and streams that have had to wait.",
    multiprocess_mode="livesum",
    registry=_OWN,
)

# Not `is_private`, which takes in reserved ranges, and tunnels that anyone can send from.
_PRIVATE = [
    *map(ip_network, ("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")),
    *map(ip_network, ("::1", "fc00::/7")),
]
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")

blueprint = Blueprint("metrics", __name__)


def observe(method: str, route: str, status: int, seconds: float) -> None:
    _timer(method, route, status).observe(seconds)


@cache
def _timer(method: str, route: str, status: int) -> Any:
    return _SECONDS.labels(method, route, status)


class _Snapshot:
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> list[Metric]:
        return self._metrics


@blueprint.get("/metrics")
def metrics() -> Response:
    if _is_relayed() or not _is_private(request.remote_addr):
        detail = "Ask an API server directly, from a loopback or private address"
        raise Refusal(Code.NOT_FOUND, detail, params={"reason": "route"})
    with costly():
        return _scrape()


def _is_relayed() -> bool:
    """By any proxy, trusted or not: its own address is private, whoever its client is."""
    return any(name.lower().startswith(_PROXY_HEADERS) for name, _ in request.headers)


def _is_private(peer: str | None) -> bool:
    address = ip_address(peer or "127.0.0.1")  # a unix socket has no address
    address = getattr(address, "ipv4_mapped", None) or address
    return any(address in network for network in _PRIVATE)


def _scrape() -> Response:
    registry = _OWN
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        multiprocess.MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
    counted = list(registry.collect())
    found = [*counted, _totals(counted), *_from_redis()]
    return Response(generate_latest(_Snapshot(found)), content_type=CONTENT_TYPE_PLAIN_0_0_4)


def _totals(counted: list[Metric]) -> Metric:
    """The histogram's counts under the name that people look for, at no cost to a request."""
    totals = CounterMetricFamily("quatro_requests", "Answers, by route and status.")
    for sample in (sample for metric in counted for sample in metric.samples):
        if sample.name == "quatro_request_seconds_count":
            totals.add_sample("quatro_requests_total", sample.labels, sample.value)
    return totals


def _from_redis() -> list[Metric]:
    up = GaugeMetricFamily("quatro_redis_up", "Whether Redis answered this scrape.")
    due = GaugeMetricFamily("quatro_jobs_due", "Jobs that wait for a worker.", labels=["lane"])
    silence = GaugeMetricFamily("quatro_worker_silence_seconds", "Since any worker's heartbeat.")
    try:
        silence.add_metric([], service.heartbeat.seconds_since_worker_beat())
        for queue in QUEUES:
            due.add_metric([queue.name], service.schedule.count_due(queue))
        counts = webhooks.read_counts(service.connection)
        fullest = memory.fullest_node_usage(service.connection)
    except StorageUnavailable:
        up.add_metric([], 0)
        return [up, _writable(False)]
    up.add_metric([], 1)
    used = GaugeMetricFamily(
        "quatro_redis_memory_bytes", "In use on the fullest node.", fullest.used
    )
    limit = GaugeMetricFamily(
        "quatro_redis_memory_limit_bytes", "That node's limit.", fullest.limit
    )
    delivered = CounterMetricFamily(
        "quatro_webhook_deliveries", "Those that got a 2xx, over all workers.", counts.delivered
    )
    failed = CounterMetricFamily(
        "quatro_webhook_failures", "Tries that got none, over all workers.", counts.failed
    )
    return [up, _writable(_takes_writes()), due, silence, used, limit, delivered, failed]


def _writable(value: bool) -> Metric:
    return GaugeMetricFamily(
        "quatro_redis_writable", "Whether Redis would take a move.", int(value)
    )


def _takes_writes() -> bool:
    try:
        service.heartbeat.check_writable()
    except StorageUnavailable:
        return False
    return True
