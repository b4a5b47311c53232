"""This is the process that `quatro worker` starts to make the built-in bots' moves."""

import gc
import os
import signal
import time

from quatro import logs
from quatro.jobs.worker import JobWorker
from quatro.service import Service
from quatro.settings import Settings
from quatro.store.queues import BOTS


def main() -> None:
    """Run the bots' job queue at a low priority, until the parent process is gone.

    A signal may end this process at any moment, because an interrupted job simply falls due again.
    """
    parent, settings = os.getppid(), Settings.from_env()
    logs.configure(settings.log_level)
    os.nice(5)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.freeze()  # The collector need not walk the modules again and again.
    gc.set_threshold(20_000)
    with JobWorker(Service(settings), [BOTS]):
        while os.getppid() == parent:
            time.sleep(0.2)


if __name__ == "__main__":
    main()
