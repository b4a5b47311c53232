"""what a move and a game cost Redis, the ladder's slot, a listener and a cluster's other nodes"""

import asyncio
import random
import time
from collections.abc import Sequence
from typing import Any

import orjson

from benchmarks.load import Connection, cost, cpu_seconds, embedded_redis, request, script_games
from benchmarks.relay import Duel, duel
from quatro.store import keys
from tests.support.servers import Gunicorn, Launcher, Worker, eventually
from tests.support.topologies import Cluster

PUBLISHED = 20_000


def counters(redis: Any) -> dict[str, float]:
    info = redis.client.info()
    return {
        "µs of CPU": 1e6 * cpu_seconds(redis.family()),
        "bytes in": info["total_net_input_bytes"],
        "bytes out": info["total_net_output_bytes"],
        "bytes to disk": info.get("aof_current_size", 0),
    }


def each(before: dict[str, float], after: dict[str, float], count: int) -> str:
    return ", ".join(f"{(after[name] - before[name]) / count:,.0f} {name}" for name in before)


async def a_move(launch: Any) -> None:
    redis = embedded_redis(launch)
    redis.client.config_set("auto-aof-rewrite-percentage", 0)
    server = launch(Gunicorn, redis.url, workers=2)
    before = counters(redis)
    duels = await asyncio.gather(*(duel(server.port, Duel.by_waiting, 20) for _ in range(16)))
    moves = sum(len(played.sent) for played in duels)
    print(f"  Redis, for a move with wait=turn: {each(before, counters(redis), moves)}")

    await cost([server.port], [], games := await script_games(server.port, 500))
    worker = launch(Worker, redis.url, thinkers=0)
    before, in_worker = counters(redis), cpu_seconds(worker.family())
    eventually(lambda: not redis.client.keys("*:log:*"), 120, every=0.5)
    in_worker = 1e6 * (cpu_seconds(worker.family()) - in_worker) / len(games)
    print(f"  Redis, for packing a game: {each(before, counters(redis), len(games))}")
    print(f"    and the worker: {in_worker:,.0f} µs")
    worker.kill()


async def a_rated_game(launch: Any) -> None:
    """On a cluster whose third node is given nothing but the ladder's slot."""
    cluster = Cluster(launch, alone=keys.ladder("board"))
    ladder = cluster.nodes[2]
    server = launch(Gunicorn, cluster.url, **cluster.settings)
    worker = launch(Worker, cluster.url, **cluster.settings)

    async def play(name: str) -> int:
        connection, moves = await Connection.open(server.port), 0

        async def send(path: str, token: str | None, body: object = None) -> Any:
            return orjson.loads(await connection.send(request(path, token, body)))

        token = (await send("/v1/players", None, {"name": name}))["token"]
        for _ in range(40):
            path = f"/v1/games/{(await send('/v1/matchmaking', token, {}))['game']['id']}"
            game = await send(f"{path}?wait=turn", token)
            while not game["result"]:
                move, moves = random.choice(game["legal_moves"]), moves + 1
                game = await send(f"{path}/moves/{move['type']}?wait=turn", token, move)
        return moves

    ladder.client.config_resetstat()
    before = counters(ladder)
    moves = sum(await asyncio.gather(play("ada"), play("bob")))
    stats = ladder.client.info("commandstats")
    reads, scripts = (stats[f"cmdstat_{name}"]["calls"] / 40 for name in ("hmget", "evalsha"))
    print(f"  the ladder's node, for a rated game of {moves / 40:.0f} moves, with idle work:")
    print(f"    {each(before, counters(ladder), 40)}, {reads:.0f} reads, {scripts:.0f} scripts")
    worker.kill()
    server.kill()
    broadcast(cluster.nodes)


def publish(redis: Any, channel: str, message: bytes) -> None:
    for _ in range(PUBLISHED // 10):
        with redis.client.pipeline(transaction=False) as pipeline:
            for _ in range(10):
                pipeline.publish(channel, message)
            pipeline.execute()


def broadcast(nodes: Sequence[Any]) -> None:
    def received() -> int:
        info = nodes[1].client.execute_command("CLUSTER", "INFO")
        return int(info.partition(b"messages_publish_received:")[2].split(b"\r")[0] or 0)

    heard, before = received(), [cpu_seconds(node.family()) for node in nodes]
    publish(nodes[0], keys.game_channel("0" * 26), bytes(230))
    time.sleep(0.5)
    sender, other, _ = (
        1e6 * (cpu_seconds(node.family()) - then) / PUBLISHED
        for node, then in zip(nodes, before, strict=True)
    )
    print(
        f"  a wake-up in a cluster of 3: {(received() - heard) / PUBLISHED:.0%} reach a node with "
        f"no listener, at {other:.1f} µs there and {sender:.1f} µs on the sender"
    )


async def a_listener(launch: Any) -> None:
    redis = embedded_redis(launch)
    server = launch(Gunicorn, redis.url)
    connection = await Connection.open(server.port)
    game = orjson.loads(await connection.send(request("/v1/games", body={})))["game"]
    connection.writer.write(request(game["stream_url"]))
    await connection.reader.readuntil(b"data: ")
    costs = []
    for game_id in (game["id"], "0" * 26):
        before = cpu_seconds(server.family())
        publish(redis, keys.game_channel(game_id), b"1 " + bytes(230))  # no news: it wakes no one
        time.sleep(0.5)
        costs.append(1e6 * (cpu_seconds(server.family()) - before) / PUBLISHED)
    own, other = costs
    print(f"  a web worker, for a wake-up: {own:.1f} µs if it waits on that game, else {other:.1f}")
    connection.writer.close()


def main() -> None:
    for part in (a_move, a_listener, a_rated_game):
        with Launcher() as launch:
            asyncio.run(part(launch))
