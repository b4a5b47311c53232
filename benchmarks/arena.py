"""Compare the arena's games a second with those of the rules engine alone."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from benchmarks.comparing import (
    OTHER_COMMIT,
    format_ratio,
    medians,
    other_commits_code,
    print_header,
    print_row,
)
from tests.support.servers import ROOT, environment

PAIRS = 3
PYTHON_BOT = "examples/random_bot.py"


class ArenaWorkload(NamedTuple):
    """The arguments of one run of the arena, and the number of cores that it may use."""

    entrants: tuple[str, ...]
    games: int
    jobs: int
    cores: int


WORKLOADS = [
    ArenaWorkload((PYTHON_BOT, "random"), games=1000, jobs=1, cores=1),
    ArenaWorkload((PYTHON_BOT, "random"), games=1000, jobs=1, cores=2),
    ArenaWorkload((PYTHON_BOT, "random"), games=2000, jobs=2, cores=2),
    ArenaWorkload(("random", "random"), games=2000, jobs=1, cores=1),
    ArenaWorkload(("careful", "random"), games=500, jobs=1, cores=1),
]


def time_modules(commands: Sequence[Sequence[str]], cores: int, code: str | None = None) -> float:
    """Run `python -m` with each of the commands at once, and return the seconds until all end.

    The processes share `cores` cores, and `code` is a PYTHONPATH for them. The time is the wall
    clock's and includes their start, because the arena's entrants have processes of their own.
    """
    allowed_cores = sorted(os.sched_getaffinity(0))[:cores]
    started = time.monotonic()
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", *command],
            env=environment(code),
            cwd=ROOT,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed_cores),
        )
        for command in commands
    ]
    errors = [process.communicate()[1] for process in processes]
    seconds = time.monotonic() - started
    if any(process.returncode for process in processes):
        raise RuntimeError("".join(errors))
    return seconds


def arena_speed(workload: ArenaWorkload, code: str | None = None) -> float:
    """Return the games a second of `quatro arena`, from this checkout or the PYTHONPATH `code`."""
    options = [f"--games={workload.games}", f"--jobs={workload.jobs}"]
    command = ["quatro", "arena", *workload.entrants, *options]
    return workload.games / time_modules([command], workload.cores, code)


def engine_speed(workload: ArenaWorkload) -> float:
    """Return the games a second of the same strategies on the rules engine, in a process a job."""
    levels = ["random" if entrant == PYTHON_BOT else entrant for entrant in workload.entrants]
    command = ["benchmarks.bare_games", str(workload.games // workload.jobs), *levels]
    return workload.games / time_modules([command] * workload.jobs, workload.cores)


def print_comparison(other_name: str, other_speed: Callable[[ArenaWorkload], float]) -> None:
    """Print a table of the arena's speed against `other_speed`, with a row for each workload."""
    print_header(
        "entrants", "jobs", "cores", "games a second", other_name, "ratio", "its quartiles"
    )
    for workload in WORKLOADS:
        pairs = [(arena_speed(workload), other_speed(workload)) for _ in range(PAIRS)]
        print_row(
            f"`{' '.join(workload.entrants)}`",
            workload.jobs,
            workload.cores,
            *(f"{speed:,.0f}" for speed in medians(pairs)),
            *format_ratio(pairs),
        )


def main() -> None:
    other_code = other_commits_code()
    print_comparison("the rules engine alone", engine_speed)
    if other_code:
        print_comparison(OTHER_COMMIT, partial(arena_speed, code=other_code))
