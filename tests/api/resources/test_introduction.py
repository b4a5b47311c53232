"""The introduction at the base URL is all that someone with curl needs."""

import os
import re
import subprocess

import pytest

from tests.support import needs
from tests.support.api import ok
from tests.support.positions import NO_RED

BROWSER = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
LINK = '</openapi.json>; rel="service-desc"'


def commands(text):
    """Returns the text's indented blocks."""
    return re.findall(r"(?m)(?:^    .*\n)+", text)


def shell(script, **variables):
    """Runs commands, and fails if any of their requests is refused."""
    needs.program("curl")
    script = 'curl() { command curl --fail "$@"; }\n' + script
    env = {"PATH": os.environ["PATH"], **variables}
    ran = subprocess.run(["sh", "-ec", script], env=env, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


@pytest.fixture
def blocks(served):
    names = ("start", "wait", "moves", "loop", "after", "host", "lobby")
    return dict(zip(names, commands(shell(f"curl -sS {served.url}")), strict=True))


def test_its_commands_finish_a_game(blocks):
    needs.program("jq")
    output = shell("".join(block for name, block in blocks.items() if name != "moves"))
    assert re.search(r"\) wins with four in a row\.\nThe seed|is a draw\.\nThe seed", output)
    assert "Your hand:" in output and "To join:" in output


def test_curl_alone_finishes_a_game_by_the_move_that_ends_each_answer(blocks):
    started = shell(blocks["start"] + blocks["wait"])
    seat, answer = dict(re.findall(r"(?m)^(TOKEN|ID)=(\S+)$", started)), started
    while "Game over" not in answer:
        answer = shell(answer.splitlines()[-1], **seat)


@pytest.mark.parametrize(
    ("lines", "hands", "board", "told"),
    [
        (slice(0, 2), "G1S / Y5", "", "swaps columns 1 and 5"),
        (slice(2, 3), "R0 / Y5", NO_RED, "puts back R0"),
    ],
)
def test_its_moves_are_played_as_they_stand(api, blocks, lines, hands, board, told):
    ada = api.position(hands, board, bots=["random"])[0]
    shell("\n".join(blocks["moves"].splitlines()[lines]), TOKEN=ada.token, ID=ada.id)
    assert told in api.get(f"{ada.path}/events", ada.token, format="text").text


def test_it_is_short_and_its_links_lead_somewhere(served):
    text = served.get("/llms.txt").text
    assert len(text.split()) < 1000
    links = re.findall(r"\]\((.*?)\)", text)
    assert f"{served.url}/openapi.json" in links
    assert all(served.http.get(link).is_success for link in links)


@pytest.mark.parametrize("path", ["/", "/docs", "/v1", "/v1/", "/llms.txt"])
@pytest.mark.parametrize(
    ("accept", "query", "asks_for_html"),
    [
        ("*/*", "", False),
        ("", "", False),
        ("application/json", "", False),
        ("text/html;q=0, */*", "", False),
        ("text/plain, text/html;q=0.5", "", False),
        (BROWSER, "?format=text", False),
        (BROWSER, "", True),
        ("text/html, text/plain;q=0.5", "", True),
    ],
)
def test_only_a_client_that_asks_for_html_gets_a_page(api, path, accept, query, asks_for_html):
    answer = api.request("GET", path + query, headers={"Accept": accept})
    has_page = path in ("/", "/docs")
    start = "<!doctype html>" if has_page and asks_for_html else "# Quatro\n"
    assert answer.text.startswith(start) and answer.headers["link"] == LINK
    assert ("Accept" in answer.headers["vary"]) == has_page
    assert ("text/plain" in answer.headers["content-type"]) == start.startswith("#")


@pytest.mark.parametrize(
    ("host", "shown"),
    [
        ("play.example:8443", "play.example:8443"),
        ("[::1]:8000", "[::1]:8000"),
        *((host, "HOST") for host in ("a$(id)", "a`id`", 'a";id;"', "a'b", "a b", "a!b", "a\\")),
    ],
)
def test_a_host_header_stays_text_in_the_commands(app, host, shown):
    def introduction(host):
        return app.test_client().get("/llms.txt", environ_overrides={"HTTP_HOST": host}).text

    assert introduction(host) == introduction("plain.example").replace("plain.example", shown)


def test_an_empty_lobby_says_how_to_start_a_game(own):
    api = own(worker=False, real=True).api
    offered = re.findall(r"(?m)^  curl .*", api.get("/v1/games", format="text").text)
    output = shell("\n".join(offered))
    assert output.count("You have seat 0") == 2 and "# Quatro\n" in output
    assert len(ok(api.get("/v1/games"))["items"]) == 1
    assert "To play against a bot" not in api.get("/v1/games", format="text").text
