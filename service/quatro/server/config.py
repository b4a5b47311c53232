"""Holds gunicorn's settings, for `gunicorn -c python:quatro.server.config`."""

import os
import resource
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from quatro.settings import SettingError, Settings

try:
    _settings = Settings.from_env()
    if not _settings.redis_url:
        raise SettingError("Set QUATRO_REDIS_URL, or use `quatro serve`, which brings a Redis")
except SettingError as _error:
    sys.exit(f"quatro: {_error}")

wsgi_app = "quatro.api:create_app()"
_host = _settings.host
if os.getenv("PORT") and not (os.getenv("QUATRO_HOST") or os.getenv("QUATRO_PORT")):
    # Plain gunicorn does the same, since a platform's router connects from outside.
    _host = "0.0.0.0"
bind = f"[{_host}]:{_settings.port}" if ":" in _host else f"{_host}:{_settings.port}"
workers = _settings.workers
worker_class = "quatro.server.worker.WebWorker"

# When these connections run out, every route hangs, so waiters are capped below them.
worker_connections = _settings.max_waiters + 2000
_soft, _hard = resource.getrlimit(resource.RLIMIT_NOFILE)
_wanted = worker_connections + 1000
if _soft != resource.RLIM_INFINITY and _soft < _wanted:
    _allowed = _wanted if _hard == resource.RLIM_INFINITY else min(_wanted, _hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (_allowed, _hard))

backlog = 4096
sendfile = False  # sendfile would bypass our ClientSocket.
keepalive = 30  # This is also the time allowed for a request's headers.
# This is only a ceiling. Answering 5,000 waiters takes seconds, and Docker kills a container after
# ten.
graceful_timeout = 9
control_socket_disable = True
# The app reads what our proxies say. gunicorn believes no header, so it need not ask who sent it.
forwarder_headers = ""
secure_scheme_headers: dict[str, str] = {}
forwarded_allow_ips = "*"

# gunicorn's access log would print stream keys; the app writes its own.
accesslog = None
loglevel = "warning"
logger_class = "quatro.server.worker.Logger"


def on_starting(server: Any) -> None:
    """Refuse `--preload`, and create the folder for metrics. gunicorn calls this at startup."""
    if server.cfg.preload_app:
        sys.exit("quatro: Leave out --preload: the app must load after gevent has patched a worker")
    # Each worker writes its metrics to files there, and whichever serves /metrics adds them up.
    server.metrics_folder = tempfile.mkdtemp(prefix="quatro-metrics-")
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = server.metrics_folder


def child_exit(server: Any, worker: Any) -> None:
    """Delete a dead worker's live gauges, since its waiters are gone. Its counters stay."""
    for gauge in Path(server.metrics_folder).glob(f"gauge_live*_{worker.pid}.db"):
        gauge.unlink()


def on_exit(server: Any) -> None:
    """Delete the folder for metrics as gunicorn exits."""
    shutil.rmtree(server.metrics_folder, ignore_errors=True)
