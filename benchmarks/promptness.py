"""Measure how late clocks and bots are, what analysis costs others, and how soon a 503 comes."""

import signal
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

from benchmarks.comparing import OTHER_COMMIT, other_commits_code, print_header, print_row
from benchmarks.floods import CROWDED_BOARD
from benchmarks.load import percentile, start_embedded_redis, to_epoch_seconds
from quatro.rules import HAND_SIZE, tile_of
from quatro.rules.deal import board_from_codes
from quatro.views.advice import analyse_position
from tests.support.api import Api, at_once
from tests.support.positions import columns
from tests.support.servers import Gunicorn, Launcher, Worker

CLOCKS, THINKING_BOTS, BOT_MOVES, ANALYSES, FROZEN_REQUESTS = 200, 100, 200, 100, 50
SETTLE_SECONDS = 5
TURN_SECONDS = 2
POSITION = {"board": columns(CROWDED_BOARD), "hand": ["R1S", "G5S", "B2S"]}


class Timings(NamedTuple):
    """One row of the table: what was timed and its floor, each with its samples in seconds."""

    label: str
    seconds: Sequence[float]
    floor_label: str
    floor_seconds: Sequence[float]


def time_call(call: Callable[[], object]) -> float:
    """Call the function, and return the seconds that it took by the wall clock."""
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def time_request(api: Any, method: str, path: str, status: int, **options: Any) -> float:
    """Send a request, check that it gets this status, and return the seconds that it took."""
    response = api.http.request(method, api.url + path, **options)
    assert response.status_code == status, response.text
    return float(response.elapsed.total_seconds())


def start_service(launch: Any, code: str | None) -> tuple[Any, Any, Any]:
    """Start a Redis, a web worker and a job worker. Return the Redis, a client and the job worker.

    `code` is a PYTHONPATH for the two workers, or None for this checkout.
    """
    redis = start_embedded_redis(launch)
    api = Api(launch(Gunicorn, redis.url, code=code).url)
    return redis, api, launch(Worker, redis.url, code=code)


def time_bot_move(api: Any) -> float:
    """Create a game that a `random` bot opens, and return the seconds until that bot's move."""
    seat = api.create(bots=["random"], first_seat=1)
    seat.get(wait="turn")
    events = seat.events()
    placed = next(event for event in events if event["type"] == "placed")
    return to_epoch_seconds(placed["at"]) - to_epoch_seconds(events[0]["at"])


def measure_bot_moves(codes: Sequence[str | None]) -> list[Timings]:
    """Time a bot's first move and a synced Redis write, and return a row for each PYTHONPATH.

    The services take turns, because a machine's changing load outweighs a few milliseconds.
    """
    with Launcher() as launch:
        services = [start_service(launch, code) for code in codes]
        time.sleep(SETTLE_SECONDS)
        moves: list[list[float]] = [[] for _ in codes]
        writes: list[list[float]] = [[] for _ in codes]
        for _ in range(BOT_MOVES):
            for index, (redis, api, _) in enumerate(services):
                moves[index].append(time_bot_move(api))
                writes[index].append(time_call(partial(redis.client.set, "floor", 1)))
    label, floor_label = "The time until a `random` bot has moved", "One synced write to Redis"
    return [
        Timings(label, move_seconds, floor_label, write_seconds)
        for move_seconds, write_seconds in zip(moves, writes, strict=True)
    ]


def time_clocks(api: Any) -> list[float]:
    """Start CLOCKS games in which no one moves, and return how many seconds late each timed out."""
    seats = [api.start(turn_seconds=TURN_SECONDS)[1] for _ in range(CLOCKS)]
    time.sleep(TURN_SECONDS + 1)
    lateness = []
    for seat in seats:
        (fired_at,) = (event["at"] for event in seat.events() if event["type"] == "left")
        lateness.append(to_epoch_seconds(fired_at) - to_epoch_seconds(seat.game["deadline"]))
    return lateness


def measure_clocks(api: Any) -> Timings:
    """Time how late turn clocks fire, first with no bots and then while many bots are thinking."""
    without_bots = time_clocks(api)
    for _ in range(THINKING_BOTS):
        api.create(bots=["expert"], first_seat=1)
    label = f"How late {CLOCKS} turn clocks fire while {THINKING_BOTS} bots are thinking"
    return Timings(label, time_clocks(api), "The same with no bots", without_bots)


def analyse_in_process() -> None:
    """Analyse POSITION as the API does, but with no server."""
    board, hand = board_from_codes(POSITION["board"]), [*map(tile_of, POSITION["hand"])]
    list(analyse_position(board, hand, next_holds=HAND_SIZE, owes_swap=False))


def measure_analysis(api: Any) -> tuple[Timings, Timings]:
    """Time a costly analysis, and the GETs of a game that the same web worker answers meanwhile."""
    time_get = partial(time_request, api, "GET", api.start()[0].path, 200)
    time_analysis = partial(time_request, api, "POST", "/v1/analysis", 200, json=POSITION)
    in_process = [time_call(analyse_in_process) for _ in range(ANALYSES)]
    with ThreadPoolExecutor() as pool:
        analyses = pool.submit(lambda: [time_analysis() for _ in range(ANALYSES)])
        busy_gets = []
        while not analyses.done():
            busy_gets.append(time_get())
    idle_gets = [time_get() for _ in busy_gets]
    return (
        Timings(
            "The time to analyse three swap tiles on a crowded board",
            analyses.result(),
            "The analysis alone, with no server",
            in_process,
        ),
        Timings(
            "The time to get a game from the web worker that is doing that analysis",
            busy_gets,
            "The same with no analysis",
            idle_gets,
        ),
    )


def measure_service(code: str | None, bot_moves: Timings) -> tuple[list[Timings], float]:
    """Return all the table's rows for one service, and its slowest 503 with Redis frozen.

    `code` is a PYTHONPATH, or None for this checkout. The row `bot_moves` is measured already.
    """
    with Launcher() as launch:
        redis, api, worker = start_service(launch, code)
        time.sleep(SETTLE_SECONDS)
        clocks = measure_clocks(api)
        worker.kill()  # Otherwise its bots would still be thinking during the analysis.
        rows = [clocks, bot_moves, *measure_analysis(api)]
        redis.signal_all(signal.SIGSTOP)
        time_refusal = partial(time_request, api, "POST", "/v1/games", 503)
        return rows, max(at_once(*[time_refusal] * FROZEN_REQUESTS))


def percentile_cells(seconds: Sequence[float]) -> list[str]:
    """Return the median and the 99th percentile as two cells, in milliseconds."""
    return [f"{1000 * percentile(seconds, percent):.1f} ms" for percent in (50, 99)]


def main() -> None:
    other_code = other_commits_code()
    bot_moves = measure_bot_moves([None, other_code] if other_code else [None])

    rows, slowest = measure_service(None, bot_moves[0])
    print_header("measure", "p50", "p99", "the floor", "its p50", "its p99")
    for row in rows:
        floor_cells = percentile_cells(row.floor_seconds)
        print_row(row.label, *percentile_cells(row.seconds), row.floor_label, *floor_cells)
    print(
        f"\nWith Redis frozen, the slowest of {FROZEN_REQUESTS} requests "
        f"gets its 503 in {slowest:.2f} s."
    )

    if other_code:
        other_rows, slowest = measure_service(other_code, bot_moves[1])
        print_header("measure", "p50", "p99", f"{OTHER_COMMIT}'s p50", "its p99")
        for row, other in zip(rows, other_rows, strict=True):
            print_row(row.label, *percentile_cells(row.seconds), *percentile_cells(other.seconds))
        print(f"\nWith {OTHER_COMMIT}, the slowest 503 comes in {slowest:.2f} s.")
