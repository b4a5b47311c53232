"""`quatro play` challenges a name, and answers a challenge."""

import secrets
import signal
import subprocess
import sys

import pytest

from quatro.cli.challenges import ChallengeNarrator
from quatro.cli.main import main
from tests.support.api import ok
from tests.support.ladder import Player
from tests.support.servers import environment, eventually, quatro


@pytest.fixture
def terminal(stack, tmp_path):
    started = []

    def start(*flags, **settings):
        output = tmp_path / f"{len(started)}.txt"
        with output.open("w") as file:
            process = subprocess.Popen(
                [sys.executable, "-u", "-m", "quatro", "play", *flags],
                env={**environment(url=stack.url, **settings), "XDG_CONFIG_HOME": str(tmp_path)},
                stdin=subprocess.PIPE,
                stdout=file,
                stderr=file,
                text=True,
                bufsize=1,
            )
        process.shows = lambda text: eventually(lambda: text in output.read_text())
        started.append(process)
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_a_host_is_told_who_declined_and_withdraws_with_ctrl_c(stack, api, terminal):
    bo, flags = Player(api), ["--as", f"ada-{secrets.token_hex(4)}"]
    host = terminal(*flags, "--challenge", bo.name)
    assert host.shows(f"Waiting for {bo.name} to accept")
    (game,) = bo.invitations()
    assert game["options"]["turn_seconds"] == 300
    assert quatro("play", game["id"], "--decline", url=stack.url, token=bo.token).returncode == 0
    assert host.shows(f"{bo.name} declines") and host.wait(20) == 0

    host = terminal(*flags, "--challenge", bo.name)  # by the token that was saved
    assert host.shows("to accept")
    host.send_signal(signal.SIGINT)
    assert host.shows("called off") and bo.invitations() == []

    host = terminal(*flags, "--challenge", bo.name, "--turn-seconds", "259200")
    assert host.shows("to accept")
    host.send_signal(signal.SIGINT)
    assert host.shows("Your seat is kept") and len(bo.invitations()) == 1


def test_a_guest_waits_declines_one_and_plays_another(api, terminal):
    ada, bo = Player(api), Player(api)
    first = api.create(ada.token, invite=[bo.name], rounds=3)
    guest = terminal("--invitations", token=bo.token)
    assert guest.shows(f"1. {ada.name} challenges you: 2 players, up to 3 rounds, no clock")
    guest.stdin.write("7\ndecline 1\n")
    assert guest.shows("not the number") and guest.shows("Waiting for one")
    assert first.get()["result"]["reason"] == "abandoned"
    second = api.create(ada.token, invite=[bo.name], first_seat=1)
    assert guest.shows(f"Game {second.id}")
    guest.stdin.write("2\nresign\n")
    assert guest.wait(20) == 0 and second.get()["result"]["winners"] == [0]


def test_the_list_of_who_is_online(stack, api):
    ada = Player(api)
    ada.record()
    assert ada.name in quatro("play", "--online", url=stack.url).stdout


def test_a_challenge_that_ends_with_no_ones_doing_has_lapsed(api):
    ada, bo = Player(api), Player(api)
    seat, answers = api.create(ada.token, invite=[bo.name]), ChallengeNarrator()
    answers.describe(ok(api.get(f"{seat.path}/events")))
    ok(seat.act("leave"))
    end = ok(api.get(f"{seat.path}/events", after=1))
    end["events"] = [event for event in end["events"] if event["type"] != "left"]
    assert answers.describe(end) == f"The challenge has lapsed, with no answer from {bo.name}."


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("play --challenge bo", "--as NAME"),
        ("play --decline --as ada", "which game"),
        ("play some-id --invitations --as ada", "takes no game"),
        ("play --challenge bo --friends 1 --as ada", "--friends"),
        ("bot bot.py --name ada --no-seek", "--no-seek"),
    ],
)
def test_flags_that_make_no_sense_are_refused(command, advice, stack, capsys, monkeypatch):
    monkeypatch.delenv("QUATRO_TOKEN", raising=False)
    assert main([*command.split(), "--url", stack.url]) == 1
    assert advice in capsys.readouterr().err
