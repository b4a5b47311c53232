import gc
import os
import signal
import sys
from contextlib import ExitStack
from functools import partial

import pytest

# Containers often turn Python's cache of bytecode off. The tests start hundreds of processes, and
# each would spend a third of its start on compiling the service again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

pytest.register_assert_rewrite("tests.support")

from tests.support.api import Api  # noqa: E402
from tests.support.servers import Launcher  # noqa: E402
from tests.support.stacks import Stack  # noqa: E402

# A shell's `&` ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keeps the garbage collector off the modules and the tests, which last for the whole run.

    Each full pass over them would stall every thread, those of the apps in this process too.
    """
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(scope="session")
def stack():
    """Two apps and a worker on one Redis, shared by the tests that break nothing."""
    with Stack(servers=2, heartbeat_seconds=0.5) as shared:
        shared.start_worker()
        assert shared.apps  # with no API, the clocks would stand still
        yield shared
        for process in (shared.worker, *shared.started_servers):
            assert '"level":"error"' not in process.log, process.log[-4000:]


@pytest.fixture
def api(stack):
    client = stack.client()
    yield client
    client.http.close()


@pytest.fixture
def served(stack):
    """As `api`, for a test whose subject is a real server."""
    client = Api(stack.url)
    yield client
    client.http.close()


@pytest.fixture
def make_app(stack):
    """Makes a Flask app for one test, on the shared Redis."""
    with ExitStack() as cleanup:
        yield partial(stack.make_app, cleanup)


@pytest.fixture
def app(make_app):
    return make_app()


@pytest.fixture
def launch():
    with Launcher() as launcher:
        yield launcher


@pytest.fixture
def own():
    """Makes a stack for one test, with its own settings, which the test may break.

    Its app and its jobs run in this process, unless the test is about `real` ones.
    """

    def make(*redis_options, worker=True, real=False, **settings):
        stack = cleanup.enter_context(Stack(*redis_options, **settings))
        stack.api = Api(stack.url) if real else stack.client()
        if worker:
            stack.start_worker() if real else stack.run_jobs_in_process()
        return stack

    with ExitStack() as cleanup:
        yield make
