"""mypy catches the slips that it is there for. Under --strict, a needless ignore is an error."""

import subprocess
import sys

import pytest

from tests.support.servers import ROOT

SLIPS = """
from quatro.api import responses
from quatro.api.resources.moves import PlaceRequest
from quatro.views.schemas import Player
from quatro.errors import Code, Refusal
from quatro.rules import IllegalMove
from quatro.rules.events import Placed, Swapped
from quatro.views import schemas

def slips(game: schemas.Game, body: PlaceRequest, placed: Placed, event: schemas.Event) -> None:
    game["trun"]  # type: ignore[typeddict-item]
    game["seats"][0]["nmae"]  # type: ignore[typeddict-item]
    game["status"] == "finishd"  # type: ignore[comparison-overlap]
    event["type"] == "plaecd"  # type: ignore[comparison-overlap]
    body.colum  # type: ignore[attr-defined]
    body.tile + body.column  # type: ignore[operator]
    placed.colum  # type: ignore[attr-defined]
    Placed(0, 3, 12, 0, None)  # type: ignore
    Swapped(seat=[1, 2], columns=0)  # type: ignore[arg-type]
    Refusal(Code.NOT_FUOND, "")  # type: ignore[attr-defined]
    Refusal("not_found", "")  # type: ignore[arg-type]
    IllegalMove("no_mtach", "")  # type: ignore[arg-type]

def answer() -> responses.Response[Player]:
    return responses.json({"nmae": "ada"})  # type: ignore[typeddict-item]
"""


@pytest.mark.slow
def test_mypy_fails_each_slip(tmp_path):
    (tmp_path / "slips.py").write_text(SLIPS)
    command = [sys.executable, "-m", "mypy", tmp_path / "slips.py"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
