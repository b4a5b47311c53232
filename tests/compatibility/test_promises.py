import copy

import pytest

from tests.compatibility.promises import broken, facts, recorded
from tests.support.contract import spec


def test_nothing_that_was_released_is_broken_and_all_that_is_new_is_recorded():
    assert broken(recorded(), facts()) == []
    assert facts() - recorded() == set(), "Run `make generate`"


def schema(document, name):
    return document["components"]["schemas"][name]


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
