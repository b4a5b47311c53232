"""games a second in the arena, against the last release's on the same machine"""

import subprocess
import sys
import time
from statistics import median, quantiles

from tests.support import released
from tests.support.servers import ROOT, environment

TRIALS = 5
RUNS = {
    ("examples/random_bot.py", "random"): 2000,
    ("random", "random"): 3000,
    ("careful", "random"): 600,
}


def games_a_second(entrants: tuple[str, ...], games: int, code: str | None) -> float:
    """By the wall clock, with its start, because the entrants have processes of their own."""
    command = [sys.executable, "-m", "quatro", "arena", *entrants, f"--games={games}", "--jobs=1"]
    began = time.monotonic()
    subprocess.run(command, env=environment(code), cwd=ROOT, check=True, capture_output=True)
    return games / (time.monotonic() - began)


def main() -> None:
    for entrants, games in RUNS.items():
        pairs = [
            (
                games_a_second(entrants, games, None),
                games_a_second(entrants, games, released.code()),
            )
            for _ in range(TRIALS)
        ]
        ratios = [now / before for now, before in pairs]
        low, _, high = quantiles(ratios)
        now, before = (median(side) for side in zip(*pairs, strict=True))
        print(
            f"  {' '.join(entrants)}: {now:.0f} against {before:.0f}: "
            f"{median(ratios):.2f}x (quartiles {low:.2f}-{high:.2f})",
            flush=True,
        )
