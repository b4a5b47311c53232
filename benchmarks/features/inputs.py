"""The games, players and tournaments that the features are timed on, and the timing itself."""

import random
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import median

from benchmarks.batch import WholeService, choose_at_random
from benchmarks.floods import store_large_tournament
from quatro_sdk import Quatro, play_many, run_bot
from tests.support.stored import service_on

SIZES = (1, 10)
# The service holds back costly requests that come with no pause, which is not what is timed here.
MAX_PAUSE_SECONDS = 0.1


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """One of each kind of input. Each is `size` times as large as usual, and new in every run."""

    size: int
    game: str  # This finished game has `size` rounds.
    player: str  # This player has 10 * `size` finished public games.
    token: str
    games: list[str]  # These are the ids of 20 * `size` games.
    tournament: str  # This finished Swiss has 16 * `size` entrants.
    board: list[list[str]]  # With `hand`, this has about 20 * `size` whole turns.
    hand: list[str]

    @staticmethod
    def create(service: WholeService, size: int) -> "Inputs":
        """Play and store the inputs of one size."""
        url, name = service.server.url, f"player-{size}"
        with Quatro(url) as client:
            token = client.players.register(name).token
            for number in range(10 * size):
                client.players.register(f"other-{size}-{number}")
        own = play_many(
            choose_at_random, 10 * size, url, opponent="random", token=token, public=True
        )
        others = play_many(choose_at_random, 10 * size, url, opponent="random")
        inputs = Inputs(
            size=size,
            game=run_bot(choose_at_random, url, bots=["random"], rounds=size).id,
            player=name,
            token=token,
            games=[game.id for game in (*own, *others)],
            tournament=store_large_tournament(service_on(service.redis), 16 * size).rpartition("/")[
                2
            ],
            board=[[], [], [], [random.choice(["R0", "G3", "Y5"])], [], [], []],
            hand=["R2", "G1", "B3"] if size == 1 else ["R1S", "G5S", "B3"],
        )
        service.wait_until_packed()
        return inputs


def median_ms(action: Callable[[], object], runs: int) -> float:
    """Return the median milliseconds that an action takes, after one run that only warms up."""
    times: list[float] = []
    for _ in range(1 + runs):
        time.sleep(min(sum(times[-1:]) / 1000, MAX_PAUSE_SECONDS))
        started = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - started))
    return median(times[1:])


def format_times(times_ms: Iterable[float]) -> str:
    """Return the times for the usual and the large input as one cell, such as "1.2 / 8.9"."""
    return " / ".join(f"{ms:.1f}" if ms < 100 else f"{ms:,.0f}" for ms in times_ms)
