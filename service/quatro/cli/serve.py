"""`quatro serve` runs the API, a job worker and, unless it is given one, a Redis on one machine."""

import argparse
import errno
import socket
import sys
from contextlib import ExitStack, suppress
from http.client import HTTPConnection
from pathlib import Path

from quatro import logs
from quatro.errors import CommandError
from quatro.server import sandbox
from quatro.server.embedded import data_folder
from quatro.server.embedded.processes import (
    ChildProcess,
    print_notice,
    settings_from_arguments,
    stop_all,
    stop_on_signals,
)
from quatro.server.embedded.redis_server import EmbeddedRedis
from quatro.settings import Settings
from quatro.store import preflight, topology
from quatro.store.failures import StorageUnavailable


def run(arguments: argparse.Namespace) -> int:
    """Start the service's processes, keep them up until a signal, and return the exit status."""
    if arguments.faults is not None and not arguments.sandbox:
        raise CommandError("--faults breaks requests on purpose, so it needs --sandbox")
    stop = stop_on_signals()
    with ExitStack() as cleanup:
        if arguments.sandbox:
            sandbox.prepare(arguments, cleanup)
        settings = settings_from_arguments(arguments)
        logs.configure(settings.log_level)
        listener = cleanup.enter_context(_listen(settings))
        redis = None
        if settings.redis_url:
            storage = "the Redis that you gave"
            if cause := _redis_outage_cause(settings):
                print_notice(f"Redis is not answering ({cause}); 503s until it does.")
        else:
            storage = str(data_folder.path_for(settings))
            options = sandbox.REDIS_OPTIONS if arguments.sandbox else ()
            redis = EmbeddedRedis(settings, Path(storage), cleanup, options)
            redis.start(stop)
            settings = redis.settings
        if stop.is_set():
            return 0

        child_environment = {
            "QUATRO_REDIS_URL": settings.redis_url,
            "QUATRO_REDIS_MODE": settings.redis_mode,
        }
        gunicorn = [
            "quatro.server",
            "-c",
            "python:quatro.server.config",
            "-b",
            f"fd://{listener.fileno()}",
        ]
        if arguments.sandbox:
            storage += " until this sandbox stops"
        if arguments.faults:
            gunicorn.append(f"quatro.server.faults:create_app({arguments.faults})")
        # -P keeps the current folder, which may hold anything, off the import path.
        web = ChildProcess(
            [sys.executable, "-P", "-m", *gunicorn], child_environment, [listener.fileno()]
        )
        worker = ChildProcess([sys.executable, "-P", "-m", "quatro", "worker"], child_environment)
        cleanup.callback(stop_all, [web, worker])

        host, port = listener.getsockname()[:2]
        listener.close()
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        while web.is_alive and not stop.is_set() and not _is_serving(host, port):
            stop.wait(0.05)
        if web.is_alive and not stop.is_set():
            _print_welcome(f"http://{f'[{host}]' if ':' in host else host}:{port}", storage)
        while not stop.wait(0.2):
            if not web.is_alive:
                raise CommandError("The web server stopped; its log above says why")
            worker.restart_if_dead("worker")
            if redis:
                redis.supervise()
    return 0


def _listen(settings: Settings) -> socket.socket:
    """Open the listening socket on the configured host and port, or raise CommandError."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=4096)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            message = f"Port {settings.port} is in use; free it, or choose another with --port"
            raise CommandError(message) from None
        raise CommandError(
            f"Cannot listen on {settings.host!r}, port {settings.port}: {error}"
        ) from None


def _redis_outage_cause(settings: Settings) -> str | None:
    """Check the configured Redis, and return why it is unavailable, or None if it is ready."""
    try:
        # Any warnings are left for the child processes to log.
        preflight.check(topology.connect(settings))
    except StorageUnavailable as error:
        return error.cause
    return None


def _is_serving(host: str, port: int) -> bool:
    """Return True if the web server at this address answers `/healthz` with 200."""
    connection = HTTPConnection(host, port, timeout=1)
    try:
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


def _print_welcome(url: str, storage: str) -> None:
    """Print where the service is running, where its games are kept, and how to start a game."""
    with suppress(OSError):  # The output may go to a full disk.
        print(
            f"Quatro is running at {url} (Ctrl-C stops it). Games are kept in {storage}.",
            f"Play in a browser at that address, read the API at {url}/docs, or start with:",
            f'\n  curl -d name=Ada -d bots=careful "{url}/v1/games?format=text"\n',
            sep="\n",
            flush=True,
        )
