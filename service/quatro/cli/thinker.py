"""A thinker's process, as `quatro worker` starts it."""

import os
import signal

from quatro import logs
from quatro.jobs.catalogue import handlers_of
from quatro.jobs.thinker import Thinker
from quatro.service import Service
from quatro.settings import Settings


def main() -> None:
    settings = Settings.from_env()
    logs.configure(settings.log_level)
    os.nice(5)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    service = Service(settings)
    Thinker(service.schedule, handlers_of(service), service.listener).run()


if __name__ == "__main__":
    main()
