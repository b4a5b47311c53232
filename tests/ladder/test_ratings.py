import signal
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from quatro_sdk import Quatro, climb
from tests.support.api import ok
from tests.support.ladder import Player
from tests.support.servers import ROOT, Process, environment, eventually, quatro


@pytest.mark.slow
def test_a_small_ladder_with_a_worker_killed_on_the_way(own, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    stack, games = own(real=True), 24
    url, analysis = stack.server.url, Quatro(stack.server.url).analysis
    planned = {}

    def strong(game):
        if game.phase != "place":
            return planned.pop(game.id, game.legal_moves[0])
        turns = analysis.run(game.board, game.hand).moves
        first, *rest = min(turns, key=lambda turn: (not turn.wins, turn.risk)).steps
        if rest:
            planned[game.id] = rest[0]
        return first

    def weak(game):
        return game.legal_moves[game.version * 7919 % len(game.legal_moves)]

    with ThreadPoolExecutor() as pool:
        options = {"games": games, "parallel": 3, "bot_after": None}
        runs = [pool.submit(climb, bot, bot.__name__, url, **options) for bot in (strong, weak)]
        eventually(lambda: stack.api.get("/v1/players/weak").json().get("games"))
        stack.worker.kill()
        stack.worker.start()
    assert [run.result().name for run in runs] == ["strong", "weak"]

    def board():
        return [p for p in ok(stack.api.get("/v1/leaderboard"))["items"] if not p["bot"]]

    eventually(lambda: board()[0]["games"] >= games)
    finished = ok(stack.api.get("/v1/games", status="finished", limit=100))["items"]
    winners = [g["seats"][seat]["player"] for g in finished for seat in g["result"]["winners"]]
    assert [(p["name"], p["games"], p["wins"]) for p in board()] == [
        (name, len(finished), winners.count(name)) for name in ("strong", "weak")
    ]


@pytest.mark.slow
def test_quatro_bot_resumes_after_a_crash_and_finishes_on_ctrl_c(own, launch, tmp_path):
    stack = own(real=True)
    rival = Player(stack.api)
    seat = rival.seek()
    command = [
        sys.executable,
        "-m",
        "quatro",
        "bot",
        ROOT / "examples/random_bot.py",
        "--name",
        "rita",
        "--no-bots",
    ]
    env = {**environment(url=stack.server.url), "XDG_CONFIG_HOME": str(tmp_path)}
    bot = launch(Process, command, env)
    seat.get(wait="turn")
    eventually(lambda: stack.server.log.count("/v1/me/games") == 2)
    bot.kill()
    (saved,) = (tmp_path / "quatro/tokens").iterdir()
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    listings = stack.server.log.count("/v1/me/games")
    bot.start()
    eventually(lambda: stack.server.log.count("/v1/me/games") > listings)
    bot.popen.send_signal(signal.SIGINT)
    while seat.game["status"] == "playing":
        seat.play(seat.game["legal_moves"][0], wait="turn")
    assert bot.popen.wait(30) == 0
    assert seat.game["result"]["reason"] != "forfeit"
    for part in (f"{seat.id} against '{rival.name}'", "is kept in", "after 1 rated game"):
        assert part in bot.log
    assert saved.read_text().strip() not in bot.log


def test_an_idle_private_game_does_not_keep_a_bot_from_the_ladder(own, caplog):
    stack = own()
    player = Player(stack.api)
    idle = stack.api.create(player.token, first_seat=1)
    guest = stack.api.join(idle.id)
    options = {"token": player.token, "bot_after": 0, "games": 1}
    with caplog.at_level("INFO", "quatro_sdk"), ThreadPoolExecutor() as pool:
        bot = pool.submit(
            climb, lambda g: g.legal_moves[0], player.name, stack.server.url, **options
        )
        try:
            eventually(lambda: player.record()["games"] == 1)
        finally:
            guest.act("leave")
    assert bot.result().games == 1
    assert f"Resuming game {idle.id}" in caplog.text


def test_a_saved_token_serves_both_names_of_this_machine(stack, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for host in ("127.0.0.1", "localhost"):
        assert climb(None, "twice", stack.url.replace("127.0.0.1", host), games=0).name == "twice"
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "elsewhere"))
    run = quatro("bot", ROOT / "examples/random_bot.py", "--name", "twice", url=stack.url)
    assert "QUATRO_TOKEN" in run.stderr
