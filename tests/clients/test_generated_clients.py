"""Three other generators' clients type-check, and play against what a later release may send."""

import os
import re
import shutil
import sys

import pytest

from tests.clients.commands import npm_install, run
from tests.clients.later_release import NEW_EVENT, NEW_VALUES, SWAP_FIRST, later_release
from tests.support import needs
from tests.support.servers import ROOT

pytestmark = pytest.mark.slow


def copy_of(example, tmp_path):
    built = shutil.ignore_patterns("node_modules", "build", "quatro-client", ".venv")
    shutil.copy(ROOT / "openapi.yaml", tmp_path)
    folder = tmp_path / "examples" / example
    return shutil.copytree(ROOT / "examples" / example, folder, ignore=built)


def check_plays(stack, folder, *command, **settings):
    with later_release(stack.url, SWAP_FIRST) as proxy:
        lines = run(folder, *command, QUATRO_URL=proxy.url, **settings).splitlines()
    assert {NEW_EVENT["type"], "swapped", "finished"} <= set(lines)
    assert any(re.fullmatch(r"placed [RGBY]\d\w? in column \d", line) for line in lines)
    assert any(re.fullmatch(f"winners .* by {NEW_VALUES['reason']}", line) for line in lines)
    bodies = {path.rpartition("/")[2]: body for path, body in proxy.posted}
    assert "code" in bodies["place"]["tile"] and "code" in bodies["analysis"]["hand"][0]
    assert bodies["moves"]["type"] in ("swap", "exchange")


@pytest.mark.parametrize("example", ["typescript", "hey-api"])
def test_a_typescript_client(stack, tmp_path, example):
    npm, folder = needs.program("npm"), copy_of(example, tmp_path)
    npm_install(folder, npm)
    run(folder, npm, "run", "build")
    check_plays(stack, folder, npm, "start")
    if example == "typescript":
        check_a_misspelt_field_can_be_made_an_error(folder)


def check_a_misspelt_field_can_be_made_an_error(folder):
    page = (ROOT / "docs/reference/generated-clients.md").read_text()
    strip = re.search(r"`(grep -v .*) openapi.yaml`", page)[1]
    (folder / "slip.ts").write_text(
        'import type { components } from "./strict.js";\n// @ts-expect-error\n'
        'export const slip = (game: components["schemas"]["Game"]) => game.verison;'
    )
    generate = f"{strip} ../../openapi.yaml | node_modules/.bin/openapi-typescript -o strict.d.ts"
    run(folder, "sh", "-ec", f"{generate}; node_modules/.bin/tsc --strict --noEmit slip.ts")


def test_a_python_client(stack, tmp_path):
    folder, tools = copy_of("python-client", tmp_path), tmp_path / "venv/bin"
    run(folder, sys.executable, "-m", "venv", "--without-pip", tools.parent)
    pip = [sys.executable, "-m", "pip", "--python", tools / "python"]
    run(folder, *pip, "install", "--no-compile", "-r", "requirements.txt")
    generate = ["generate", "--path", "../../openapi.yaml"]
    path = f"{tools}{os.pathsep}{os.environ['PATH']}"  # it formats with its own ruff
    said = run(folder, tools / "openapi-python-client", *generate, PATH=path)
    assert "WARNING" not in said, said  # it only warns of what it leaves out
    assert "Unable to" not in said, said
    package = folder / "quatro-client/quatro_client"
    assert not list(package.glob("models/*_type_[0-9]*")), "A schema needs a name"
    run(folder, tools / "mypy", "--strict", "bot.py", package)
    check_plays(stack, folder, tools / "python", "bot.py", PYTHONPATH="quatro-client")
