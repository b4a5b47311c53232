"""A process that makes the bots' moves, as `quatro worker` starts it."""

import os
import signal
import time

from quatro import logs
from quatro.jobs.worker import JobWorker
from quatro.service import Service
from quatro.settings import Settings
from quatro.store.queues import BOTS


def main() -> None:
    """Until its parent is gone. A signal may end it at any moment: its job comes again."""
    parent, settings = os.getppid(), Settings.from_env()
    logs.configure(settings.log_level)
    os.nice(5)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with JobWorker(Service(settings), [BOTS]):
        while os.getppid() == parent:
            time.sleep(0.2)


if __name__ == "__main__":
    main()
