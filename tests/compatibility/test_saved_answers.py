"""What any release answered loads in today's SDK, and the rounds that it stored get a reason."""

import gzip
import json
from functools import cache

import pytest
from pydantic import TypeAdapter, ValidationError

from quatro.replays import BadReplay, position
from quatro.replays.verification import verify
from quatro.rules import Sight
from quatro.store import keys
from quatro_sdk import Event, Game, Update, models
from tests.compatibility.snapshot import includes
from tests.compatibility.snapshot_upgrades import load, path_of
from tests.support.api import ok
from tests.support.released import COMMITS
from tests.support.stored import field_of

REASONS = ("line", "no_moves", "turn_limit")
EVENTS = TypeAdapter(list[Event])

pytestmark = pytest.mark.parametrize("release", COMMITS)


@cache
def _text(release):
    return gzip.decompress(path_of("saved", release).read_bytes())


def saved(release, kind):
    return json.loads(_text(release))[kind]


def endings(events):
    return [event for event in events if event["type"] == "round_ended"]


def test_a_saved_game_and_its_events_load_and_give_a_sight(release):
    for reason, update in saved(release, "updates").items():
        game, events = Game.model_validate(update["game"]), EVENTS.validate_python(update["events"])
        assert Update.model_validate_json(json.dumps(update)) == Update(game=game, events=events)
        assert not any(isinstance(event, models.UnknownEvent) for event in events)
        assert (game.invited, game.tournament) == ([], None)
        (ended,) = (event for event in events if isinstance(event, models.RoundEndedEvent))
        assert ended.reason == game.rounds[0].reason
        is_known = reason == "line" or "reason" in update["game"]["rounds"][0]
        assert ended.reason == (reason if is_known else "unknown")

        sight = Sight.of(game, events)
        assert sight.events and sight == Sight.of(update["game"], update["events"])
        moves = [move.to_dict() for move in sight.sample().legal_moves()]
        assert moves == update["game"]["legal_moves"]


def test_a_field_that_every_release_gave_is_still_required(release):
    game = saved(release, "updates")["line"]["game"]
    del game["turn"], game["hand"]
    with pytest.raises(ValidationError, match="2 validation errors"):
        Game.model_validate(game)


def test_a_saved_replay_loads_and_its_positions_have_reasons(release):
    updates = saved(release, "updates")
    for reason, replay in saved(release, "replays").items():
        model = models.Replay.model_validate(replay)
        assert not any(isinstance(event, models.UnknownEvent) for event in model.events)
        then = updates[reason]["game"]
        for source in (replay, model):
            found = position(source, then["version"])
            assert found["game"]["rounds"][0]["reason"] == reason
            assert [event["reason"] for event in endings(found["events"])] == [reason]
            assert Sight.of(found["game"]) == Sight.of(then)


@pytest.mark.parametrize("place", ["rounds", "events"])
def test_a_replay_with_a_false_reason_is_refused(release, place):
    replay = saved(release, "replays")["no_moves"]
    (replay["rounds"] if place == "rounds" else endings(replay["events"]))[0]["reason"] = "line"
    with pytest.raises(BadReplay, match=rf"{place}\[\d+\]\.reason"):
        verify(replay)


def test_stored_rounds_get_their_reasons(own, release):
    stack = own(worker=False, keep_days=0)
    api, fixture = stack.api, load(stack.redis, "saved", release)
    for reason in REASONS:
        then = fixture["replays"][reason]
        now = ok(api.get(f"/v1/games/{then['id']}/replay"))
        assert includes(now, then) and now["rounds"][0]["reason"] == reason
        assert [e["reason"] for e in endings(now["events"])] == [r["reason"] for r in now["rounds"]]
    single = f"/v1/games/{fixture['drawn in one round']}"
    assert ok(api.get(single))["rounds"][0]["reason"] == "no_moves"

    game_id, token = fixture["playing after a draw"].values()
    assert ok(api.get(f"/v1/games/{game_id}"))["rounds"][0]["reason"] == "no_moves"
    assert ok(api.post(f"/v1/games/{game_id}/leave", token=token))["result"]
    rounds = field_of(stack.redis, keys.game(game_id), "rounds")
    assert rounds == [{"winner": None, "points": 0, "line": None, "reason": "no_moves"}]
