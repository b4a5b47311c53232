"""The example learns, and what it saves plays in the arena."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.servers import ROOT, quatro


@pytest.mark.slow
def test_a_short_training_beats_random_in_the_arena(tmp_path):
    # A copy, so that the test neither reads nor replaces anyone's weights.
    ignore = shutil.ignore_patterns("*.npz")
    folder = shutil.copytree(ROOT / "examples/learning", tmp_path / "learning", ignore=ignore)
    untrained = quatro("arena", folder / "bot.py", "random", "--games", 2, "--jobs", 1)
    assert "run train.py first" in untrained.stderr

    command = [sys.executable, folder / "train.py", "--games", "1000", "--target", "0.7"]
    training = subprocess.run(command, capture_output=True, text=True)
    assert training.returncode == 0, training.stdout + training.stderr

    run = quatro("arena", folder / "bot.py", "random", "--games", 200, "--jobs", 1, "--json")
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout)["entrants"][0]["interval"][0] > 0.7
