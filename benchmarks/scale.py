"""Measure what a move, a game and a wake-up cost each part of a large service."""

import asyncio
import random
import time
from collections.abc import Sequence
from typing import Any

import orjson

from benchmarks.load import (
    HttpConnection,
    build_request,
    cpu_per_request,
    cpu_seconds,
    script_games,
    start_embedded_redis,
)
from benchmarks.relay import TimedGame, play_timed_game
from quatro.store import keys
from tests.support.servers import Gunicorn, Launcher, Worker, eventually
from tests.support.topologies import Cluster

PUBLISHED_MESSAGES = 20_000


def read_counters(redis: Any) -> dict[str, float]:
    """Return Redis's running totals of CPU time and bytes, keyed by the unit to print."""
    info = redis.client.info()
    return {
        "µs of CPU": 1e6 * cpu_seconds(redis.family()),
        "bytes in": info["total_net_input_bytes"],
        "bytes out": info["total_net_output_bytes"],
        "bytes to disk": info.get("aof_current_size", 0),
    }


def format_rise_per_item(before: dict[str, float], after: dict[str, float], count: int) -> str:
    """Return as text how much each counter rose, divided by `count`."""
    return ", ".join(f"{(after[name] - before[name]) / count:,.0f} {name}" for name in before)


async def measure_move_and_packing(launch: Any) -> None:
    """Print what a move costs Redis, and what packing a game costs Redis and a job worker."""
    redis = start_embedded_redis(launch)
    redis.client.config_set("auto-aof-rewrite-percentage", 0)
    server = launch(Gunicorn, redis.url, workers=2)
    before = read_counters(redis)
    timed_games = await asyncio.gather(
        *(play_timed_game(server.port, TimedGame.play_by_waiting, 20) for _ in range(16))
    )
    moves = sum(len(played.sent) for played in timed_games)
    costs = format_rise_per_item(before, read_counters(redis), moves)
    print(f"  Redis, for a move with wait=turn: {costs}")

    await cpu_per_request([server.port], [], games := await script_games(server.port, 500))
    worker = launch(Worker, redis.url, thinkers=0)
    before, worker_cpu = read_counters(redis), cpu_seconds(worker.family())
    eventually(lambda: not redis.client.keys("*:log:*"), 120, every=0.5)
    worker_cpu = 1e6 * (cpu_seconds(worker.family()) - worker_cpu) / len(games)
    costs = format_rise_per_item(before, read_counters(redis), len(games))
    print(f"  Redis, for packing a game: {costs}")
    print(f"    and the worker: {worker_cpu:,.0f} µs")
    worker.kill()


async def measure_rated_game(launch: Any) -> None:
    """Print what a rated game costs the ladder's cluster node, and then what a wake-up costs.

    The cluster's third node is given nothing but the ladder's slot.
    """
    cluster = Cluster(launch, alone=keys.ladder("board"))
    ladder = cluster.nodes[2]
    server = launch(Gunicorn, cluster.url, **cluster.settings)
    worker = launch(Worker, cluster.url, **cluster.settings)

    async def play_rated_games(name: str) -> int:
        """Register a player, play 40 games from matchmaking, and return their count of moves."""
        connection, moves = await HttpConnection.open(server.port), 0

        async def send(path: str, token: str | None, body: object = None) -> Any:
            return orjson.loads(await connection.send(build_request(path, token, body)))

        token = (await send("/v1/players", None, {"name": name}))["token"]
        for _ in range(40):
            path = f"/v1/games/{(await send('/v1/matchmaking', token, {}))['game']['id']}"
            game = await send(f"{path}?wait=turn", token)
            while not game["result"]:
                move, moves = random.choice(game["legal_moves"]), moves + 1
                game = await send(f"{path}/moves/{move['type']}?wait=turn", token, move)
        return moves

    ladder.client.config_resetstat()
    before = read_counters(ladder)
    moves = sum(await asyncio.gather(play_rated_games("ada"), play_rated_games("bob")))
    stats = ladder.client.info("commandstats")
    reads, scripts = (stats[f"cmdstat_{name}"]["calls"] / 40 for name in ("hmget", "evalsha"))
    print(f"  the ladder's node, for a rated game of {moves / 40:.0f} moves, with idle work:")
    costs = format_rise_per_item(before, read_counters(ladder), 40)
    print(f"    {costs}, {reads:.0f} reads, {scripts:.0f} scripts")
    worker.kill()
    server.kill()
    measure_broadcast(cluster.nodes)


def publish_many(redis: Any, channel: str, message: bytes) -> None:
    """Publish the message PUBLISHED_MESSAGES times, in pipelines of ten."""
    for _ in range(PUBLISHED_MESSAGES // 10):
        with redis.client.pipeline(transaction=False) as pipeline:
            for _ in range(10):
                pipeline.publish(channel, message)
            pipeline.execute()


def measure_broadcast(nodes: Sequence[Any]) -> None:
    """Print what a wake-up costs the cluster node that publishes it, and one with no listener."""

    def count_received() -> int:
        """Return how many published messages the second node has had from the other nodes."""
        info = nodes[1].client.execute_command("CLUSTER", "INFO")
        return int(info.partition(b"messages_publish_received:")[2].split(b"\r")[0] or 0)

    received_before, before = count_received(), [cpu_seconds(node.family()) for node in nodes]
    publish_many(nodes[0], keys.game_channel("0" * 26), bytes(230))
    time.sleep(0.5)
    sender, other, _ = (
        1e6 * (cpu_seconds(node.family()) - earlier) / PUBLISHED_MESSAGES
        for node, earlier in zip(nodes, before, strict=True)
    )
    share = (count_received() - received_before) / PUBLISHED_MESSAGES
    print(
        f"  a wake-up in a cluster of 3: {share:.0%} reach a node with "
        f"no listener, at {other:.1f} µs there and {sender:.1f} µs on the sender"
    )


async def measure_listener(launch: Any) -> None:
    """Print what a wake-up costs a web worker, for a game that it waits on and for any other."""
    redis = start_embedded_redis(launch)
    server = launch(Gunicorn, redis.url)
    connection = await HttpConnection.open(server.port)
    game = orjson.loads(await connection.send(build_request("/v1/games", body={})))["game"]
    connection.writer.write(build_request(game["stream_url"]))
    await connection.reader.readuntil(b"data: ")
    costs = []
    for game_id in (game["id"], "0" * 26):
        before = cpu_seconds(server.family())
        # The stream has already seen version 1, so this message wakes no one.
        publish_many(redis, keys.game_channel(game_id), b"1 " + bytes(230))
        time.sleep(0.5)
        costs.append(1e6 * (cpu_seconds(server.family()) - before) / PUBLISHED_MESSAGES)
    own, other = costs
    print(f"  a web worker, for a wake-up: {own:.1f} µs if it waits on that game, else {other:.1f}")
    connection.writer.close()


def main() -> None:
    for part in (measure_move_and_packing, measure_listener, measure_rated_game):
        with Launcher() as launch:
            asyncio.run(part(launch))
