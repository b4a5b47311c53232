"""Hosted Redis is paid for by the command, so a service with nothing to do must be quiet."""

import pytest

from quatro.jobs.migrations import MIGRATIONS
from quatro.store import keys
from quatro.store.queues import QUEUES
from tests.support.servers import Gunicorn, RedisServer, Worker, eventually
from tests.support.stored import commands_a_second


@pytest.mark.slow
def test_a_web_worker_and_a_job_worker_send_at_most_50_commands_a_second(launch):
    """A busy machine can only lower the rate."""
    redis = launch(RedisServer)
    launch(Gunicorn, redis.url)
    launch(Worker, redis.url)
    eventually(lambda: len(redis.client.pubsub_channels()) == len(QUEUES) + 1)  # and the web's
    eventually(lambda: redis.client.hvals(keys.MIGRATIONS) == [b"done"] * len(MIGRATIONS))
    # The first count may still take in the end of the start.
    eventually(lambda: commands_a_second(redis, seconds=3) <= 50)
