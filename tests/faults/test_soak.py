"""Many games through the SDK while everything under them is killed. `make soak` is longer."""

import asyncio
import math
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
from quatro.table.verification import verify
from quatro_sdk import AsyncQuatro
from tests.support.proxy import Relay
from tests.support.servers import DURABLE, ROOT, Gunicorn, RedisServer, Worker, eventually
from tests.support.topologies import Cluster, Watched

AT_ONCE = int(os.environ.get("SOAK_GAMES", 20))
LEAST_MOVES = int(os.environ.get("SOAK_MOVES", 0))  # on each kind of Redis
TURN_SECONDS = 15  # well over the SDK's longest pause between tries
BETWEEN_FAULTS = 20 if LEAST_MOVES else 2


async def play_seat(me, game, chance):
    """Returns every move that the service acknowledged, in order."""
    acknowledged = []
    while not game.result:
        if game.legal_moves:
            move = chance.choice(game.legal_moves)
            acknowledged.append(move.model_dump())
            game = await me.moves.play(game.id, move, wait="turn")
        else:
            game = await me.games.get(game.id, wait="turn")
    return acknowledged


async def play_game(clients, chance):
    bots = chance.choice([[], ["random"]])
    host = await clients[0].games.create(
        players=2 + len(bots), bots=bots, public=True, turn_seconds=TURN_SECONDS
    )
    guest = await clients[1].games.join(host.game.id)
    seats = [
        play_seat(c.with_token(s.token), s.game, chance)
        for c, s in zip(clients, (host, guest), strict=True)
    ]
    acknowledged = await asyncio.gather(*seats)
    replay = (await clients[0].games.replay(host.game.id)).model_dump(mode="json")
    verify(replay)
    assert replay["result"]["reason"] != "forfeit", replay["events"][-6:]
    stored = [[step["move"] for step in replay["moves"] if step["seat"] == n] for n in (0, 1)]
    assert stored == acknowledged
    return sum(map(len, acknowledged))


def restart(*processes, after=0):
    for process in processes:
        process.kill()
    time.sleep(after)
    for process in processes:
        process.start()


def one_redis(launch, cleanup, faults):
    redis = launch(RedisServer, *DURABLE)
    relay = cleanup.enter_context(Relay(redis.port))
    relay.drops_reply_to = lambda request: b'"placed"' in request and random.random() < 0.03
    cleanup.callback(lambda: faults.update({"lost reply": relay.dropped}))
    return SimpleNamespace(
        url=f"redis://127.0.0.1:{relay.port}",
        settings={},
        harms={"Redis killed": lambda: restart(redis)},
        masters=lambda: [redis],
    )


def sentinel(launch, cleanup, faults):
    watched = Watched(launch, *DURABLE, "--include", ROOT / "deploy/redis-replicated.conf")
    watched.harms = {"planned failover": watched.fail_over}
    watched.masters = lambda: [watched.master()]
    return watched


def cluster(launch, cleanup, faults):
    shards = Cluster(launch)
    # First those that do not have the heartbeat, whose loss alone would stop the clocks.
    nodes = cycle(sorted(shards.nodes, key=lambda node: node is shards.node_of(keys.PULSE)))

    def shard_outage():
        restart(next(nodes), after=TURN_SECONDS + 2)
        eventually(shards.is_whole, 60)

    shards.harms = {"shard outage": shard_outage}
    shards.masters = lambda: shards.nodes
    return shards


@pytest.mark.slow
@pytest.mark.parametrize("topology", [one_redis, sentinel, cluster])
def test_no_move_is_lost_or_doubled_and_no_one_loses_on_time(launch, topology, caplog):
    caplog.set_level("ERROR", "quatro_sdk")
    done, faults, games = threading.Event(), Counter(), []
    with ExitStack() as cleanup:
        redis = topology(launch, cleanup, faults)
        servers = [launch(Gunicorn, redis.url, workers=2, **redis.settings) for _ in range(2)]
        worker, turns = launch(Worker, redis.url, **redis.settings), cycle(servers)
        harms = {
            **redis.harms,
            "web worker killed": lambda: next(turns).family()[1].kill(),
            "job worker killed": lambda: restart(worker),
            "server killed": lambda: restart(next(turns)),
            "outage of all servers": lambda: restart(*servers, after=TURN_SECONDS + 2),
        }

        def do_harm():
            try:
                for name in cycle(harms):
                    if done.wait(BETWEEN_FAULTS) or (faults[name] and sum(games) >= LEAST_MOVES):
                        return
                    with suppress(psutil.NoSuchProcess):
                        harms[name]()
                        faults[name] += 1
            finally:
                done.set()

        async def keep_playing(chance):
            clients = [AsyncQuatro(server.url, retries=math.inf) for server in servers]
            try:
                while not done.is_set():
                    games.append(await play_game(clients, chance))
            finally:
                done.set()
                await asyncio.gather(*(client.close() for client in clients))

        async def main():
            playing = [keep_playing(random.Random(n)) for n in range(AT_ONCE)]
            await asyncio.gather(*playing, asyncio.to_thread(do_harm))

        asyncio.run(main())
    print(f"\n{topology.__name__}: {len(games)} games, {sum(games)} moves, {dict(faults)}")
    assert all(faults.values()) and faults.keys() >= harms.keys()
    assert sum(len(node.client.keys("*:game:*")) for node in redis.masters()) == len(games)
    assert not any('"status":500' in server.log for server in servers)
