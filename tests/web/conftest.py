import json

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import needs

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    program = needs.program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, stack):
    """Opens a page in a browser of its own. A script error or a CSP violation fails the test."""
    contexts, faults = [], []

    def open_page(path="/", seat=None, origin=None, **options):
        contexts.append(
            browser.new_context(**{"reduced_motion": "reduce", "locale": "en", **options})
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        page.on("dialog", lambda dialog: dialog.accept())
        if seat:
            path = f"/#/game/{seat.id}"
            page.add_init_script(f"sessionStorage['quatro:{seat.id}'] = {json.dumps(seat.token)!r}")
        page.goto((origin or stack.url) + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
