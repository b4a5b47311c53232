"""`quatro worker` runs the due jobs, with the bots' moves in processes of their own."""

import argparse
import logging
import sys
from pathlib import Path
from time import monotonic

from quatro import logs
from quatro.errors import CommandError
from quatro.jobs.worker import JobWorker
from quatro.server.embedded.processes import (
    ChildProcess,
    settings_from_arguments,
    stop_all,
    stop_on_signals,
)
from quatro.service import Service
from quatro.store.queues import CLOCKS, GENERAL, HOUSEKEEPING

log = logging.getLogger(__name__)


def run(arguments: argparse.Namespace) -> int:
    """Run the job worker and its bot processes until a signal, and return the exit status."""
    settings = settings_from_arguments(arguments)
    logs.configure(settings.log_level)
    service = Service(settings)
    service.check_redis()
    stop = stop_on_signals()
    command = [sys.executable, "-P", "-m", "quatro.jobs.bot_process"]
    bot_processes = [ChildProcess(command) for _ in range(settings.thinkers)]
    try:
        with JobWorker(service, [CLOCKS, GENERAL, HOUSEKEEPING]) as worker:
            log.info("The worker has started")
            touched_at = 0.0
            while not stop.wait(0.2):
                if arguments.alive_file and worker.alive_at > touched_at:
                    touched_at = monotonic()
                    _touch(Path(arguments.alive_file))
                for process in bot_processes:
                    process.restart_if_dead("bot process")
    finally:
        stop_all(bot_processes)
    return 0


def _touch(path: Path) -> None:
    """Update the modification time of the `--alive-file`, or raise CommandError."""
    try:
        path.touch()
    except OSError as error:
        raise CommandError(f"Cannot write --alive-file {path}: {error.strerror}") from None
