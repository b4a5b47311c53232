"""how late clocks and bots are, what analysis costs others, and how soon a 503 comes"""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any

from benchmarks.floods import CROWDED
from benchmarks.load import embedded_redis, percentiles
from tests.support import released
from tests.support.api import Api, at_once
from tests.support.positions import columns
from tests.support.servers import Gunicorn, Launcher, Worker


def seconds(api: Any, method: str, path: str, status: int, **options: Any) -> float:
    response = api.http.request(method, api.url + path, **options)
    assert response.status_code == status, response.text
    return float(response.elapsed.total_seconds())


def bots_reply_seconds(api: Any) -> float:
    """From the creation of a game that a bot opens to that bot's first move."""
    seat = api.create(bots=["random"], first_seat=1)
    seat.get(wait="turn")
    events = seat.events()
    placed = next(event for event in events if event["type"] == "placed")
    delay = datetime.fromisoformat(placed["at"]) - datetime.fromisoformat(events[0]["at"])
    return delay.total_seconds()


def compare_bots(releases: dict[str, str | None]) -> None:
    """In turns, since a few milliseconds are less than a machine's changing load makes."""
    with Launcher() as launch:
        apis = []
        for code in releases.values():
            redis = embedded_redis(launch)
            apis.append(Api(launch(Gunicorn, redis.url, code=code).url))
            launch(Worker, redis.url, code=code)
        time.sleep(5)
        turns = [[bots_reply_seconds(api) for api in apis] for _ in range(200)]
    for name, replies in zip(releases, zip(*turns, strict=True), strict=True):
        print(f"  a random bot's move, {name}: {percentiles(list(replies))}")


def main() -> None:
    releases = {"today": None, released.LAST: released.code()}
    compare_bots(releases)
    for name, code in releases.items():
        print(f"  {name}:")
        measure(code)


def measure(code: str | None) -> None:
    with Launcher() as launch:
        redis = embedded_redis(launch)
        api = Api(launch(Gunicorn, redis.url, code=code).url)
        worker = launch(Worker, redis.url, code=code)
        time.sleep(3)
        for _ in range(100):
            api.create(bots=["expert"], first_seat=1)
        games = [api.start(turn_seconds=2)[1] for _ in range(200)]
        time.sleep(3)
        late = []
        for seat in games:
            (at,) = (event["at"] for event in seat.events() if event["type"] == "left")
            delay = datetime.fromisoformat(at) - datetime.fromisoformat(seat.game["deadline"])
            late.append(delay.total_seconds())
        worst = f"worst {1000 * max(late):.0f} ms"
        print(f"    200 clocks behind 100 thinking bots: {percentiles(late)}, {worst}")
        worker.kill()

        body = {"board": columns(CROWDED), "hand": ["R1S", "G5S", "B2S"]}
        with ThreadPoolExecutor() as pool:
            busy = pool.submit(
                lambda: [seconds(api, "POST", "/v1/analysis", 200, json=body) for _ in range(100)]
            )
            beside = []
            while not busy.done():
                beside.append(seconds(api, "GET", games[0].path, 200))
        print(f"    analysis of three swap tiles: {percentiles(busy.result())}")
        print(f"      getting a game meanwhile: {percentiles(beside)}")

        redis.signal_all(signal.SIGSTOP)
        slowest = max(at_once(*[lambda: seconds(api, "POST", "/v1/games", 503)] * 50))
        print(f"    the slowest of 50 answers with Redis frozen: a 503 in {slowest:.2f} s")
