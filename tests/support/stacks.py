"""A whole service for tests. Its app is called in process, unless a real server is the subject."""

from contextlib import ExitStack
from functools import cached_property

from quatro.api import create_app
from quatro.jobs import worker as jobs
from quatro.service import Service
from quatro.settings import Settings
from tests.support.api import APP_KEY, Api
from tests.support.servers import Gunicorn, Launcher, RedisServer, Worker, environment


class Stack(ExitStack):
    """A Redis of its own. Its real servers start only if a test asks for one, or for its URL."""

    def __init__(self, *redis_options, servers=1, **settings):
        super().__init__()
        self._launch = self.enter_context(Launcher())
        self._count = servers
        self.started_servers = []
        self.redis = self._launch(RedisServer, *redis_options)
        self.settings = {"rate_limit": "off", "app_key": APP_KEY, **settings}

    def _read(self, **settings):
        given = {"redis_url": self.redis.url, **self.settings, **settings}
        return Settings.from_env(environment(**given))

    def make_app(self, cleanup, **settings):
        app = create_app(self._read(**settings))
        cleanup.callback(app.extensions["quatro"].close)
        return app

    def run_jobs_in_process(self):
        service = Service(self._read())
        self.callback(service.close)
        self.enter_context(jobs.JobWorker(service))

    @cached_property
    def apps(self):
        return [self.make_app(self) for _ in range(self._count)]

    def client(self, source="127.0.0.1"):
        return Api(*self.apps, source=source, real_url=lambda: self.url)

    def _first_servers(self, count):
        """Returns so many real servers, and starts those that no test has asked for yet."""
        while len(self.started_servers) < count:
            self.started_servers.append(self._launch(Gunicorn, self.redis.url, **self.settings))
        return self.started_servers[:count]

    @property
    def servers(self):
        return self._first_servers(self._count)

    @property
    def server(self):
        return self._first_servers(1)[0]

    @property
    def url(self):
        return self.server.url

    def start_worker(self):
        self.worker = self._launch(Worker, self.redis.url, **self.settings)
