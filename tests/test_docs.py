"""The docs' examples run, their tables are whole, and their links lead somewhere."""

import os
import re
import subprocess
import sys
from dataclasses import fields

import pytest

from quatro.errors import Code
from quatro.players.limits import LIMITS
from quatro.settings import Settings
from quatro.store.queues import QUEUES
from tests.support import needs
from tests.support.servers import ROOT

DOCS = sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md"))
PAGES = ["README.md", "CHANGELOG.md", "sdk/README.md", "sdk/js/README.md", *DOCS]

SHELL_SESSIONS_PRINT = {
    "README.md": ["Ada (seat 0) wins"],
    "docs/guides/bots.md": ["1 failed", "1 passed", "SPRT: better"],
    "docs/guides/curl.md": [") wins", "Entry ", "guest): Bo"],
    "docs/guides/competing.md": ["and is finished"],
    "docs/reference/players.md": ['"name":"bo"', '"invited":["bo"]'],
}

SLOW = {"docs/guides/bots.md"}
RUN_BY_THEIR_OWN_TESTS = {
    f"docs/guides/{name}.md" for name in ("slow-games", "contest", "testing", "own-app")
}


def read(page):
    return (ROOT / page).read_text()


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", read(page), re.S)


def prose(page):
    return re.sub(r"```.*?```", "", read(page), flags=re.S)


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.fixture
def run(stack, own, page, tmp_path):
    if page == "docs/reference/players.md":  # its names are short, and so may be taken
        stack = own(worker=False)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = {**os.environ, "QUATRO_URL": stack.url, "PATH": path, "XDG_CONFIG_HOME": str(tmp_path)}

    def output_of(command, code):
        code = code.replace("localhost:8000", stack.url.removeprefix("http://"))
        ran = subprocess.run(
            [*command, code], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    return output_of


@pytest.mark.parametrize(
    ("page", "index"),
    [
        pytest.param(page, index, marks=[pytest.mark.slow] * ("play_many(choose, 1000" in code))
        for page in PAGES
        for index, code in enumerate(blocks(page, "python"))
    ],
)
def test_a_python_example_runs(run, page, index):
    assert run([sys.executable, "-c"], blocks(page, "python")[index])


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.slow] * (page in SLOW))
        for page in SHELL_SESSIONS_PRINT
    ],
)
def test_a_pages_bash_examples_run_as_one_session(run, page):
    needs.program("curl"), needs.program("jq")
    output = run(["bash", "-ec"], "".join(blocks(page, "bash")))
    quoted = "".join(blocks(page, "text")).splitlines()
    assert [text for text in (*SHELL_SESSIONS_PRINT[page], *quoted) if text not in output] == []


def test_every_page_with_bash_examples_is_run():
    pages = {page for page in PAGES if blocks(page, "bash")}
    assert pages - SHELL_SESSIONS_PRINT.keys() == RUN_BY_THEIR_OWN_TESTS


def test_every_setting_code_rate_and_queue_is_documented():
    settings, api, monitoring = (
        read(f"docs/reference/{name}.md") for name in ("settings", "api", "monitoring")
    )
    assert [s.name for s in fields(Settings) if f"`QUATRO_{s.name.upper()}`" not in settings] == []
    assert [code for code in Code if f"`{code}`" not in api] == []
    assert [queue.name for queue in QUEUES if f"| `{queue.name}` |" not in monitoring] == []
    for name, limit in LIMITS.items():
        assert re.search(rf"\| `{name}`.*\| {limit.requests:,} an? ", api)


def test_the_readme_lists_every_page():
    assert [page for page in DOCS if f"]({page})" not in read("README.md")] == []


@pytest.mark.parametrize("page", PAGES)
def test_a_page_has_a_title_and_its_links_lead_somewhere(page):
    assert read(page).startswith("# ")
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
