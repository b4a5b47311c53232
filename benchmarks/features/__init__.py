"""Time each feature through each way that users call it, at its usual size and ten times that."""

import os

from benchmarks.batch import WholeService
from benchmarks.features import commands, games, pages, requests
from benchmarks.features.inputs import SIZES, Inputs
from tests.support.servers import Launcher

TABLES = {"requests": requests, "games": games, "commands": commands, "pages": pages}


def main() -> None:
    with Launcher() as launch:
        service = WholeService.start(launch)
        inputs = [Inputs.create(service, size) for size in SIZES]
        for name in os.environ.get("BENCH_TABLES", "").split() or TABLES:
            TABLES[name].print_table(service, inputs)
