import json
import shlex

import pytest

from quatro.cli.main import main
from tests.replays.samples import run
from tests.support.servers import ROOT

RANDOM_BOT = f"{ROOT}/examples/random_bot.py:choose"


def tally(report):
    return [(row["wins"], row["draws"], row["losses"]) for row in report["entrants"]]


def test_the_result_does_not_depend_on_the_cores(arena):
    one, two = (arena(RANDOM_BOT, "random", "careful", "--games", 30, jobs=jobs) for jobs in (1, 2))
    assert tally(one) == tally(two)
    assert all(sum(row) == 30 for row in tally(one))
    assert one["entrants"][2]["interval"][0] > 1 / 3


def test_lost_games_are_saved_as_replays_with_seats_rotated(arena, tmp_path):
    report = arena(RANDOM_BOT, "careful", "--games", 6, "--save-losses", tmp_path / "lost")
    saved = sorted((tmp_path / "lost").iterdir())
    assert len(saved) == report["entrants"][0]["losses"]
    assert {json.loads(path.read_text())["seats"][0]["name"] == "careful" for path in saved} == {
        True,
        False,
    }
    assert "careful (seat" in run("--quiet", saved[0]).said


def test_a_faulty_bot_loses_and_the_report_says_how_to_see_it_again(arena, tmp_path, capsys):
    (tmp_path / "my bot.py").write_text("def choose(game):\n    1 / 0\n")
    report = arena(tmp_path / "my bot.py", "random", "--games", 2)
    assert tally(report) == [(0, 0, 2), (2, 0, 0)]
    assert main(shlex.split(report["faults"][1]["reproduce"])[1:]) == 0
    assert "In game 1 it raised ZeroDivisionError" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["random"], "2 to 4"),
        (["no.py", "random"], "no file"),
        (["clever", "random"], "careful, expert"),
        ([f"{RANDOM_BOT}r", "random"], "no function"),
    ],
)
def test_a_wrong_entrant(refusal, arguments, advice):
    assert advice in refusal(*arguments, "--jobs=1")


def test_two_versions_of_a_bot_each_get_their_own_modules(arena, tmp_path):
    for version, pick in (("v1", "game.legal_moves[0]"), ("v2", "1 / 0")):
        (tmp_path / version / "parts").mkdir(parents=True)
        (tmp_path / version / "parts/late.py").write_text(f"def pick(game): return {pick}")
        (tmp_path / version / "early.py").write_text(f"VERSION = {version!r}")
        (tmp_path / version / "bot.py").write_text(
            f"import early\nassert early.VERSION == {version!r}\n"
            "def choose(game):\n    from parts.late import pick\n    return pick(game)\n"
        )
    report = arena(tmp_path / "v1/bot.py", tmp_path / "v2/bot.py", "--games", 4)
    assert tally(report) == [(4, 0, 0), (0, 0, 4)]


def test_a_bot_may_mix_the_sdks_tiles_and_moves_with_the_rules(arena, tmp_path):
    (tmp_path / "bot.py").write_text(
        "from quatro.rules import Sight\n"
        "def choose(game):\n"
        "    move = game.legal_moves[0]\n"
        "    assert len({*game.hand, *game.hand, move, move.model_copy()}) == len(game.hand) + 1\n"
        "    Sight.of(game).sample().play(move)\n"
        "    Sight.of(game).sample().play(move.model_dump())\n"
        "    tiles = [tile for tile in game.hand if tile.code == getattr(move, 'tile', 0)]\n"
        "    return {**move.model_dump(), 'tile': tiles[0]} if tiles else move\n"
    )
    assert arena(tmp_path / "bot.py", "random", "--games", 4)["faults"] == []
