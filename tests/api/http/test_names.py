"""Names that show, and names that hide something."""

import pytest

from quatro.views.text.layout import escape_unprintable
from tests.support.api import ok, refused

BLACK_FLAG, CANCEL = "\U0001f3f4", "\U000e007f"


def tags(text):
    return "".join(chr(0xE0000 + ord(character)) for character in text)


def flag(place):
    return BLACK_FLAG + tags(place) + CANCEL


@pytest.mark.parametrize(
    "name",
    [
        flag("gbsct"),
        f"Ada {flag('gbwls')}{flag('gbeng')}",
        flag("ustx"),
        "❤\ufe0f",
        "1\ufe0f\u20e3",
        "e\u0301",
        "राम",
    ],
    ids=ascii,
)
def test_a_name_is_shown_whole(api, name):
    game = ok(api.post("/v1/games", {"name": name}), 201)["game"]
    assert game["seats"][0]["name"] == name
    assert f": {name}\n" in api.get(f"/v1/games/{game['id']}", format="text").text


def test_a_character_newer_than_this_python_is_a_name(api):
    ok(api.post("/v1/games", {"name": "\U0001fae8"}), 201)


@pytest.mark.parametrize(
    "name",
    [
        *"\ufe0f\u034f\u0301\u093e\u20e3\u17b4\u180b\u2065\u2800\u3000\uffa0\ufff0\uffff\ufdd0",
        *"\U000e0100\U000e0fff\U0001d159",
        " \u200d\ufe0f\u0301",
    ],
    ids=ascii,
)
def test_a_name_needs_a_visible_character(api, name):
    problem = refused(api.post("/v1/games", {"name": name}), 422, "invalid_request")
    assert "visible" in problem["detail"]


@pytest.mark.parametrize(
    "name",
    [
        "Ada" + tags("gbsct") + CANCEL,
        BLACK_FLAG + tags("gbsct"),
        flag("gbsct") + tags("x"),
        flag("gbsct") + CANCEL,
        *map(flag, ["", "gb", "GBSCT", "hello", "secret", "gb ct", "gbsctandmore"]),
        "Ada\U000e0001",
        "Ada\U000e0002",
    ],
    ids=ascii,
)
def test_tags_that_make_no_flag_are_refused_and_escaped(api, name):
    problem = refused(api.post("/v1/games", {"name": name}), 422, "invalid_request")
    assert "U+E00" in problem["detail"]
    assert "\\U000e00" in escape_unprintable(name)


def test_a_flag_shields_nothing_beside_it():
    assert escape_unprintable(f"\x1b{flag('gbsct')}\u202e") == f"\\x1b{flag('gbsct')}\\u202e"
