"""`quatro bot --tournament`, and `climb`."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from quatro_sdk import Conflict, climb
from tests.arena.bots import function
from tests.support.api import ok
from tests.support.ladder import Player
from tests.support.servers import Process, environment, eventually
from tests.support.tournaments import Cup


def first(game):
    return game.legal_moves[0]


@pytest.mark.slow
def test_a_bot_that_is_killed_halfway_resumes_and_prints_its_place(api, launch, tmp_path):
    ada, cup = Player(api), Cup(Player(api), bots=["random", "casual"], games=2)
    code = """
        import os, time
        seen = set()
        def choose(game):
            seen.add(game.id)
            if len(seen) == 2 and not os.path.exists(__file__ + ".stuck"):
                open(__file__ + ".stuck", "w")
                time.sleep(60)
            return game.legal_moves[0]
        """
    command = [sys.executable, "-m", "quatro", "bot", function(tmp_path, code), "--name", ada.name]
    bot = launch(
        Process, [*command, "--tournament", cup.id], environment(url=api.url, token=ada.token)
    )
    eventually(lambda: ada.name in cup.standings())
    ok(cup.start())
    eventually((tmp_path / "bot.py.stuck").exists, 60)
    bot.kill()
    bot.start()
    assert bot.popen.wait(60) == 0
    standing = cup.standings()[ada.name]
    assert f"place {standing['rank']} of 3, with {standing['points']:g} point" in bot.log
    eventually(lambda: len(ada.history()) == 4)
    assert "forfeit" not in {record["reason"] for record in ada.history()}
    bot.start()  # after the end, it only says so again
    assert bot.popen.wait(60) == 0 and bot.log.count("The tournament is over") == 2
    assert ada.record()["games"] == 0


FAILS_IN_FOUR_GAMES = """
    import pathlib
    def choose(game):
        marks = pathlib.Path(__file__ + ".games")
        with marks.open("a") as file:
            print(game.id, file=file)
        games = marks.read_text().split()
        if games.count(game.id) == 2 and len(set(games)) <= 4:
            return DEED
        return game.legal_moves[0]
    """


@pytest.mark.parametrize(
    ("deed", "said"),
    [
        ("1 / 0", "return 1 / 0"),
        (
            "dict(type='place', tile=[t for c in game.board for t in c][0].code, column=0)",
            "move is refused",
        ),
    ],
)
def test_a_mistake_costs_only_its_game(api, launch, tmp_path, deed, said):
    ada, cup = Player(api), Cup(Player(api), bots=["random", "casual", "careful"], games=2)
    file = function(tmp_path, FAILS_IN_FOUR_GAMES.replace("DEED", deed))
    command = [sys.executable, "-m", "quatro", "bot", file, "--name", ada.name]
    bot = launch(
        Process, [*command, "--tournament", cup.id], environment(url=api.url, token=ada.token)
    )
    eventually(lambda: ada.name in cup.standings())
    ok(cup.start())
    assert bot.popen.wait(90) == 0
    assert said in bot.log and not cup.standings()[ada.name]["withdrawn"]
    eventually(lambda: len(ada.history()) == 6)
    assert sum(record["reason"] == "forfeit" for record in ada.history()) == bot.log.count(said)


def test_an_exception_costs_climb_only_its_game(api, caplog):
    ada, cup, games = Player(api), Cup(Player(api), bots=["random"], games=2), []

    def choose(game):
        games.append(game.id)
        return 1 / 0 if game.id == games[0] else first(game)

    with ThreadPoolExecutor() as pool:
        run = pool.submit(climb, choose, ada.name, api.url, token=ada.token, tournament=cup.id)
        eventually(lambda: ada.name in cup.standings())
        ok(cup.start())
        run.result(timeout=60)
    assert len(set(games)) == 2 and "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize("removed", [True, False])
def test_a_bot_claims_no_place_if_it_was_removed_or_no_one_played(api, caplog, removed):
    ada, cup = Player(api), Cup(Player(api), turn_seconds=1, games=2)
    cup.begin([ada, Player(api)])
    if removed:
        ok(cup.withdraw(ada.name))
    cup.until_over()
    with caplog.at_level("INFO", "quatro_sdk"):
        climb(first, ada.name, api.url, token=ada.token, tournament=cup.id)
    assert ("was removed by its organiser" if removed else "It has no winner") in caplog.text
    assert "place" not in caplog.text


def test_a_cancel_stops_the_bots_and_a_latecomer_is_told(api, caplog):
    ada, late, cup = Player(api), Player(api), Cup(Player(api))
    with ThreadPoolExecutor() as pool:
        run = pool.submit(climb, first, ada.name, api.url, token=ada.token, tournament=cup.id)
        eventually(cup.standings)
        ok(cup.cancel())
        assert run.result(timeout=30).name == ada.name and "was cancelled" in caplog.text
    with pytest.raises(Conflict, match="already_started"):
        climb(first, late.name, api.url, token=late.token, tournament=cup.id)
