"""Times the `quatro` commands, from their start to their exit."""

import secrets
from collections.abc import Callable, Sequence
from functools import partial

from benchmarks.batch import WholeService
from benchmarks.comparing import print_header, print_row
from benchmarks.features.inputs import Inputs, format_times, median_ms
from tests.support.servers import ROOT, quatro

RUNS = 3
BOT = str(ROOT / "examples/random_bot.py")


def print_table(service: WholeService, all_inputs: Sequence[Inputs]) -> None:
    """Print each command's times."""
    url = service.server.url
    commands: dict[str, Callable[[Inputs], list[str]]] = {
        "`--version`": lambda i: ["--version"],
        "`play --watch`, on that finished game": lambda i: [
            "play",
            i.game,
            "--watch",
            "--url",
            url,
        ],
        "`replay`, by its URL": lambda i: ["replay", f"{url}/v1/games/{i.game}"],
        "`replay --review`": lambda i: ["replay", f"{url}/v1/games/{i.game}", "--review"],
        "`arena`, for 20 or 200 games": lambda i: [
            "arena",
            BOT,
            "random",
            f"--games={20 * i.size}",
        ],
        "`admin register`, for 30 or 300 names": lambda i: [
            "admin",
            "register",
            *(secrets.token_hex(8) for _ in range(30 * i.size)),
        ],
    }

    def run(arguments: Callable[[Inputs], list[str]], inputs: Inputs) -> None:
        quatro(*arguments(inputs), redis_url=service.redis.url).check_returncode()

    print_header("command", "its time")
    for name, arguments in commands.items():
        times = (median_ms(partial(run, arguments, each), RUNS) for each in all_inputs)
        print_row(name, format_times(times))
