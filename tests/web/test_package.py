"""The JavaScript package: how it is generated, served and installed, and its client in Node."""

import filecmp
import gzip
import json
import re
import shutil
import sys

import pytest

from pytest_quatro import sandbox
from quatro_sdk import Quatro
from sdk.generator.javascript import camel_case
from tests.clients.commands import npm_install, run
from tests.support import needs
from tests.support.servers import ROOT

PACKAGE = ROOT / "sdk/js"
NODE_TESTS = ROOT / "tests/web/node"
MAX_ELEMENT_BYTES = 40_000


def node(folder, *arguments, **settings):
    needs.version("node", "--version", (20,))
    return run(folder, "node", *arguments, **settings)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.glob("**/*.*"))


@pytest.mark.slow
def test_the_generated_files_are_not_stale(web_tools, tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "js")
    for path in copy.glob("**/*.*"):
        if path.read_text().startswith("// Generated"):
            path.unlink()
    run(ROOT, sys.executable, "-m", "sdk.generator.javascript", "openapi.yaml", copy)
    node(ROOT, "sdk/generator/bundle.mjs", copy)
    names = files_in(PACKAGE)
    same, _, _ = filecmp.cmpfiles(copy, PACKAGE, names, shallow=False)
    assert same == names == files_in(copy), "Run `make generate`"


@pytest.mark.slow
def test_the_sites_bundles_are_not_stale(web_tools, tmp_path):
    site, names = ROOT / "service/quatro/web", ["site.css", "site.js"]
    node(ROOT, "sdk/generator/bundle-site.mjs", site, tmp_path)
    same, _, _ = filecmp.cmpfiles(tmp_path, site / "bundles", names, shallow=False)
    assert same == names, "Run `make generate`"


@pytest.mark.slow
def test_the_page_loads_one_script_and_one_style_sheet(visit):
    page = visit("/healthz")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(page.url.removesuffix("healthz"))
    page.locator("main form").wait_for()
    files = [url.rpartition("/")[2] for url in asked if url.endswith((".js", ".css"))]
    assert sorted(files) == ["site.css", "site.js"]


def test_the_package_has_the_services_version_and_no_dependencies(api):
    manifest = json.loads((PACKAGE / "package.json").read_text())
    assert manifest["version"] == api.get("/openapi.json").json()["info"]["version"]
    assert [key for key in manifest if "dependencies" in key.lower()] == []


@pytest.mark.parametrize("name", ["quatro.js", "quatro-game.js"])
@pytest.mark.parametrize("allowed", ["*", "none", "https://example.org"])
def test_a_bundle_is_small_and_is_served_to_any_origin(make_app, name, allowed):
    client = make_app(cors_origins=allowed).test_client()
    headers = {"Origin": "https://example.org", "Accept-Encoding": "gzip"}
    response = client.get(f"/sdk/{name}", headers=headers)
    assert response.headers.getlist("Access-Control-Allow-Origin") == ["*"]
    assert response.mimetype == "text/javascript"
    assert len(response.data) < MAX_ELEMENT_BYTES
    assert gzip.decompress(response.data) == (PACKAGE / "bundles" / name).read_bytes()
    headers["If-None-Match"] = response.headers["ETag"]
    assert client.get(f"/sdk/{name}", headers=headers).status_code == 304


@pytest.mark.slow
def test_the_client_in_node(stack):
    report = node(NODE_TESTS, "--test-reporter=tap", "client.test.mjs", QUATRO_URL=stack.url)
    assert re.search(r"# pass [1-9]\d+\n# fail 0\n", report), report


@pytest.mark.slow
def test_whole_games_among_faults_with_nothing_doubled_or_missed():
    with sandbox("--faults", "0.3") as url:
        played = json.loads(node(NODE_TESTS, "faults.mjs", QUATRO_URL=url))
    assert played["retried"] > 0
    kinds = {"placed": "place", "swapped": "swap", "exchanged": "exchange"}
    for game in played["games"]:
        events = game["events"]
        assert game["seen"] == events and events[-1]["result"]["reason"] in ("line", "draw")
        made = [each for each in events if each["type"] in kinds and each["seat"] == 0]
        assert [(kinds[each["type"]], each.get("column")) for each in made] == [
            (move["type"], move.get("column")) for move in game["sent"]
        ]


@pytest.fixture(params=["checkout", "archive"])
def project(request, tmp_path):
    """A folder in which npm has installed the package."""
    npm, source = needs.program("npm"), PACKAGE
    if request.param == "archive":
        run(tmp_path, npm, "pack", PACKAGE)
        (source,) = tmp_path.glob("*.tgz")
    (tmp_path / "package.json").write_text('{"type": "module"}')
    npm_install(tmp_path, npm, source)
    return tmp_path


@pytest.mark.slow
def test_the_docs_examples_compile_strictly_and_run(project, web_tools, stack):
    pages = {"readme": "sdk/js/README.md", "guide": "docs/guides/front-end.md"}
    for name, page in pages.items():
        code = re.search(r"```js\n(import .*?)```", (ROOT / page).read_text(), re.S)[1]
        (project / f"{name}.ts").write_text(code.replace("http://localhost:8000", stack.url))
    shutil.copy(NODE_TESTS / "types.ts", project)
    tsc = [web_tools / "node_modules/typescript/bin/tsc", "--strict", "--module", "nodenext"]
    node(project, *tsc, "--target", "es2022", *project.glob("*.ts"))
    for name in pages:
        assert "Winners: [" in node(project, f"{name}.js")

    # A server that renders pages imports the element too, though it has no DOM.
    listing = """import { Quatro } from "quatro-client"; import "quatro-client/element";
        const { url, ...groups } = new Quatro("http://127.0.0.1");
        console.log(JSON.stringify(groups, (_, each) => (each instanceof Function ? 1 : each)));"""
    methods = json.loads(node(project, "--input-type=module", "-e", listing))
    with Quatro() as python:
        assert methods == {
            name: {camel_case(each): 1 for each in dir(group) if not each.startswith("_")}
            for name, group in vars(python).items()
            if type(group).__module__ == "quatro_sdk._operations"
        }
