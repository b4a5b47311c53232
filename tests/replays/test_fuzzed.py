"""Any file is verified or refused. FUZZ_EXAMPLES asks for a longer, random run."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.replays.samples import REPLAYS, run
from tests.support.fuzzing import damaged, fuzz, json_values

DELETE = object()


def changed(kind, *changes):
    replay = json.loads(REPLAYS[kind])
    for (*parents, last), value in changes:
        holder = replay
        for step in parents:
            holder = holder[step]
        if value is DELETE:
            del holder[last]
        else:
            holder[last] = value
    return json.dumps(replay).encode()


def paths_in(value, path=()):
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield (*path, step)
            yield from paths_in(value[step], (*path, step))


@st.composite
def mutants(draw):
    kind = draw(st.sampled_from(list(REPLAYS)))
    replay, changes = json.loads(REPLAYS[kind]), []
    # By section, or nearly every change would fall among the events.
    for name in draw(st.lists(st.sampled_from(list(replay)), min_size=1, max_size=2, unique=True)):
        path = draw(st.sampled_from([(name,), *paths_in(replay[name], (name,))]))
        changes.append((path, draw(st.just(DELETE) | json_values)))
    return changed(kind, *changes)


def refusal(*arguments, **options):
    status, said = run(*arguments, **options)
    assert (status, said.count("\n")) == (1, 1)
    return said


@pytest.mark.parametrize("kind", REPLAYS)
def test_the_samples_verify(kind):
    assert "Verified" in run("-", stdin=REPLAYS[kind]).said


@fuzz(120)
@given(mutants() | damaged(st.sampled_from(list(REPLAYS)).map(REPLAYS.get)))
def test_any_replay(raw):
    status, said = run("-", stdin=raw)
    assert "Verified" in said if status == 0 else said.count("\n") == 1
    assert said.replace("\n", "").isprintable()
    status, said = run("-", "--position=2", stdin=raw)
    assert json.loads(said)["game"]["legal_moves"] if status == 0 else said.count("\n") == 1


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (changed("custom", (("seed",), None)), "at seed"),
        (changed("custom", (("seed",), 10**30)), "at seed"),
        (changed("match", (("result", "winners"), [10**30])), "at result: it has a huge number"),
        (REPLAYS["match"].decode().encode("cp1252", "replace"), "save the replay as UTF-8"),
        (changed("match", (("options", "target_score"), 10**30)), "target_score is 1 to 10,000"),
        (REPLAYS["match"].decode().encode("utf-16")[:-1], "is not UTF-16"),
        (b"\r\n", "it is empty"),
        (b"[]", "not a replay"),
        (b'{"seed": 1}', "at format"),
        (b"9" * 5000, "thousands of digits"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(raw, cause):
    assert cause in refusal("-", stdin=raw)


def test_a_name_that_the_output_cannot_hold():
    assert "Zoë \\u674e (seat 0)" in run("-", stdin=REPLAYS["match"], encoding="cp1252").said


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (f"http://127.0.0.1:{10**20}/v1/games/x", "port is out of range"),
        ("no\x1bfile", r"Cannot read no\x1bfile"),
        ("-", "is closed"),
    ],
)
def test_a_source_that_cannot_be_read(source, cause):
    assert cause in refusal(source, stdin=None)
