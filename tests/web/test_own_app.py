"""The guide "Quatro in your own app", its example app, and display names in the browser client."""

import sqlite3
import sys

import httpx2
import pytest
from playwright.sync_api import expect

from quatro_sdk import Quatro
from tests.support import guides, needs
from tests.support.api import APP_KEY, new_key, ok
from tests.support.ladder import Player
from tests.support.page import button, card, drop, field, link, says, status
from tests.support.servers import ROOT, Process, answers, environment, eventually, free_port
from tests.support.tournaments import Cup

pytestmark = pytest.mark.slow


def test_the_guides_commands_run(launch, tmp_path):
    needs.program("curl"), needs.program("jq"), needs.program("openssl")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    ports = {"8000": free_port(), "5000": free_port()}
    assert "José (seat 0" in guides.follow("docs/guides/own-app.md", launch, tmp_path, ports)


@pytest.fixture
def club(launch, stack, tmp_path):
    port = free_port()
    env = {**environment(url=stack.url, app_key=APP_KEY), "CLUB_SECRET": new_key()}
    flask = [sys.executable, "-m", "flask", "--app", ROOT / "examples/club/app.py"]
    launch(Process, [*flask, "run", "--port", port], env, tmp_path)
    eventually(lambda: answers(f"http://127.0.0.1:{port}"))
    return f"http://127.0.0.1:{port}"


def test_a_member_plays_from_two_browsers_and_through_the_relay(club, visit, stack, tmp_path):
    member = {"name": "<b>王伟", "password": "owl"}
    with httpx2.Client(base_url=club, trust_env=False) as http:
        assert http.get("/relay/v1/me/games").status_code == 401
        assert http.post("/sign-in", data=member).is_redirect
        assert http.post("/sign-in", data={**member, "password": "cat"}).status_code == 403
        assert http.post("/relay/v1/games/%2E%2E/me/token").status_code == 404
        request = {"json": {"scenario": "win", "bots": ["casual"]}}
        request["headers"] = {"Idempotency-Key": new_key()}
        game, again = (ok(http.post("/relay/v1/games", **request), 201)["game"] for _ in range(2))
        assert game["id"] == again["id"] and game["seats"][0]["name"] == member["name"]
        with http.stream("GET", f"/relay/v1/games/{game['id']}/stream") as stream:
            assert '"legal_moves":[{' in next(x for x in stream.iter_lines() if "data:" in x)

    phone, laptop = (visit("/", origin=club) for _ in range(2))
    for page in (phone, laptop):
        field(page, "Name").fill(member["name"])
        field(page, "Password").fill(member["password"])
        button(page, "Sign in, or join").click()
        says(page.locator("h1"), "Hello, <b>王伟")
        says(status(page), "Your turn")
    old = phone.locator("quatro-game").evaluate("table => table.token")
    with Quatro(stack.url, APP_KEY) as backend, sqlite3.connect(tmp_path / "club.db") as db:
        (member_id,) = db.execute("SELECT id FROM members").fetchone()
        backend.app.sign_in(id=member_id, new_token=True)
    phone.wait_for_function("old => document.querySelector('quatro-game').token !== old", arg=old)
    drop(phone, "R2", 0)
    says(status(laptop), "You win")
    expect(link(laptop, "Play again")).to_be_visible()


def test_the_page_sets_a_display_name_and_shows_it_as_text(visit, own):
    api, shown = own(real=True).api, "<i>José"
    ada, bo, cleo = Player(api, "ada"), Player(api, "bo"), Player(api, "cleo")
    for player, name in ((bo, "<i>Jose"), (cleo, "王伟")):
        ok(api.request("PUT", "/v1/me", player.token, json={"display_name": name}))
    page = visit("/#/account", origin=api.url)
    field(page, "Your token").fill(ada.token)
    button(page, "Sign in").click()
    page.get_by_text("Change how you are shown").click()
    field(page, "Display name").fill(shown)
    button(page, "Save").click()
    says(page.locator("header"), shown)

    page.goto(f"{api.url}/#/leaderboard")
    says(page.locator("main"), f"{shown} (ada)")
    page.goto(f"{api.url}/#/challenge/cleo")
    says(page.locator("h1"), "王伟 (cleo)")
    page.locator("main form button.primary").click()
    says(page.locator("main"), "Waiting for 王伟 (cleo)")
    (game,) = cleo.invitations()
    assert game["seats"][0]["name"] == shown
    page.goto(f"{api.url}/#/leaderboard")
    ok(api.post(f"/v1/games/{game['id']}/decline", token=cleo.token))
    says(card(page), "王伟 (cleo) declined")

    cup = Cup(cleo, games=1)
    cup.begin([ada, bo, cleo])
    watcher = visit(f"/#/tournament/{cup.id}", origin=api.url)
    says(watcher.locator("main .soft").first, "王伟 (cleo)")
    for name in (f"{shown} (ada)", "<i>Jose (bo)"):
        says(watcher.locator(".cross"), name)
    expect(watcher.locator(".cross")).not_to_contain_text("cleo")
    expect(watcher.locator("main i")).to_have_count(0)
