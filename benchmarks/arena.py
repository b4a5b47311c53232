"""games a second in the arena, against the last release's on the same machine"""

import os
import subprocess
import sys
import time
from statistics import median, quantiles
from typing import NamedTuple

from tests.support import released
from tests.support.servers import ROOT, environment

TRIALS = 5
PYTHON_BOT = ("examples/random_bot.py", "random")


class Run(NamedTuple):
    entrants: tuple[str, ...]
    games: int
    jobs: int
    cores: int


RUNS = [
    Run(PYTHON_BOT, games=1000, jobs=1, cores=1),
    Run(PYTHON_BOT, games=1000, jobs=1, cores=2),
    Run(PYTHON_BOT, games=2000, jobs=2, cores=2),
    Run(("random", "random"), games=2000, jobs=1, cores=1),
    Run(("careful", "random"), games=500, jobs=1, cores=1),
]


def games_a_second(run: Run, code: str | None) -> float:
    """By the wall clock, with its start, because the entrants have processes of their own."""
    command = [sys.executable, "-m", "quatro", "arena", *run.entrants]
    cores = sorted(os.sched_getaffinity(0))[: run.cores]
    began = time.monotonic()
    subprocess.run(
        [*command, f"--games={run.games}", f"--jobs={run.jobs}"],
        env=environment(code),
        cwd=ROOT,
        check=True,
        capture_output=True,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    return run.games / (time.monotonic() - began)


def main() -> None:
    for run in RUNS:
        pairs = [
            (games_a_second(run, None), games_a_second(run, released.code())) for _ in range(TRIALS)
        ]
        ratios = [now / before for now, before in pairs]
        low, _, high = quantiles(ratios)
        now, before = (median(side) for side in zip(*pairs, strict=True))
        print(
            f"  {' '.join(run.entrants)}, {run.jobs} jobs on {run.cores} cores: {now:.0f} against "
            f"{before:.0f}: {median(ratios):.2f}x (quartiles {low:.2f}-{high:.2f})",
            flush=True,
        )
