"""Many games on all cores, and what they add up to."""

import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from math import sqrt
from multiprocessing import active_children, get_context
from typing import Any

from quatro.arena.game import Plan, Played, play

Z_95 = 1.959964
MOST_FAULTS = 20


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_all(plan: Plan, numbers: Sequence[int], jobs: int) -> Iterator[Played]:
    if jobs == 1 or len(numbers) == 1:
        yield from map(partial(play, plan), numbers)  # in this process, where a debugger works
        return
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _begin_helper)
    chunk = max(1, min(len(numbers) // (100 * jobs), 1000))
    try:
        yield from pool.map(partial(play, plan), numbers, chunksize=chunk)
    except BaseException:
        for helper in active_children():
            helper.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _begin_helper() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # a bot's prints must not spoil --json

    def follow_parent(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=follow_parent, args=(os.getppid(),), daemon=True).start()


def interval(share: float, games: int) -> tuple[float, float]:
    """Wilson's, which stays honest near 0 and 1. Draws make it a little wider than it need be."""
    pull = Z_95**2 / games
    middle = (share + pull / 2) / (1 + pull)
    half = Z_95 * sqrt(share * (1 - share) / games + pull / (4 * games)) / (1 + pull)
    return max(0.0, middle - half), min(1.0, middle + half)


def report(plan: Plan, games: Sequence[Played]) -> dict[str, Any]:
    faults = [fault for game in games for fault in game.faults]
    standings = []
    for entrant, name in enumerate(plan.entrants):
        forfeited = {fault.game for fault in faults if fault.entrant == entrant}
        wins = sum(game.winner == entrant for game in games)
        draws = sum(game.winner is None and game.number not in forfeited for game in games)
        score = (wins + draws / len(plan.entrants)) / len(games)
        moves = sum(game.moves[entrant] for game in games)
        seconds = sum(game.seconds[entrant] for game in games)
        standings.append(
            {
                "name": name,
                "wins": wins,
                "draws": draws,
                "losses": len(games) - wins - draws,
                "score": score,
                "interval": interval(score, len(games)),
                "ms_per_move": 1000 * seconds / max(1, moves),
                "faults": len(forfeited),
            }
        )
    shown = [asdict(fault) for fault in faults[:MOST_FAULTS]]
    return {"games": len(games), "seed": plan.seed, "entrants": standings, "faults": shown}
