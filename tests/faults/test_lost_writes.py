"""A failover can lose the last writes. Our own clients carry on from what is left."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from quatro_sdk import climb
from tests.support.ladder import Player
from tests.support.servers import Process, environment, eventually


def test_a_ladder_bot_whose_seek_is_lost_seeks_again(own):
    stack, stop = own(worker=False, real=True), threading.Event()
    player = Player(stack.api)
    go_back = stack.redis.mark("*")
    with ThreadPoolExecutor() as pool:
        bot = pool.submit(climb, None, player.name, stack.server.url, token=player.token, stop=stop)
        try:
            eventually(lambda: '/events","status":200' in stack.server.log)
            (lost,) = player.games()["items"]
            go_back()
            (again,) = eventually(lambda: player.games()["items"])
        finally:
            stop.set()
    assert again["id"] != lost["id"]
    assert bot.result().name == player.name


@pytest.mark.slow
def test_the_terminal_follows_a_game_that_went_back(own, launch):
    stack = own(worker=False, real=True)
    ada, _ = stack.api.position("R2 / Y5", "R0|R4|R5")
    go_back = stack.redis.mark(f"*{ada.id}")
    ada.play("R2 6")
    command = [sys.executable, "-u", "-m", "quatro", "play", ada.id, "--watch"]
    watcher = launch(Process, command, environment(url=stack.server.url))
    eventually(lambda: "column 6" in watcher.log)
    stack.server.kill()
    go_back()
    stack.server.start()
    eventually(lambda: "lost the last moves" in watcher.log)
    ada.play("R2 3")
    assert watcher.popen.wait(30) == 0
    assert watcher.log.endswith("wins with four in a row.\n")
