"""A whole game in Firefox and in WebKit, by real clicks, and then its replay."""

import random
import re

import pytest
from selenium import webdriver
from selenium.common import WebDriverException

from tests.support import needs
from tests.support.api import ok
from tests.support.page import TABLE, TILES, as_columns
from tests.support.servers import Process, answers, eventually, free_port

pytestmark = [
    pytest.mark.slow,
    # Selenium gives this about a call of its own.
    pytest.mark.filterwarnings("ignore:setting remote_server_addr:DeprecationWarning"),
]

NOTE_ERRORS = """
    window.errors = [];
    addEventListener("error", ({ message }) => errors.push(message));
    addEventListener("unhandledrejection", ({ reason }) => {
        if (reason.name !== "AbortError") errors.push(String(reason));
    });
"""


def firefox(port):
    options = webdriver.FirefoxOptions()
    options.binary_location = needs.program("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.set_preference("intl.accept_languages", "en")
    return [needs.program("geckodriver"), "--port", port, "--websocket-port", free_port()], options


def webkit(port):
    screen = [needs.program("xvfb-run"), "-a", "-s", "-screen 0 1280x900x24"]
    driver = [needs.program("WebKitWebDriver"), f"--port={port}"]
    return [*screen, *driver], webdriver.WebKitGTKOptions()


@pytest.fixture(params=[firefox, webkit])
def driver(request, launch):
    port = free_port()
    command, options = request.param(port)
    launch(Process, command)
    eventually(lambda: answers(f"http://127.0.0.1:{port}/status"))
    session = webdriver.Remote(f"http://127.0.0.1:{port}", options=options)
    yield session
    session.quit()


def test_a_whole_game_against_the_casual_bot(driver, stack, api):
    def find(query):
        both = f"[...new Set([document, {TABLE}])]"
        script = f"return {both}.flatMap((root) => [...root.querySelectorAll(arguments[0])])"
        return driver.execute_script(script, query)

    def board():
        return as_columns(driver.execute_script(f"return ({TILES})()"))

    def step():
        choices = find(".column.legal:not(.picked)") or find(
            ".hand:not(.idle) :not(.stuck) > .tile"
        )
        try:
            if choices:
                random.choice(choices).click()
        except WebDriverException:  # the page moved on between the look and the click
            return None
        return find('.ending a[href^="#/replay"]')

    driver.get(stack.url)
    driver.execute_script(NOTE_ERRORS)
    eventually(lambda: find("form .primary"))[0].click()
    (replay,) = eventually(step, seconds=200)
    game_id = re.search(r"/game/(\w+)", driver.current_url)[1]
    game = ok(api.get(f"/v1/games/{game_id}"))
    last_board = [[tile["code"] for tile in stack] for stack in game["board"]]
    assert game["result"]["reason"] in ("line", "draw")
    # A tile that the last move pushed out is on the page until it has slid away.
    eventually(lambda: driver.execute_script(f"return {TABLE}.getAnimations().length === 0"))
    assert board() == last_board
    assert find(".play .board")[0].size["height"] > 200

    replay.click()
    eventually(lambda: find(".choices [data-verdict]"))
    find(".round-ends button")[0].click()
    eventually(lambda: board() == last_board)
    assert driver.execute_script("return errors") == []
