"""Many games through the SDK while everything under them is killed. `make soak` is longer."""

import asyncio
import os
import random
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import cycle
from types import SimpleNamespace

import psutil
import pytest

from quatro.store import keys
from quatro.store.queues import GENERAL
from tests.faults.soak_audit import audit, check_history, has_begun
from tests.faults.soak_balancer import Balancer
from tests.faults.soak_club import Club, Member
from tests.faults.soak_games import TURN_SECONDS, Ledger, play_a_game
from tests.support.proxy import Relay
from tests.support.servers import DURABLE, Gunicorn, RedisServer, Worker
from tests.support.topologies import ReplicatedCluster, Watched

AT_ONCE = int(os.environ.get("SOAK_GAMES", 20))
MIN_MOVES_TO_COUNT = int(os.environ.get("SOAK_MOVES", 0))  # on each kind of Redis
BETWEEN_FAULTS = 10 if MIN_MOVES_TO_COUNT else 2


def restart(process, after=0):
    process.kill()
    time.sleep(after)
    process.start()


def freeze(process, seconds):
    process.suspend()
    time.sleep(seconds)
    process.resume()


def one_redis(launch, cleanup, faults):
    redis = launch(RedisServer, *DURABLE)
    relay = cleanup.enter_context(Relay(redis.port))

    def drops_reply_to(request):
        is_commit = b'"placed"' in request or b"NOTICE" in request
        return is_commit and random.random() < 0.03

    relay.drops_reply_to = drops_reply_to
    cleanup.callback(lambda: faults.update({"lost reply": relay.dropped}))
    return SimpleNamespace(
        url=f"redis://127.0.0.1:{relay.port}",
        settings={},
        harms={"Redis killed": lambda: restart(redis)},
        masters=lambda: [redis],
    )


def sentinel(launch, cleanup, faults):
    watched = Watched(launch, *DURABLE, down_after_seconds=2)
    watched.harms = {"unplanned failover": watched.crash, "planned failover": watched.fail_over}
    watched.masters = lambda: [watched.master()]
    return watched


def cluster(launch, cleanup, faults):
    shards = ReplicatedCluster(launch)
    key_on = {shards.node_of(key): key for key in (GENERAL.key(b) for b in keys.BUCKETS)}
    # Not the heartbeat's shard, whose loss alone would stop the clocks.
    quiet = next(key for node, key in key_on.items() if node is not shards.node_of(keys.HEARTBEAT))
    turns = cycle(key_on.values())
    shards.harms = {
        "unplanned failover": lambda: shards.crash(next(turns)),
        "unplanned failover of the ladder": lambda: shards.crash(keys.ladder()),
        "outage of a shard": lambda: shards.crash(quiet, outage=TURN_SECONDS + 2),
    }
    shards.masters = lambda: shards.nodes
    return shards


@pytest.mark.slow
@pytest.mark.parametrize("topology", [one_redis, sentinel, cluster])
def test_nothing_is_lost_or_doubled_and_no_one_loses_on_time(launch, topology, caplog):
    caplog.set_level("ERROR", "quatro_sdk")
    done, faults, ledger = threading.Event(), Counter(), Ledger()
    with ExitStack() as cleanup:
        redis = topology(launch, cleanup, faults)
        servers = [launch(Gunicorn, redis.url, workers=2, **redis.settings) for _ in range(2)]
        worker, turns = launch(Worker, redis.url, **redis.settings), cycle(servers)
        balancer = Balancer(servers)
        harms = {
            **redis.harms,
            "web worker killed": lambda: next(turns).family()[1].kill(),
            "outage of one frozen web worker": lambda: freeze(
                next(turns).family()[1], TURN_SECONDS + 3
            ),
            "job worker killed": lambda: restart(worker),
            "server killed": lambda: balancer.restart(next(turns)),
            "outage of all servers": lambda: balancer.restart(*servers, after=TURN_SECONDS + 2),
        }

        def do_harm():
            try:
                for name in cycle(harms):
                    if faults[name] and name.startswith("outage"):  # they are long, so once will do
                        continue
                    if done.wait(BETWEEN_FAULTS) or (
                        faults[name] and ledger.moves >= MIN_MOVES_TO_COUNT
                    ):
                        return
                    with suppress(psutil.NoSuchProcess):
                        harms[name]()
                        faults[name] += 1
            finally:
                done.set()

        async def keep_playing(number):
            """Registered players have every other table, and guests the rest."""
            chance, members, game_ids = random.Random(number), [], []
            try:
                async with balancer.clients() as clients:
                    if number % 2:
                        names = (f"host{number}", f"rival{number}")
                        members = await asyncio.gather(*map(Member.register, names, clients))
                        clients = [member.client for member in members]
                    while not done.is_set():
                        game_ids.append(await play_a_game(clients, chance, ledger))
                    for member in members:
                        await check_history(member, game_ids)
            finally:
                done.set()

        async def main():
            async with balancer.clients() as clients:
                club = await Club.register(clients, done, ledger)
                following = [asyncio.create_task(each.follow_notices()) for each in club.regulars]
                playing = [keep_playing(number) for number in range(AT_ONCE)]
                playing.append(club.play(is_time_to_leave=lambda: faults["web worker killed"]))
                try:
                    await asyncio.gather(*playing, asyncio.to_thread(do_harm))
                    await audit(club, ledger, stranger=clients[0])
                finally:
                    done.set()
                    for task in following:
                        task.cancel()
                        with suppress(asyncio.CancelledError):
                            await task
            return club

        club = asyncio.run(main())
    kinds = Counter(
        "rated" if game.rated else "accepted" if has_begun(game) else "declined"
        for game in club.games.values()
    )
    notices = sum(len(member.notices) for member in club.regulars)
    games = len(ledger.results.keys() | club.games.keys())
    print(f"\n{topology.__name__}: {games} games, {ledger.moves} moves, {dict(faults)}")
    print(f"the club: {dict(kinds)}, {notices} notices, {len(club.replaced)} tokens replaced")
    assert kinds.keys() == {"rated", "accepted", "declined"}
    assert all(faults.values()) and faults.keys() >= harms.keys()
    stored = sum(len(node.client.keys("*:game:*")) for node in redis.masters())
    assert stored == games
    assert not any('"status":500' in server.log for server in servers)
