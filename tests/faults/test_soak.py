"""Many games through the SDK while everything under them is killed. `make soak` is longer."""

import asyncio
import math
import os
import random
import threading
from collections import Counter
from contextlib import suppress
from itertools import cycle

import psutil

from quatro.table.verification import verify
from quatro_sdk import AsyncQuatro
from tests.support.proxy import Relay
from tests.support.servers import DURABLE, Gunicorn, RedisServer, Worker

AT_ONCE = int(os.environ.get("SOAK_GAMES", 20))
CYCLES = int(os.environ.get("SOAK_CYCLES", 1))


async def play_seat(me, game, chance):
    """Returns every move that the service acknowledged, with the version that it made."""
    acknowledged = []
    while not game.result:
        if game.legal_moves:
            move = chance.choice(game.legal_moves)
            acknowledged.append((game.version + 1, game.you, move.model_dump()))
            game = await me.moves.play(game.id, move, wait="turn")
        else:
            game = await me.games.get(game.id, wait="turn")
    return acknowledged


async def play_game(clients, chance):
    bots = chance.choice([[], ["random"]])
    host = await clients[0].games.create(players=2 + len(bots), bots=bots, public=True)
    guest = await clients[1].games.join(host.game.id)
    seats = [
        play_seat(c.with_token(s.token), s.game, chance)
        for c, s in zip(clients, (host, guest), strict=True)
    ]
    acknowledged = sorted(move for moves in await asyncio.gather(*seats) for move in moves)
    replay = (await clients[0].games.replay(host.game.id)).model_dump(mode="json")
    verify(replay)
    assert [
        (m["version"], m["seat"], m["move"]) for m in replay["moves"] if m["seat"] < 2
    ] == acknowledged
    return len(acknowledged)


def test_no_acknowledged_move_is_lost_or_doubled(launch):
    redis, done, faults = launch(RedisServer, *DURABLE), threading.Event(), Counter()
    with Relay(redis.port) as relay:
        url = f"redis://127.0.0.1:{relay.port}"
        servers, worker = [launch(Gunicorn, url, workers=2) for _ in range(2)], launch(Worker, url)
        relay.drops_reply_to = lambda request: b'"placed"' in request and random.random() < 0.03
        turns = cycle(servers)

        def restart(process):
            process.kill()
            process.start()

        harms = {
            "web worker": lambda: next(turns).family()[1].kill(),
            "job worker": lambda: restart(worker),
            "server": lambda: restart(next(turns)),
            "Redis": lambda: restart(redis),
        }

        def do_harm():
            try:
                for name in list(harms) * CYCLES:
                    done.wait(2)
                    with suppress(psutil.NoSuchProcess):
                        harms[name]()
                        faults[name] += 1
            finally:
                done.set()

        async def keep_playing(clients, chance):
            moves = [await play_game(clients, chance)]
            while not done.is_set():
                moves.append(await play_game(clients, chance))
            return moves

        async def main():
            tables = [
                [AsyncQuatro(server.url, retries=math.inf) for server in servers]
                for _ in range(AT_ONCE)
            ]
            playing = [keep_playing(clients, random.Random(n)) for n, clients in enumerate(tables)]
            *played, _ = await asyncio.gather(*playing, asyncio.to_thread(do_harm))
            for clients in tables:
                await asyncio.gather(*(client.close() for client in clients))
            return [moves for games in played for moves in games]

        games = asyncio.run(main())
    print(f"\n{len(games)} games, {sum(games)} moves, {relay.dropped} lost replies, {faults}")
    assert relay.dropped
    assert faults == dict.fromkeys(harms, CYCLES)
    assert len(redis.client.keys("*:game:*")) == len(games)
    assert not any('"status":500' in server.log for server in servers)
