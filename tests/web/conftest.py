import fcntl
import json
import re
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import needs
from tests.support.servers import ROOT

expect.set_options(timeout=20_000)

# Even headless, Chromium loads its address bar's popups as web pages, for every new context. That
# costs as much as the page under test. A version that lacks these features ignores their names.
UNUSED_FEATURES = ("WebUIOmniboxPopup", "WebUIOmniboxAimPopup")


@pytest.fixture(scope="session")
def launch_options():
    """Gives Playwright's options for starting the system's Chromium without the unused features."""
    program = needs.program("chromium", "chromium-browser", "google-chrome")
    # Only the last --disable-features counts, so ours has to repeat the one that Playwright passes.
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program) as plain,
    ):
        command = plain.new_browser_cdp_session().send("SystemInfo.getInfo")["commandLine"]
    features = [*re.findall(r"--disable-features=(\S+)", command), *UNUSED_FEATURES]
    return {"executable_path": program, "args": [f"--disable-features={','.join(features)}"]}


# It cannot last for the session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser(launch_options):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**launch_options)


@pytest.fixture(scope="session")
def web_tools():
    """The folder in which npm has installed tsc and axe."""
    needs.program("npm")
    folder = ROOT / "tests/web/tools"
    with (folder / "package.json").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # against the other test processes
        target = "tests/web/tools/node_modules/.ready"
        subprocess.run(["make", "-s", target], cwd=ROOT, check=True)
    return folder


@pytest.fixture
def visit(browser, stack):
    """Opens a page in a browser of its own. A script error or a CSP violation fails the test.

    The browser has the token of `seat`, and is signed in as `player`. `script` runs before the
    page's own. Every question that the page asks is answered yes, and kept in `page.questions`.
    """
    contexts, faults = [], []

    def watch(page):
        def answer(dialog):
            page.questions.append(dialog.message)
            dialog.accept()

        page.questions = []
        page.on("dialog", answer)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )

    def open_page(path=None, seat=None, player=None, origin=None, script=None, **options):
        origin, saved = origin or stack.url, {}
        if seat and not player:
            saved[f"seat:{seat.token}"] = {
                "game": seat.id,
                "token": seat.token,
                "seat": seat.number,
                "at": 0,
            }
        if player:
            saved["player"] = {"name": player.name, "token": player.token}
        items = [
            {"name": f"quatro:{key}", "value": json.dumps(each)} for key, each in saved.items()
        ]
        if items:
            options["storage_state"] = {"origins": [{"origin": origin, "localStorage": items}]}
        context = browser.new_context(**{"reduced_motion": "reduce", "locale": "en", **options})
        contexts.append(context)
        context.on("page", watch)
        if script:
            context.add_init_script(script)
        page = context.new_page()
        page.goto(origin + (path or (f"/#/game/{seat.id}" if seat else "/")))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
