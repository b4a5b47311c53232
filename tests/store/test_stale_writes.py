"""A write that was decided on an old read changes nothing."""

from dataclasses import replace

import pytest

from quatro.players.attempts import UNKEYED_ATTEMPT
from quatro.store import keys
from quatro.store.games import NO_STORED_GAME, GameWrite, IndexChange, StoredGame
from quatro.store.ladder import OutboxMarkers, set_standing
from quatro.store.write_batch import WriteBatch
from tests.support.servers import RedisServer
from tests.support.stored import service_on


@pytest.fixture
def redis(launch):
    return launch(RedisServer)


@pytest.mark.parametrize("delete", [False, True])
def test_a_game_that_has_moved_on_keeps_its_state_and_its_jobs(redis, delete):
    store, game_id = service_on(redis).games.store, keys.make_game_id()
    queue = keys.jobs(game_id[:2], "bots")
    old, new = StoredGame(commit=b"old"), StoredGame(commit=b"new")
    assert store.commit([GameWrite(game_id, NO_STORED_GAME, old, b"1")]) == [True]
    filing, removal = ([IndexChange(queue, game_id, change)] for change in (5, "remove"))
    assert store.commit([GameWrite(game_id, old, new, b"2", filing)]) == [True]

    assert not store.update_indexes(game_id, old, removal, delete=delete)
    assert (store.read(game_id)[0], redis.client.zscore(queue, game_id)) == (new, 5)

    assert store.update_indexes(game_id, new, removal, delete=delete)
    assert store.read(game_id)[0] == (None if delete else new)
    assert redis.client.zscore(queue, game_id) is None


def test_two_games_that_rate_one_player_at_once_lose_neither_result(redis):
    service, first, second = service_on(redis), keys.make_game_id(), keys.make_game_id()
    ladder, players = service.ladder, service.players
    for name in ("ada", "bob"):
        players.register(name, UNKEYED_ATTEMPT)

    def win_for(name):
        account = players.get(name)
        old = account.standing
        return account, replace(old, mu=old.mu + 1, wins=old.wins + 1)

    def count(game_id, results):
        plan = WriteBatch()
        for old, new in results:
            set_standing(plan, old, new)
        return ladder.commit_with_markers(
            plan, game_id, old=OutboxMarkers(False, 0), new=OutboxMarkers(True, 3)
        )

    stale = [win_for("bob"), win_for("ada")]
    assert count(first, [win_for("ada")])
    assert not count(second, stale)
    assert not ladder.read_markers(second).counted

    assert count(second, [win_for("bob"), win_for("ada")])
    standings = [players.get(name).standing for name in ("ada", "bob")]
    assert [standing.wins for standing in standings] == [2, 1]
    assert list(ladder.iter_listing("board", None, 10)) == [
        standing.sort_key for standing in standings
    ]
