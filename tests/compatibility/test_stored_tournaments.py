"""Stored tournaments open whole and play on. Never change a fixture: add one."""

import json
from pathlib import Path

import pytest

from quatro.replays.verification import verify
from quatro.store import keys
from quatro.store.tournaments import FORMAT
from tests.compatibility.snapshot import as_if_just_taken, includes, restore
from tests.support.api import ok
from tests.support.ladder import Player
from tests.support.servers import Worker
from tests.support.tournaments import Cup


@pytest.mark.parametrize(
    ("scores", "withdrawn", "winners"),
    [("1", "", ["ada", "bob"]), ("1", "ada", ["bob"]), ("l", "", [])],
)
def test_a_finished_one_keeps_its_ranks_and_gains_its_winners(own, scores, withdrawn, winners):
    """As 1.1.0 stored it: two share first place, though one beat the other."""
    fixture = json.loads(
        as_if_just_taken(Path(__file__).with_name("tournaments-1.json").read_text())
    )
    stack, cup_id = own(worker=False), fixture["tournaments"]["finished"]
    redis = stack.redis.client
    restore(redis, fixture["redis"])
    for name in ("ada", "bob"):
        entrant = json.loads(redis.hget(keys.tournament(cup_id), f"e:{name}"))
        entrant["tally"] |= {"points": 2, "tiebreak": 3}
        entrant["withdrawn"] = name == withdrawn
        redis.hset(keys.tournament(cup_id), f"e:{name}", json.dumps(entrant))
    for place, stored in redis.hgetall(pairings := keys.tournament(cup_id, "pairings")).items():
        if len((pairing := json.loads(stored))["names"]) == 2:
            redis.hset(pairings, place, json.dumps(pairing | {"scores": scores}))
    shown = ok(stack.api.get(f"/v1/tournaments/{cup_id}"))
    assert ([each["rank"] for each in shown["standings"]], shown["winners"]) == ([1, 1, 3], winners)


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_stored_tournaments_open_and_play_on(own, launch, version):
    text = Path(__file__).with_name(f"tournaments-{version}.json").read_text()
    fixture = json.loads(as_if_just_taken(text))
    stack = own(worker=False, keep_days=0)
    restore(stack.redis.client, fixture["redis"])
    players = {name: Player(stack.api, name, token) for name, token in fixture["tokens"].items()}
    ada, bob = players["ada"], players["bob"]
    cups = {status: Cup(ada, stored_as=each) for status, each in fixture["tournaments"].items()}

    for path, then in fixture["answers"].items():
        assert includes(ok(stack.api.get(path, ada.token)), then), path
    assert all(cup.get()["status"] == status for status, cup in cups.items())
    finished = cups["finished"].get()
    assert finished["winners"] == [e["name"] for e in finished["standings"] if e["rank"] == 1]
    replays = stack.api.get(f"{cups['finished'].path}/replays").text.splitlines()
    assert len(replays) == 3
    for replay in replays:
        verify(json.loads(replay))

    launch(Worker, stack.redis.url, keep_days=0)
    standings = cups["playing"].play_out(list(players.values()))["standings"]
    assert [each["games"] for each in standings] == [4, 4, 4]
    ok(cups["open"].start())
    standings = cups["open"].play_out([bob])["standings"]
    assert {each["name"]: each["games"] for each in standings} == {"bob": 1, "Random bot": 1}
