"""The browser client's two languages."""

import re

import pytest
import yaml
from playwright.sync_api import expect

from tests.support.page import button, says, status
from tests.support.servers import ROOT

pytestmark = pytest.mark.slow

SPEC = yaml.load((ROOT / "openapi.yaml").read_text(), yaml.CSafeLoader)
PARAMS = {
    "tile": "R3P",
    "column": 1,
    "touches": ["G1"],
    "fits": [2, 3],
    "name": "ada",
    "requests": 10,
    "entrants": 1,
    "retry_after": 90,
}
EXPLAIN = """async (problems) => {
    const { QuatroError } = await import("/sdk/src/errors.js");
    const { explain } = await import("/sdk/src/words/refusals.js");
    const { words } = await import("/js/words/words.js");
    return problems.map(
        (problem) => explain(words, new QuatroError({ ...problem, detail: "The detail" })),
    );
}"""
WORDS = """async () => (await import("/js/words/words.js")).languages"""


@pytest.mark.parametrize("locale", ["en", "fr"])
def test_every_refusal_in_the_spec_is_said_in_the_pages_own_words(visit, locale):
    problems = [
        {
            "code": code,
            "params": {name: PARAMS[name] for name in entry["params"] if name in PARAMS}
            | {"reason": reason},
        }
        for code, entry in SPEC["x-problems"].items()
        for reason in re.findall(r"`(\w+)`:", entry["params"].get("reason", "")) or [None]
    ]
    *known, later = visit(locale=locale).evaluate(EXPLAIN, [*problems, {"code": "from_later"}])
    assert len(known) > 40
    assert [text for text in known if text == later or re.search("undefined|{|detail", text)] == []
    assert later.startswith({"en": "The detail", "fr": "Quelque chose"}[locale])


def test_french_has_every_text_with_the_same_values_and_its_own_spacing(visit):
    languages = visit().evaluate(WORDS)

    def values(words):
        return {key: set(re.findall(r"{(\w+)", text)) for key, text in words.items()}

    assert values(languages["fr"]) == values(languages["en"])
    assert [text for text in languages["fr"].values() if re.search(" [:!?]|'", text)] == []


def test_the_language_can_be_changed_in_a_game_and_is_remembered(visit, api):
    page = visit(seat=api.position("R2 / Y5")[0])
    button(page, "Français").click()
    says(status(page), "À vous : choisissez une tuile")
    page.reload()
    says(status(page), "À vous")
    expect(button(page, "English")).to_be_visible()
