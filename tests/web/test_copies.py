"""Front ends that others make from ours, or from the guide, on an origin of their own."""

import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.support.page import board_on, button, id_on, link, play_to_the_end
from tests.support.servers import ROOT, Process, answers, eventually, free_port

GUIDE = (ROOT / "docs/guides/front-end.md").read_text()


@pytest.mark.slow
def test_a_game_against_a_bot_from_another_origin(visit, stack, launch, tmp_path):
    site, port = tmp_path / "site", free_port()
    command = re.search(r"`(cp [^`]*) my-site`", GUIDE)[1]
    subprocess.run([*command.split(), site], cwd=ROOT, check=True)
    index = site / "index.html"
    index.write_text(index.read_text().replace('content=""', f'content="{stack.url}"'))
    words = site / "js/words/en.js"
    words.write_text(words.read_text().replace('"new.start": "Start"', '"new.start": "Go"'))
    launch(Process, [sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", site, port])
    eventually(lambda: answers(f"http://127.0.0.1:{port}"))
    page = visit(origin=f"http://127.0.0.1:{port}")
    button(page, "Go").click()  # the change needed no build
    play_to_the_end(page)
    last_board = board_on(page)
    streamed = page.evaluate(
        "url => new Promise(ok => new EventSource(url).onmessage = m => ok(JSON.parse(m.data)))",
        f"{stack.url}/v1/games/{id_on(page)}/stream",
    )
    assert last_board == [[tile["code"] for tile in stack] for stack in streamed["game"]["board"]]

    link(page, "Replay").click()
    expect(page.locator(".held .tile")).to_have_count(6)
    button(page, "Next").click()
    expect(page.locator(".cells .tile")).to_have_count(1)
    page.get_by_role("slider").press("End")
    eventually(lambda: board_on(page) == last_board)


@pytest.mark.slow
def test_the_type_check_holds_the_client_to_the_spec(web_tools, tmp_path):
    tools = shutil.copytree(web_tools, tmp_path / "tests/web/tools", symlinks=True)
    site = shutil.copytree(ROOT / "service/quatro/web", tmp_path / "service/quatro/web")
    slips = [
        "api().gamez.list();",
        "api().games.get();",
        'api().games.list({ statuz: "waiting" });',
        'api().games.create({ bots: ["grandmaster"] });',
        "(await api().me.get()).raiting;",
        't("no.such.text");',
    ]
    imports = 'import { api } from "./api.js"; import { t } from "./words/words.js";'
    (site / "js/slips.js").write_text("\n".join([imports, *slips]))
    run = subprocess.run(["npm", "run", "-s", "types"], cwd=tools, capture_output=True, text=True)
    faults = set(re.findall(r"(\w+\.js)\((\d+),", run.stdout))
    assert faults == {("slips.js", str(line)) for line in range(2, 2 + len(slips))}


def test_the_guides_front_end_in_plain_http_plays_a_game(visit, stack):
    code = re.search(r"```js\n(const api.*?)```", GUIDE, re.S)[1]
    page = visit("/healthz", origin=stack.servers[1].url)  # another port is another origin
    game_id = page.evaluate(
        f"async () => {{ {code.replace('http://localhost:8000', stack.url)} return game.id; }}"
    )
    game = page.request.get(f"{stack.url}/v1/games/{game_id}?wait=turn").json()
    assert game["result"]["reason"] in ("line", "draw")
