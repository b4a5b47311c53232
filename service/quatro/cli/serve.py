"""`quatro serve`: everything on one machine."""

import argparse
import errno
import fcntl
import socket
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote

import platformdirs

from quatro import logs
from quatro.cli import CommandError
from quatro.cli.processes import Child, settings_from, stop_all, stop_on_signals
from quatro.settings import Settings
from quatro.store import embedded, topology
from quatro.store.clock import Clock
from quatro.store.link import Unavailable

LONGEST_SOCKET_PATH = 100


def run(arguments: argparse.Namespace) -> int:
    settings = settings_from(arguments)
    logs.configure(settings.log_level)
    stop = stop_on_signals()
    with ExitStack() as cleanup:
        listener = cleanup.enter_context(_listen(settings))
        children: dict[str, Child] = {}
        if settings.redis_url:
            storage = "the Redis that you gave"
            if cause := _why_unready(settings):
                print(
                    f"quatro: Redis is not answering ({cause}); 503s until it does.",
                    file=sys.stderr,
                )
        else:
            storage = settings.data_dir or platformdirs.user_data_dir("quatro")
            settings, children["Redis"] = _start_redis(settings, Path(storage), cleanup, stop)

        shared = {"QUATRO_REDIS_URL": settings.redis_url, "QUATRO_REDIS_MODE": settings.redis_mode}
        gunicorn = [
            "quatro.server",
            "-c",
            "python:quatro.server.config",
            "-b",
            f"fd://{listener.fileno()}",
        ]
        # -P keeps the present folder, which may hold anything, off the import path.
        web = Child([sys.executable, "-P", "-m", *gunicorn], shared, [listener.fileno()])
        children["worker"] = Child([sys.executable, "-P", "-m", "quatro", "worker"], shared)
        cleanup.callback(stop_all, [web, children["worker"]])

        host, port = listener.getsockname()[:2]
        listener.close()
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        while web.alive and not stop.is_set() and not _answers(host, port):
            stop.wait(0.05)
        if web.alive and not stop.is_set():
            _welcome(f"http://{f'[{host}]' if ':' in host else host}:{port}", storage)
        while not stop.wait(0.2):
            if not web.alive:
                raise CommandError("The web server stopped; its log above says why")
            for name, child in children.items():
                child.revive(name)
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


def _start_redis(
    settings: Settings, folder: Path, cleanup: ExitStack, stop: threading.Event
) -> tuple[Settings, Child]:
    program = embedded.find_program()
    if not program:
        raise CommandError("No Redis was found; install redis-server, or give --redis-url")
    folder = folder.expanduser().absolute()
    lock = _lock(folder, cleanup)
    path = folder / "redis.sock"
    if len(bytes(path)) > LONGEST_SOCKET_PATH:
        path = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="quatro-")), path.name)
    # Redis holds the lock too, so that no second one can start on its files while it lives.
    redis = Child(embedded.command(program, folder, path), files=[lock])
    cleanup.callback(stop_all, [redis], 30)
    settings = replace(settings, redis_url=f"unix://{quote(str(path))}", redis_mode="standalone")
    while _why_unready(settings) and not stop.wait(0.05):
        if not redis.alive:
            raise CommandError(f"{program} could not start in {folder}:\n{_last_words(folder)}")
    return settings, redis


def _last_words(folder: Path) -> str:
    try:
        lines = (folder / embedded.LOG).read_text(errors="replace").splitlines()
    except OSError:
        return "It wrote no log."
    return "\n".join(lines[-3:])


def _lock(folder: Path, cleanup: ExitStack) -> int:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = cleanup.enter_context((folder / "lock").open("a"))
    except OSError as error:
        fault = f"Cannot use the data folder {folder} ({error.strerror}); give another --data-dir"
        raise CommandError(fault) from None
    for _ in range(10):  # the last run's Redis may be just stopping
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return lock.fileno()
        time.sleep(0.1)
    raise CommandError(
        f"The data folder {folder} is in use by another `quatro serve`; "
        "stop that one, or choose another with --data-dir"
    )


def _why_unready(settings: Settings) -> str | None:
    try:
        Clock(topology.connect(settings)).synchronise()
    except Unavailable as error:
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
    print(
        f"Quatro is running at {url} (Ctrl-C stops it). Games are kept in {storage}.",
        f"Play in a browser at that address, read the API at {url}/docs, or start with:",
        f'\n  curl -d name=Ada -d bots=careful "{url}/v1/games?format=text"\n',
        sep="\n",
        flush=True,
    )
