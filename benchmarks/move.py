"""Compare the servers' CPU time for a real move with that for an empty Flask route."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import psutil

from benchmarks.comparing import (
    OTHER_COMMIT,
    format_ratio,
    medians,
    other_commits_code,
    print_header,
    print_row,
)
from benchmarks.load import (
    ScriptedRequest,
    cpu_per_request,
    cpu_seconds,
    script_games,
    start_embedded_redis,
)
from benchmarks.relay import TimedGame, play_timed_game
from tests.support.servers import Gunicorn, Launcher

# The pairs are many and short, because a shared machine's speed drifts during a long one.
PAIRS = 15
MIN_SCRIPTED_GAMES = 6
SETTINGS = {"workers": 2, "rate_limit": "on", "rate_limit_factor": 100}

# A trial plays some games, and returns the CPU microseconds for a move.
Trial: TypeAlias = Callable[[], Awaitable[float]]


class RunningService(NamedTuple):
    """A gunicorn server and the Redis that it uses."""

    redis: Any
    server: Any

    def processes(self) -> list[psutil.Process]:
        """Return the processes of both Redis and gunicorn."""
        return [*self.redis.family(), *self.server.family()]


class EmptyRouteServer(Gunicorn):  # type: ignore[misc]
    """A gunicorn server for `benchmarks.bare`, which has no health check to wait for."""

    def ready(self) -> bool:
        """Return True once gunicorn has forked all its workers."""
        return len(self.family()) > int(self.env["QUATRO_WORKERS"])


def start_service(launch: Any, code: str | None = None) -> RunningService:
    """Start a Redis and a server, from this checkout or from the PYTHONPATH `code`."""
    redis = start_embedded_redis(launch)
    return RunningService(redis, launch(Gunicorn, redis.url, code=code, **SETTINGS))


async def cost_with_wait(service: RunningService, at_once: int) -> float:
    """Play `at_once` games with `wait=turn`, and return the CPU microseconds for a move."""
    port, processes = service.server.port, service.processes()
    before = cpu_seconds(processes)
    games = [play_timed_game(port, TimedGame.play_by_waiting, rounds=2) for _ in range(at_once)]
    moves = sum(len(game.sent) for game in await asyncio.gather(*games))
    return 1e6 * (cpu_seconds(processes) - before) / moves


async def script_trial(service: RunningService, at_once: int) -> Sequence[list[ScriptedRequest]]:
    """Start enough games for one trial, and return the requests that would play them."""
    return await script_games(service.server.port, max(MIN_SCRIPTED_GAMES, at_once))


async def cost_without_wait(service: RunningService, at_once: int) -> float:
    """Play scripted games, `at_once` at a time, and return the CPU microseconds for a move."""
    games = await script_trial(service, at_once)
    return await cpu_per_request([service.server.port], service.processes(), games, at_once)


# Each row of the table has a label, a way to play, and the number of games at once.
ROWS = (
    ("With `wait=turn`, 16 games at once", cost_with_wait, 16),
    ("With `wait=turn`, one game", cost_with_wait, 1),
    ("With no wait, 16 games at once", cost_without_wait, 16),
)


def print_titles(other_name: str) -> None:
    """Print the head of a table that compares a move with `other_name`."""
    print_header(
        "how the moves are played",
        "CPU for a move",
        f"CPU for {other_name}",
        "ratio",
        "its quartiles",
    )


def compare(label: str, trial: Trial, other_trial: Trial, count: int = PAIRS) -> None:
    """Run the two trials in pairs, and print a row with their median costs and their ratio."""

    async def run_pair(number: int) -> tuple[float, float]:
        """Return the costs of `trial` and `other_trial`. Each goes first in every other pair."""
        if number % 2:
            return await trial(), await other_trial()
        other_cost = await other_trial()
        return await trial(), other_cost

    # The first pair only warms the servers up.
    _, *pairs = (asyncio.run(run_pair(number)) for number in range(1 + count))
    print_row(label, *(f"{cost:,.0f} µs" for cost in medians(pairs)), *format_ratio(pairs))


def main() -> None:
    other_code = other_commits_code()
    with Launcher() as launch:
        service = start_service(launch)
        empty = launch(EmptyRouteServer, service.redis.url, ["benchmarks.bare:app"], **SETTINGS)
        print_titles("the empty route")
        for label, cost, at_once in ROWS:
            # The empty route keeps no state, so the same requests serve for all its trials.
            games = asyncio.run(script_trial(service, at_once))
            floor = partial(cpu_per_request, [empty.port], empty.family(), games, at_once)
            compare(label, partial(cost, service, at_once), floor)

        if other_code:
            other = start_service(launch, other_code)
            print_titles(OTHER_COMMIT)
            for label, cost, at_once in ROWS:
                compare(label, partial(cost, service, at_once), partial(cost, other, at_once))
