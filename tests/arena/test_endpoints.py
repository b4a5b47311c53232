"""A bot at a URL in the arena and under `quatro bot`, and the two starters."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress

import httpx2
import pytest

from tests.support import contract, needs
from tests.support.receivers import SECRET, Receiver, any_move
from tests.support.servers import ROOT, Process, eventually, free_port, quatro

STARTERS = ROOT / "examples/starters"


def arena(*arguments, **settings):
    ran = quatro("arena", *arguments, "--games", 4, "--json", **settings)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def test_it_is_asked_as_a_webhook_is(tmp_path):
    with Receiver(any_move) as bot:
        report = arena(bot.url, "random", "--replays", tmp_path / "run.jsonl")
    assert report["entrants"][0]["faults"] == 0
    for received in bot.got:
        contract.check_shape("Delivery", received.json)
    assert [each.json["type"] for each in bot.got].count("game_finished") == 4
    assert "s3cret" not in (tmp_path / "run.jsonl").read_text() + str(bot.got)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "said"),
    [(401, "QUATRO_WEBHOOK_SECRET"), (204, "which is no move"), ({"tile": "Q9"}, "with no move")],
)
def test_a_wrong_answer_is_a_forfeit_that_says_why(answer, said):
    with Receiver(lambda _: answer) as bot:
        ran = quatro("arena", bot.url, "random", "--games", 2)
    assert said in ran.stdout + ran.stderr


def test_one_that_is_not_there_cannot_start():
    ran = quatro("arena", f"http://127.0.0.1:{free_port()}/", "random")
    assert ran.returncode != 0 and "Nothing answers at" in ran.stderr


def test_quatro_bot_takes_one(own, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    stack = own()
    with Receiver(any_move) as bot:
        options = ("--name", "relay", "--games", 1, "--bot-after", 0, "--url", stack.url)
        ran = quatro("bot", bot.url, *options)
    assert ran.returncode == 0, ran.stderr
    assert bot.got[-1].json["type"] == "game_finished"


def in_python(folder, port):
    return [sys.executable, "-m", "flask", "--app", STARTERS / "endpoint.py", "run", "-p", port]


def in_javascript(folder, port):
    shutil.copy(STARTERS / "endpoint.js", folder)
    install = [needs.program("npm"), "install", "--no-audit", "--no-fund", "standardwebhooks"]
    subprocess.run([*install, "--prefix", folder], check=True, capture_output=True)
    return [needs.program("node"), folder / "endpoint.js"]


@pytest.mark.parametrize(
    "command", [in_python, pytest.param(in_javascript, marks=pytest.mark.slow)]
)
def test_a_starter_plays_and_refuses_what_is_not_signed(launch, tmp_path, command):
    port = free_port()
    env = {**os.environ, "QUATRO_WEBHOOK_SECRET": SECRET, "PORT": str(port)}
    launch(Process, command(tmp_path, port), env)

    def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    eventually(listens)
    url = f"http://127.0.0.1:{port}/"
    assert arena(url, "random", webhook_secret=SECRET)["entrants"][0]["faults"] == 0
    assert httpx2.post(url, json={}, trust_env=False).status_code == 401
