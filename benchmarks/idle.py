"""the commands that an idle web worker and job worker send Redis, against the last release's"""

import time

from tests.support import released
from tests.support.servers import Gunicorn, Launcher, RedisServer, Worker
from tests.support.stored import commands_a_second
from tests.support.topologies import Cluster

START_SECONDS = 5
SECONDS = 15  # in which every bucket is read once


def main() -> None:
    for name, code in (("today", None), (released.LAST, released.code())):
        with Launcher() as launch:
            redis, cluster = launch(RedisServer), Cluster(launch)
            for kind in (Gunicorn, Worker):
                launch(kind, redis.url, code=code)
                launch(kind, cluster.url, code=code, **cluster.settings)
            time.sleep(START_SECONDS)
            alone = commands_a_second(redis, seconds=SECONDS)
            clustered = commands_a_second(*cluster.nodes, seconds=SECONDS)
        print(f"  {name}: {alone:,.0f} a second on one Redis, {clustered:,.0f} on three nodes")
