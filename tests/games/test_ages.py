"""An age is stored only until it has decided who opens."""

import json
from dataclasses import replace

import pytest

from quatro.games.jobs import UPKEEP
from quatro.jobs import migrations
from quatro.replays import position
from quatro.replays.verification import verify
from quatro.store import keys
from tests.compatibility.snapshot import includes, restore
from tests.compatibility.snapshot_upgrades import RELEASES, load
from tests.support.api import Seat, ok, play_out
from tests.support.servers import ROOT
from tests.support.stored import do_due_jobs, do_job, is_packed, service_on


def stored_ages(redis, game_id):
    stored, _ = service_on(redis).games.store.read(game_id)
    return [seat["age"] for seat in json.loads(stored.roster)["seats"] if seat and "age" in seat]


def seated(api, *ages, **body):
    host = api.create(**{"players": len(ages), "age": ages[0], **body})
    return [host, *(api.join(host.id, age=age) for age in ages[1:])]


def end(seats):
    for seat in seats[1:]:
        ok(seat.act("leave"))


def rematch(seats):
    return [Seat(seat.api, ok(seat.act("rematch"), 201)) for seat in seats]


def migrate(redis):
    service = service_on(redis, keep_days=0)
    migrations.schedule_if_unfinished(service)
    do_due_jobs(service, migrations.MIGRATION)


@pytest.mark.parametrize(
    ("ages", "openers"),
    [((40, 9, None), {1}), ((7, 40, 7), {0, 2}), ((None, 0), {1}), ((None, None), {0, 1})],
)
def test_the_youngest_open_every_rematch_with_no_age_stored(stack, api, ages, openers):
    seats, opened = seated(api, *ages), []
    while len(opened) < 8 or set(opened) != openers:
        assert stored_ages(stack.redis, seats[0].id) == []
        opened.append(seats[0].get()["turn"])
        assert opened[-1] in openers and len(opened) < 40
        end(seats)
        seats = rematch(seats)


@pytest.mark.parametrize(
    ("ages", "terms", "why"),
    [
        ((40, 9), {}, "age"),
        ((9, None), {}, "age"),
        ((9, 9), {}, "age"),  # "lot" would tell each of them the other's age
        ((None, None), {}, "lot"),
        ((40, 9), {"first_seat": 0}, "creator"),
    ],
)
def test_a_game_says_what_chose_its_opener(api, ages, terms, why):
    seats = seated(api, *ages, **terms)
    assert seats[0].game["opener_chosen_by"] is None
    game = seats[0].get()
    end(seats)
    replay = seats[0].replay()
    shown = game, replay, position(replay, game["version"])["game"], rematch(seats)[-1].game
    assert {each["opener_chosen_by"] for each in shown} == {why}


def test_a_game_that_never_began_keeps_nothing_of_them(stack, api):
    seats = seated(api, 40, 9, players=3)
    assert stored_ages(stack.redis, seats[0].id) == [40, 9]
    ok(seats[0].act("leave"))
    assert stored_ages(stack.redis, seats[0].id) == [9]
    games = service_on(stack.redis).games
    game = games.change(seats[0].id, lambda game, now: game.abandon(now) or 0).game
    assert stored_ages(stack.redis, game.id) == [] and not game.header.youngest


@pytest.mark.parametrize("version", [1, 2])
def test_the_ages_in_a_releases_fixture_are_cleared(own, version):
    fixture = json.loads((ROOT / f"tests/compatibility/format-{version}.json").read_text())
    stack = own(worker=False, keep_days=0)
    restore(stack.redis.client, fixture["redis"])
    seats = [Seat(stack.api, each) for each in fixture["games"]["owes a swap"]]
    assert stored_ages(stack.redis, seats[0].id) == [9]
    migrate(stack.redis)
    assert stored_ages(stack.redis, seats[0].id) == []
    assert includes(seats[0].events(), fixture["events"])
    play_out(seats)
    verify(seats[0].replay())
    assert rematch(seats)[-1].game["turn"] == 0


def test_the_migration_reaches_every_packed_game(own, monkeypatch):
    monkeypatch.setattr(migrations, "BATCH_SIZE", 1)
    stack = own(worker=False)
    games, game_ids = service_on(stack.redis).games, []
    for number in range(25):  # more than two steps take, and in two buckets
        with monkeypatch.context() as patch:
            patch.setattr(keys, "BUCKETS", ["3f" if number % 5 else "00"])
            seats = stack.api.start()
        end(seats)
        draft = games.load_draft(seats[0].id)
        header = draft.game.header
        draft.game.header = header.with_seat(1, replace(header.seats[1], age=9))
        assert games.commit(draft) and do_job(stack.redis, UPKEEP, seats[0].id)
        game_ids.append(seats[0].id)
    assert all(stored_ages(stack.redis, each) == [9] for each in game_ids)
    migrate(stack.redis)
    assert all(is_packed(stack.redis, each) for each in game_ids)
    assert not any(stored_ages(stack.redis, each) for each in game_ids)


@pytest.mark.parametrize("release", RELEASES)
def test_the_ages_that_a_release_stored_are_cleared(own, release):
    stack = own(worker=False, keep_days=0)
    fixture = load(stack.redis, "ages", release)
    finished, playing, offered, waiting = (
        [Seat(stack.api, each) for each in fixture["games"][name]]
        for name in ("finished", "playing", "offered", "waiting")
    )
    assert all(stored_ages(stack.redis, each[0].id) for each in (finished, playing, offered))

    migrate(stack.redis)
    assert not any(stored_ages(stack.redis, each[0].id) for each in (finished, playing, offered))
    assert includes(finished[0].replay(), fixture["replay"])
    verify(finished[0].replay())
    end(playing)
    for seats in (finished, playing, offered[1:]):
        assert rematch(seats)[-1].game["turn"] == 1
    assert stack.api.join(waiting[0].id, age=12).game["turn"] == 1
    assert not any(stored_ages(stack.redis, each) for each in (fixture["offer"], waiting[0].id))
