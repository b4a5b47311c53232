import fcntl
import json
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import needs
from tests.support.servers import ROOT

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    program = needs.program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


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
