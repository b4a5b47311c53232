"""Using the browser client, as a person would."""

import json
import re

from playwright.sync_api import expect

from tests.support.servers import eventually

PHONE = {"viewport": {"width": 360, "height": 640}}
SMALL_PHONE = {"viewport": {"width": 320, "height": 568}}

NO_STORAGE = """
    for (const name of ["localStorage", "sessionStorage"]) {
        const get = () => { throw new DOMException("", "SecurityError"); };
        Object.defineProperty(window, name, { get });
    }
"""

# A game is in its element's shadow root, which Playwright's locators enter but scripts do not.
TABLE = '(document.querySelector("quatro-game")?.shadowRoot ?? document)'

# Makes one random choice, if there is one to make. True once the game is over.
STEP = """() => {
    const any = (query) => {
        const all = TABLE.querySelectorAll(query);
        return all[Math.floor(Math.random() * all.length)];
    };
    (any(".column.legal:not(.picked)") ?? any(".hand:not(.idle) button:not(.stuck)"))?.click();
    return Boolean(TABLE.querySelector('[data-status="finished"]'));
}""".replace("TABLE", TABLE)
TILES = """() => [
    ...TABLE.querySelectorAll(".play > .rack > .fitted .cells .tile:not(.coming)")
].map(({ style, dataset }) => [
    +style.getPropertyValue("--row"), +style.getPropertyValue("--column"), dataset.code
])""".replace("TABLE", TABLE)


def saying(text):
    """Matches that text, whatever invisible marks and no-break spaces the page puts in it."""
    letters = (r"\s" if letter == " " else re.escape(letter) for letter in text)
    return re.compile("[\u2068\u2069]*".join(letters))


def says(part, text):
    expect(part).to_contain_text(saying(text))


def status(page):
    return page.locator(".status > :first-child")


def caption(page):
    return page.locator(".caption")


def card(page):
    return page.locator("#card")


def notice(page):
    return page.locator("#notice")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def field(page, name):
    return page.get_by_label(name, exact=True)


def panel(page, title):
    return page.locator(".panel", has=page.get_by_role("heading", name=title, exact=True))


def rows(page, title):
    return panel(page, title).locator(".rows li:visible")


def tile(page, code):
    return page.locator(f'.hand button:has([data-code="{code}"])')


def column(page, number):
    return page.locator("button.column").nth(number)


def choose(page, code):
    page.locator(".hand:not(.idle)").wait_for()
    tile(page, code).click()


def drop(page, code, number):
    choose(page, code)
    column(page, number).click()


def click_again(control):
    """The second half of a double click, however long ago the first was."""
    control.hover()
    control.page.mouse.down(click_count=2)
    control.page.mouse.up(click_count=2)


def stop_time(page):
    """From now on, the page's pauses end only by `page.clock.run_for`."""
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 1"))


def id_on(page):
    """Of the game, the replay or the tournament that the page goes to."""
    pattern = re.compile(r"#/(?:game|replay|tournament)/(\w+)")
    expect(page).to_have_url(pattern)
    return pattern.search(page.url)[1]


def as_columns(tiles):
    return [[code for _, at, code in sorted(tiles) if at == number] for number in range(7)]


def board_on(page):
    return as_columns(page.evaluate(TILES))


def play_to_the_end(*pages):
    eventually(lambda: all([page.evaluate(STEP) for page in pages]), 120)  # noqa: C419 - each steps


def without_clipboard(has_command):
    """A script that leaves the clipboard API to the test alone, as `clipboard`."""
    script = "window.clipboard = navigator.clipboard; delete Navigator.prototype.clipboard;"
    return script if has_command else script + "document.execCommand = () => false;"


def saved(in_browser, in_tab=None):
    """A script that fills the page's storage with these, if it is still empty."""

    def items(values):
        return json.dumps({f"quatro:{key}": json.dumps(each) for key, each in values.items()})

    return f"""if (location.host && !localStorage.length) {{
        Object.assign(localStorage, {items(in_browser)});
        Object.assign(sessionStorage, {items(in_tab or {})});
    }}"""


def downloaded(page, name):
    """The text of the file that the link with that name downloads."""
    with page.expect_download() as download:
        link(page, name).click()
    return download.value.path().read_text("utf-8-sig")


def new_tab(page, path):
    tab = page.context.new_page()
    tab.goto(page.url.partition("#")[0].rstrip("/") + path)
    return tab


class Held:
    """Keeps a page's requests, or their answers, back until `release`."""

    def __init__(self, page, pattern, answers=False):
        self._page, self._pattern, self.routes = page, pattern, []
        page.route(pattern, lambda route: self.routes.append((route, answers and route.fetch())))

    def wait(self):
        eventually(lambda: self._page.wait_for_timeout(10) or self.routes)

    def release(self):
        for route, answer in self.routes:
            route.fulfill(response=answer) if answer else route.continue_()
        self._page.unroute(self._pattern)


def fail(page, pattern, times=None):
    """Answers the page's requests as a service that is broken would."""
    problem = {"status": 500, "code": "internal_error", "detail": "It failed", "params": {}}
    page.route(pattern, lambda route: route.fulfill(status=500, json=problem), times=times)
