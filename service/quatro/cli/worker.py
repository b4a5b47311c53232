"""`quatro worker`: clocks and chores here, and the bots in processes of their own."""

import argparse
import logging
import sys
from contextlib import suppress
from pathlib import Path

from quatro import logs
from quatro.errors import CommandError
from quatro.jobs.catalogue import handlers_of
from quatro.jobs.worker import Worker
from quatro.server.embedded.processes import Child, settings_from, stop_all, stop_on_signals
from quatro.service import Service
from quatro.store.connection import Unavailable

log = logging.getLogger(__name__)


def run(arguments: argparse.Namespace) -> int:
    settings = settings_from(arguments)
    logs.configure(settings.log_level)
    service = Service(settings)
    service.check_redis()
    stop = stop_on_signals()
    command = [sys.executable, "-P", "-m", "quatro.cli.thinker"]
    thinkers = [Child(command) for _ in range(settings.thinkers)]
    try:
        worker = Worker(service.schedule, handlers_of(service), service.heartbeat, stop)
        threads, looks = worker.start(), 0
        log.info("The worker has started")
        sweeps_filed = False
        while not stop.wait(0.2):
            if not sweeps_filed:
                with suppress(Unavailable):  # the lanes log that
                    service.file_sweeps()
                    sweeps_filed = True
            if arguments.alive_file and looks < (looks := min(worker.looks.values())):
                _touch(Path(arguments.alive_file))
            for thinker in thinkers:
                thinker.revive("thinker")
    finally:
        stop.set()
        stop_all(thinkers)
    for thread in threads:
        thread.join()
    return 0


def _touch(path: Path) -> None:
    try:
        path.touch()
    except OSError as error:
        raise CommandError(f"Cannot write --alive-file {path}: {error.strerror}") from None
