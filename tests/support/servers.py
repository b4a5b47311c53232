"""Real processes on loopback: Redis, gunicorn, the worker and `quatro serve`."""

import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil
import redis

from quatro.store import programs
from tests.support import needs

ROOT = Path(__file__).parents[2]


def eventually(check, seconds=20, every=0.03):
    """The first true value of `check()`. The limit only keeps a failure from hanging."""
    until = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < until, "It never happened"
        time.sleep(every)
    return value


_handed_out = set()
OTHER_RELEASES = set()  # the ports of servers that do not run today's code


def free_port():
    """Below the ephemeral ports, in a range of this test process's own, so no one else takes it."""
    share = int(os.environ.get("PYTEST_XDIST_WORKER", "gw9")[2:]) % 10
    start = 20000 + 1000 * share
    for step in range(1000):
        port = start + (os.getpid() * 37 + step) % 1000
        with suppress(OSError):
            if port not in _handed_out:
                socket.create_server(("127.0.0.1", port)).close()
                _handed_out.add(port)
                return port
    raise RuntimeError("No free port")


_SCRATCH = tempfile.TemporaryDirectory(prefix="quatro-")  # for what killed processes leave


def environment(code=None, **settings):
    """`code` is where to import the packages from, if not from this checkout."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("QUATRO_", "REDIS_URL"))}
    inherited["TMPDIR"] = _SCRATCH.name
    if code:
        inherited["PYTHONPATH"] = code
    return {**inherited, **{f"QUATRO_{k.upper()}": str(v) for k, v in settings.items()}}


def quatro(*arguments, stdin=None, cwd=None, **settings):
    command = [sys.executable, "-m", "quatro", *map(str, arguments)]
    return subprocess.run(
        command, env=environment(**settings), input=stdin, cwd=cwd, capture_output=True, text=True
    )


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Process:
    def __init__(self, command, env=None, cwd=None):
        self.command, self.env, self.cwd = [str(part) for part in command], env, cwd
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 - it lives as long as we do
        self.popen = None
        try:
            self.start()
        except BaseException:
            print(self.log)
            self.kill()
            raise

    def start(self):
        output = {"stdout": self._log, "stderr": self._log, "stdin": subprocess.DEVNULL}
        self._log_start = len(self.log)
        self.popen = subprocess.Popen(self.command, env=self.env, cwd=self.cwd, **output)
        eventually(self._started, 60)

    def _started(self):
        assert self.popen.poll() is None, self.log
        return self.ready()

    def ready(self):
        return True

    @property
    def log(self):
        size = os.fstat(self._log.fileno()).st_size
        return os.pread(self._log.fileno(), size, 0).decode(errors="replace")

    def family(self):
        if self.popen is None or self.popen.poll() is not None:
            return []
        parent = psutil.Process(self.popen.pid)
        return [parent, *parent.children(recursive=True)]

    def signal_all(self, number):
        family = self.family()
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.send_signal(number)
        return family

    def kill(self):
        self.signal_all(signal.SIGSTOP)  # or a supervisor could replace a child in between
        family = self.signal_all(signal.SIGKILL)
        if self.popen:
            self.popen.wait()
        eventually(lambda: not any(map(is_running, family)))

    def stop(self, number=signal.SIGTERM):
        self.popen.send_signal(number)
        return self.popen.wait(30)


class RedisServer(Process):
    def __init__(self, *options, password=None, program=None):
        self.port = free_port()
        self.folder = tempfile.TemporaryDirectory(prefix="quatro-")
        self.url = f"redis://{f':{password}@' if password else ''}127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url, retry=None, protocol=2)
        where = ["--port", self.port, "--bind", "127.0.0.1", "--dir", self.folder.name]
        secret = ["--requirepass", password, "--masterauth", password] if password else []
        program = program or programs.find_program().program
        super().__init__([program, *where, "--save", "", *secret, *options])

    def ready(self):
        with suppress(redis.RedisError):
            return self.client.ping()

    def snapshot(self):
        """By the manual's command, which needs a user's name with a password."""
        self.client.config_set("repl-diskless-sync-delay", 0)
        url = self.url.replace("//:", "//default:")
        return subprocess.check_output([needs.program("redis-cli"), "-u", url, "--rdb", "-"])

    def contents(self, key):
        """To compare. A hash's dump changes its order while Redis rehashes it."""
        is_hash = self.client.type(key) == b"hash"
        return self.client.hgetall(key) if is_hash else self.client.dump(key)

    def mark(self, pattern):
        """Returns a function that undoes later writes to these keys, as a failover can."""
        saved = {key: self.client.dump(key) for key in self.client.keys(pattern)}

        def go_back():
            with self.client.pipeline() as undo:
                undo.delete(*self.client.keys(pattern))
                for key, value in saved.items():
                    undo.restore(key, 0, value)
                undo.execute()

        return go_back


# A killed process loses nothing that it has written, and a busy disk's fsync can outlast a timeout.
DURABLE = ("--appendonly", "yes", "--appendfsync", "no")


def answers(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(url, verify=False, trust_env=False).status_code == 200


class Gunicorn(Process):
    """The plain `gunicorn` command, with the configuration that deploy/ ships."""

    def __init__(self, redis_url, app=(), **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        if settings.get("code"):
            OTHER_RELEASES.add(self.port)
        settings = {"workers": 1, "rate_limit": "off", **settings}
        command = [sys.executable, "-m", "gunicorn", "-c", ROOT / "deploy/gunicorn.conf.py", *app]
        super().__init__(
            command, environment(redis_url=redis_url, port=self.port, **settings), ROOT
        )

    def ready(self):
        return answers(f"{self.url}/healthz")


class Worker(Process):
    def __init__(self, redis_url, **settings):
        env = environment(**{**settings, "redis_url": redis_url, "log_level": "info"})
        super().__init__([sys.executable, "-m", "quatro", "worker"], env)

    def ready(self):
        return "The worker has started" in self.log[self._log_start :]


class Serve(Process):
    def __init__(self, *arguments, program=(sys.executable, "-m", "quatro"), env=None, cwd=None):
        super().__init__([*program, "serve", "--port", "0", *arguments], env or environment(), cwd)

    def ready(self):
        found = re.search(r"running at (\S+)", self.log[self._log_start :])
        self.url = found and found[1]
        return bool(found)


class Launcher:
    """Starts processes, and kills what is left of them at the end."""

    def __init__(self):
        self._started = []

    def __call__(self, kind, *arguments, **settings):
        self._started.append(kind(*arguments, **settings))
        return self._started[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self._started):
            process.kill()
            if folder := getattr(process, "folder", None):
                folder.cleanup()
