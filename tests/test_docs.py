"""The docs' examples run, and their tables are whole."""

import os
import re
import subprocess
import sys
from dataclasses import fields

import pytest

from quatro.errors import Code
from quatro.players.limits import LIMITS
from quatro.settings import Settings
from tests.support import needs
from tests.support.servers import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
EXAMPLES = {
    f"{page.stem}-{index}": example
    for page in PAGES
    for index, example in enumerate(
        re.findall(r"```(python|bash)\n(.*?)```", page.read_text(), re.S)
    )
}


@pytest.mark.parametrize(("language", "code"), EXAMPLES.values(), ids=EXAMPLES)
def test_an_example_runs(stack, tmp_path, language, code):
    if language == "bash":
        needs.program("curl"), needs.program("jq")
    command = ["bash", "-ec"] if language == "bash" else [sys.executable, "-c"]
    code = code.replace("localhost:8000", stack.url.removeprefix("http://"))
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = {**os.environ, "QUATRO_URL": stack.url, "PATH": path, "XDG_CONFIG_HOME": str(tmp_path)}
    run = subprocess.run([*command, code], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    if language == "bash":
        assert ("and is finished" if "tournaments" in code else "Ada (seat 0) wins") in run.stdout
    assert run.stdout


def test_every_setting_code_and_rate_is_documented():
    operations, api = ((ROOT / f"docs/{name}.md").read_text() for name in ("operations", "api"))
    assert [
        s.name for s in fields(Settings) if f"`QUATRO_{s.name.upper()}`" not in operations
    ] == []
    assert [code for code in Code if f"`{code}`" not in api] == []
    for name, limit in LIMITS.items():
        assert re.search(rf"\| `{name}`.*\| {limit.requests:,} an? ", api)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_written_and_its_links_lead_somewhere(page):
    assert page.read_text().startswith("# ")
    for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / target).exists()
        assert (
            not anchor
            or f"# {anchor.replace('-', ' ')}" in (page.parent / target).read_text().lower()
        )
