"""What stands in front of the soak's API servers."""

import math
import time
from contextlib import asynccontextmanager

import httpx2

from quatro_sdk import AsyncQuatro


class Balancer:
    """Sends a request to another server while its own restarts.

    The clocks run as long as any server does, and on a busy machine a restart can outlast a turn.
    """

    def __init__(self, servers):
        self._servers = servers
        self._ready = {server.port for server in servers}

    def restart(self, *servers, after=0):
        for server in servers:
            self._ready -= {server.port}
            server.kill()
        time.sleep(after)
        for server in servers:
            server.start()
            self._ready |= {server.port}

    @asynccontextmanager
    async def clients(self):
        """One for each server. They never give up."""
        async with httpx2.AsyncClient(
            event_hooks={"request": [self._route]},
            limits=httpx2.Limits(max_connections=None),
            verify=False,
            trust_env=False,
        ) as http:
            yield [AsyncQuatro(each.url, retries=math.inf, http=http) for each in self._servers]

    async def _route(self, request):
        ready = list(self._ready)
        if ready and request.url.port not in ready:
            request.url = request.url.copy_with(port=ready[0])
