"""Keeps one address from holding a web worker's event loop, which runs until something waits."""

from dataclasses import dataclass, field
from time import monotonic

import gevent
from gevent import lock, monkey

BURST_SECONDS = 0.005  # of one address's work between two looks at all the sockets
TICK_SECONDS = 0.001  # a timer makes the loop look at them, which sleep(0) would not
MOST_SHARES = 4096


@dataclass(slots=True)
class _Share:
    iteration: int = -1
    began: float = 0
    queue: lock.Semaphore = field(default_factory=lock.Semaphore)


class Pacer:
    def __init__(self) -> None:
        self._shares: dict[str, _Share] = {}
        self._green = monkey.is_module_patched("threading")  # threads are preempted anyway

    def pace(self, client: str) -> None:
        """Returns at once, unless this address has had its burst since the loop last came round."""
        if not self._green:
            return
        share = self._shares.get(client) or self._new_share(client)
        if share.queue.locked() or _has_had_its_burst(share):
            with share.queue:
                while _has_had_its_burst(share):
                    gevent.sleep(TICK_SECONDS)

    def _new_share(self, client: str) -> _Share:
        if len(self._shares) >= MOST_SHARES:
            self._shares = {name: old for name, old in self._shares.items() if old.queue.locked()}
        share = self._shares[client] = _Share()
        return share


def _has_had_its_burst(share: _Share) -> bool:
    iteration: int = gevent.get_hub().loop.iteration
    if iteration != share.iteration:
        share.iteration, share.began = iteration, monotonic()
        return False
    return monotonic() - share.began > BURST_SECONDS
