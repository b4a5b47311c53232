import signal
from types import SimpleNamespace

import pytest

from quatro.api import create_app
from quatro.settings import Settings

pytest.register_assert_rewrite("tests.support")

from tests.support.api import Api  # noqa: E402
from tests.support.servers import Gunicorn, Launcher, RedisServer, Worker, environment  # noqa: E402

# A shell's `&` ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def stack():
    """Two servers and a worker on one Redis, shared by the tests that break nothing."""
    with Launcher() as launch:
        redis = launch(RedisServer)
        servers = [launch(Gunicorn, redis.url, heartbeat_seconds=0.5) for _ in range(2)]
        worker = launch(Worker, redis.url)
        yield SimpleNamespace(redis=redis, servers=servers, worker=worker, url=servers[0].url)
        for process in (*servers, worker):
            assert '"level":"error"' not in process.log, process.log[-4000:]


@pytest.fixture
def api(stack):
    client = Api(*(server.url for server in stack.servers))
    yield client
    client.http.close()


@pytest.fixture
def make_app(stack):
    """Makes a Flask app of the test's own, on the shared Redis."""
    apps = []

    def make(**settings):
        settings = {"redis_url": stack.redis.url, "rate_limit": "off", **settings}
        apps.append(create_app(Settings.from_env(environment(**settings))))
        return apps[-1]

    yield make
    for app in apps:
        app.extensions["quatro"].shut_down()


@pytest.fixture
def app(make_app):
    return make_app()


@pytest.fixture
def launch():
    with Launcher() as launcher:
        yield launcher


@pytest.fixture
def own(launch):
    """Makes a stack for one test, with its own settings, which the test may break."""

    def make(*redis_options, worker=True, **settings):
        redis = launch(RedisServer, *redis_options)
        server = launch(Gunicorn, redis.url, **settings)
        jobs = launch(Worker, redis.url, **settings) if worker else None
        return SimpleNamespace(redis=redis, server=server, worker=jobs, api=Api(server.url))

    return make
