"""The element in React and in Vue, installed from `npm pack` and built with Vite."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.clients.commands import npm_install, run
from tests.support import needs
from tests.support.page import button, drop, play_to_the_end, says, status
from tests.support.servers import ROOT
from tests.support.sites import static_site


@pytest.fixture
def apps(web_tools, tmp_path):
    npm, folder = needs.program("npm"), shutil.copytree(ROOT / "tests/web/apps", tmp_path / "apps")
    guide = (ROOT / "docs/guides/front-end.md").read_text()
    (folder / "table.jsx").write_text(re.search(r"```jsx\n(.*?)```", guide, re.S)[1])
    (folder / "vite.config.js").write_text('export default { esbuild: { jsx: "automatic" } };')
    run(folder, npm, "pack", ROOT / "sdk/js")
    npm_install(folder, npm, *folder.glob("*.tgz"))
    flags = "--strict --noEmit --allowJs --jsx react-jsx --module preserve --target es2022"
    tsc = web_tools / "node_modules/typescript/bin/tsc"
    run(folder, "node", tsc, *flags.split(), "--skipLibCheck", "react.tsx")
    run(folder, "node", "node_modules/vite/bin/vite.js", "build")
    with static_site(folder / "dist") as origin:
        yield origin


@pytest.mark.slow
def test_games_are_played_in_react_and_in_vue_with_no_wrapper(apps, visit, stack):
    page = visit(f"/?url={stack.url}", origin=apps, script="Math.random = () => 0")
    button(page, "New game").click()
    says(status(page), "Your turn")
    assert "qs_" not in page.content()
    play_to_the_end(page)
    expect(page.locator("#react output")).to_have_text(re.compile("^(line|draw)$"))
    button(page, "New game").click()
    says(status(page), "Your turn")
    button(page, "Put it away").click()
    expect(page.locator("quatro-game")).to_have_count(0)

    button(page, "Two wins").click()
    for wins in ("1", "2"):
        says(status(page), "Your turn")
        drop(page, "R2", 0)
        expect(page.locator("#vue output")).to_have_text(wins)
