import copy

import pytest

from tests.compatibility.promises import broken, facts, recorded
from tests.support.contract import spec


def test_nothing_that_was_released_is_broken_and_all_that_is_new_is_recorded():
    assert broken(recorded(), facts()) == []
    assert facts() - recorded() == set(), "Run `make generate`"


def schema(document, name):
    return document["components"]["schemas"][name]


def ways(document, name, field):
    return schema(document, name)["properties"][field]["anyOf"]


CHANGES = {
    "a route goes": (True, lambda d: d["paths"].pop("/v1/rules")),
    "a field goes": (True, lambda d: schema(d, "Game")["properties"].pop("bag")),
    "a field may be null": (
        True,
        lambda d: schema(d, "Game")["properties"]["bag"].update(type=["integer", "null"]),
    ),
    "an option is required": (True, lambda d: schema(d, "JoinRequest").update(required=["name"])),
    "a range narrows": (
        True,
        lambda d: schema(d, "JoinRequest")["properties"]["age"].update(maximum=99),
    ),
    "a range widens": (
        False,
        lambda d: schema(d, "JoinRequest")["properties"]["age"].update(maximum=200),
    ),
    "a value goes": (True, lambda d: schema(d, "Color")["enum"].remove("red")),
    "a value comes": (False, lambda d: schema(d, "Level")["enum"].append("perfect")),
    "an enum may be null": (True, lambda d: ways(d, "Game", "status").append({"type": "null"})),
    "an option refuses null": (True, lambda d: ways(d, "CreateRequest", "scoring").pop()),
    "a tag changes": (
        True,
        lambda d: schema(d, "SwapMove")["properties"]["type"].update(const="switch"),
    ),
    "an event goes": (True, lambda d: schema(d, "Event")["oneOf"].pop(0)),
    "a code narrows": (True, lambda d: schema(d, "TileCode").update(pattern="^R2$")),
    "a Tile is refused": (True, lambda d: ways(d, "PlaceRequest", "tile").pop()),
    "a field comes": (
        False,
        lambda d: schema(d, "Game")["properties"].update(chat={"type": "string"}),
    ),
}


@pytest.mark.parametrize(("breaks", "change"), CHANGES.values(), ids=CHANGES)
def test_the_check_tells_a_break_from_an_addition(breaks, change):
    changed = copy.deepcopy(spec())
    change(changed)
    assert bool(broken(recorded(), facts(changed))) == breaks


def test_the_check_notices_a_public_name_that_goes(monkeypatch):
    monkeypatch.delattr("quatro_sdk._moves.Moves.play")
    assert "Quatro.moves.play exists" in broken(recorded(), facts())
