"""Times the first load of the browser client's screens, in Chromium with an empty cache."""

import time
from collections.abc import Callable, Sequence
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from benchmarks.batch import WholeService
from benchmarks.comparing import print_header, print_row
from benchmarks.features.inputs import Inputs, format_times
from tests.support import needs

RUNS = 3
LATENCY_MS = 50  # Each request takes this much longer, so that a chain of requests shows.

# Each screen has its path, and a selector for what shows once it has loaded.
SCREENS: dict[str, tuple[Callable[[Inputs], str], str]] = {
    "Home": (lambda i: "/", "main form"),
    "That finished game": (lambda i: f"/#/game/{i.game}", ".board"),
    "Its replay": (lambda i: f"/#/replay/{i.game}", ".board"),
    "That player": (lambda i: f"/#/player/{i.player}", "main a[href*=replay]"),
    "That Swiss": (lambda i: f"/#/tournament/{i.tournament}", "main table"),
}


def _time_load(browser: Browser, url: str, selector: str) -> float:
    """Return the milliseconds from opening a URL in a new profile until the selector shows."""
    with browser.new_context() as context:
        page = context.new_page()
        unlimited = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
        context.new_cdp_session(page).send(
            "Network.emulateNetworkConditions", {**unlimited, "latency": LATENCY_MS}
        )
        started = time.perf_counter()
        page.goto(url, wait_until="commit")
        page.locator(selector).first.wait_for()
        return 1000 * (time.perf_counter() - started)


def print_table(service: WholeService, all_inputs: Sequence[Inputs]) -> None:
    """Print each screen's times."""
    print_header("screen", "its first load")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=needs.program("chromium"))
        for name, (path, selector) in SCREENS.items():
            urls = (service.server.url + path(each) for each in all_inputs)
            times = (
                median(_time_load(browser, url, selector) for _ in range(RUNS)) for url in urls
            )
            print_row(name, format_times(times))
