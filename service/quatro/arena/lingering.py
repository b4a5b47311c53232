"""A quick bot's answer comes sooner than a sleeping core can wake, so both sides stay up for it.

That pays only while each of them has a core to itself.
"""

import os
import select
from time import monotonic

LINGER_SECONDS = 0.001


def linger(poller: "select.poll") -> None:
    """Returns when there is something to read, or when it is better to sleep."""
    until = monotonic() + LINGER_SECONDS
    while not poller.poll(0) and monotonic() < until:
        os.sched_yield()  # the other side may need this very core
