"""`quatro serve`: everything on one machine."""

import argparse
import errno
import socket
import sys
from contextlib import ExitStack, suppress
from http.client import HTTPConnection
from pathlib import Path

from quatro import logs
from quatro.errors import CommandError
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
    settings = settings_from_arguments(arguments)
    logs.configure(settings.log_level)
    stop = stop_on_signals()
    with ExitStack() as cleanup:
        listener = cleanup.enter_context(_listen(settings))
        redis = None
        if settings.redis_url:
            storage = "the Redis that you gave"
            if cause := _why_unready(settings):
                print_notice(f"Redis is not answering ({cause}); 503s until it does.")
        else:
            storage = str(data_folder.path_for(settings))
            redis = EmbeddedRedis(settings, Path(storage), cleanup)
            redis.start(stop)
            settings = redis.settings
        if stop.is_set():
            return 0

        shared = {"QUATRO_REDIS_URL": settings.redis_url, "QUATRO_REDIS_MODE": settings.redis_mode}
        gunicorn = [
            "quatro.server",
            "-c",
            "python:quatro.server.config",
            "-b",
            f"fd://{listener.fileno()}",
        ]
        # -P keeps the present folder, which may hold anything, off the import path.
        web = ChildProcess([sys.executable, "-P", "-m", *gunicorn], shared, [listener.fileno()])
        worker = ChildProcess([sys.executable, "-P", "-m", "quatro", "worker"], shared)
        cleanup.callback(stop_all, [web, worker])

        host, port = listener.getsockname()[:2]
        listener.close()
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        while web.is_alive and not stop.is_set() and not _answers(host, port):
            stop.wait(0.05)
        if web.is_alive and not stop.is_set():
            _welcome(f"http://{f'[{host}]' if ':' in host else host}:{port}", storage)
        while not stop.wait(0.2):
            if not web.is_alive:
                raise CommandError("The web server stopped; its log above says why")
            worker.restart_if_dead("worker")
            if redis:
                redis.supervise()
    return 0


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=4096)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            fault = f"Port {settings.port} is in use; free it, or choose another with --port"
            raise CommandError(fault) from None
        raise CommandError(
            f"Cannot listen on {settings.host!r}, port {settings.port}: {error}"
        ) from None


def _why_unready(settings: Settings) -> str | None:
    try:
        preflight.check(topology.connect(settings))  # its children log the warnings
    except StorageUnavailable as error:
        return error.cause
    return None


def _answers(host: str, port: int) -> bool:
    connection = HTTPConnection(host, port, timeout=1)
    try:
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


def _welcome(url: str, storage: str) -> None:
    with suppress(OSError):  # the output may go to a full disk
        print(
            f"Quatro is running at {url} (Ctrl-C stops it). Games are kept in {storage}.",
            f"Play in a browser at that address, read the API at {url}/docs, or start with:",
            f'\n  curl -d name=Ada -d bots=careful "{url}/v1/games?format=text"\n',
            sep="\n",
            flush=True,
        )
