"""Serve Prometheus metrics. Under gunicorn they add up all of one server's workers."""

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

from quatro.api.context import request, service, throttle_as_costly
from quatro.errors import Code, Refusal
from quatro.store import memory, webhooks
from quatro.store.failures import StorageUnavailable
from quatro.store.queues import QUEUES

_REGISTRY = CollectorRegistry()
_REQUEST_SECONDS = Histogram(
    "quatro_request_seconds",
    "Time until an answer's headers, any wait included.",
    ("method", "route", "status"),
    buckets=(0.002, 0.005, 0.02, 0.1, 0.5, 2, 60),
    registry=_REGISTRY,
)
WAITERS = Gauge(
    "quatro_waiters",
    "Long polls and streams that have had to wait.",
    multiprocess_mode="livesum",
    registry=_REGISTRY,
)

# `ipaddress`'s own `is_private` also takes in reserved ranges, and tunnels that anyone can send
# from, so the private networks are listed here.
_PRIVATE_NETWORKS = [
    *map(ip_network, ("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")),
    *map(ip_network, ("::1", "fc00::/7")),
]
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")

blueprint = Blueprint("metrics", __name__)


def record_request(method: str, route: str, status: int, seconds: float) -> None:
    """Record a finished request's duration in the histogram of requests."""
    _histogram_for(method, route, status).observe(seconds)


@cache
def _histogram_for(method: str, route: str, status: int) -> Any:
    """Return the request histogram for these labels, cached because the look-up is slow."""
    return _REQUEST_SECONDS.labels(method, route, status)


class _Snapshot:
    """Metrics that are already collected, wrapped as the collector that Prometheus expects."""

    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> list[Metric]:
        """Return the metrics that the snapshot was made with."""
        return self._metrics


@blueprint.get("/metrics")
def metrics() -> Response:
    """Serve the metrics to a direct request from a private address, and a 404 to any other."""
    if _came_through_proxy() or not _is_private(request.remote_addr):
        detail = "Ask an API server directly, from a loopback or private address"
        raise Refusal(Code.NOT_FOUND, detail, params={"reason": "route"})
    with throttle_as_costly():
        return _metrics_response()


def _came_through_proxy() -> bool:
    """Return True if the request has a header that shows that it came through a proxy.

    Any proxy counts, trusted or not, because its own address is private whoever its client is.
    """
    return any(name.lower().startswith(_PROXY_HEADERS) for name, _ in request.headers)


def _is_private(peer: str | None) -> bool:
    """Return True if the address is a loopback or a private one."""
    address = ip_address(peer or "127.0.0.1")  # A unix socket has no address.
    address = getattr(address, "ipv4_mapped", None) or address
    return any(address in network for network in _PRIVATE_NETWORKS)


def _metrics_response() -> Response:
    """Collect the metrics of this server's workers and of Redis, in Prometheus's text format."""
    registry = _REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    server_metrics = list(registry.collect())
    all_metrics = [*server_metrics, _request_totals(server_metrics), *_redis_metrics()]
    return Response(generate_latest(_Snapshot(all_metrics)), content_type=CONTENT_TYPE_PLAIN_0_0_4)


def _request_totals(server_metrics: list[Metric]) -> Metric:
    """Return a counter of requests, copied from the request histogram's counts.

    People look for the counts under this name, and copying them here costs a request nothing.
    """
    totals = CounterMetricFamily("quatro_requests", "Answers, by route and status.")
    for sample in (sample for metric in server_metrics for sample in metric.samples):
        if sample.name == "quatro_request_seconds_count":
            totals.add_sample("quatro_requests_total", sample.labels, sample.value)
    return totals


def _redis_metrics() -> list[Metric]:
    """Return the metrics that are read from Redis: health, job queues, memory and webhooks.

    If Redis does not answer, they say only that it is down and not writable.
    """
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
        return [up, _writable_gauge(False)]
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
    return [up, _writable_gauge(_is_redis_writable()), due, silence, used, limit, delivered, failed]


def _writable_gauge(value: bool) -> Metric:
    """Return the gauge that says whether Redis would take a move."""
    return GaugeMetricFamily(
        "quatro_redis_writable", "Whether Redis would take a move.", int(value)
    )


def _is_redis_writable() -> bool:
    """Return True if Redis would accept a write now."""
    try:
        service.heartbeat.check_writable()
    except StorageUnavailable:
        return False
    return True
