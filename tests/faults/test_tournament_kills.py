"""Kill any process at any step: no game is made twice or missed, and none is counted twice."""

import asyncio
import json
import random
import signal
import threading
import time
from collections import Counter
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

from benchmarks.entrants import RandomEntrant
from quatro.store import keys
from quatro.store.queues import GENERAL
from tests.faults.tournament_recount import check_standings, names_in, replays_of
from tests.support.api import Api, ok
from tests.support.ladder import Player
from tests.support.servers import DURABLE, Gunicorn, RedisServer, Worker, eventually, is_running
from tests.support.topologies import Cluster
from tests.support.tournaments import Cup

ROUNDS = 3
WAVES = 2  # a kill can cost a lease of 5 s, so their number bounds the test's length
MOST_SECONDS = 150  # only keeps a failure from hanging


def one_redis(launch):
    node = launch(RedisServer, *DURABLE)
    return SimpleNamespace(url=node.url, settings={}, nodes=[node], node_of=lambda key: node)


def cluster(launch):
    return Cluster(launch)


class StubbornEntrant(RandomEntrant):
    def __init__(self, port, token, may_play):
        super().__init__(port, token)
        self.may_play = may_play

    async def send(self, message):
        await asyncio.sleep(random.uniform(0, 0.02))  # so that a kill can come between two moves
        while not self.may_play.is_set():
            await asyncio.sleep(0.01)
        while True:
            try:
                return await super().send(message)
            except (ConnectionError, asyncio.IncompleteReadError):
                self.hang_up()  # and again, with the same idempotency key
                await asyncio.sleep(0.05)


class Killer:
    """A worker is nearly always idle, so some kills are aimed at the moments between two writes.

    Until the last kill, the entrants play only while it waits for its moment. So however slowly the
    processes start again, the games outlast the kills.
    """

    def __init__(self, redis, cups, server, workers):
        self.redis, self.cups, self.server, self.workers = redis, cups, server, workers
        self.bots, self.may_play = [], threading.Event()
        self.done, self.kills = threading.Event(), Counter()
        self.harms = [
            self.workers_making_a_game,
            self.any_web_worker,
            self.workers_reporting_a_game,
            self.any_worker,
            self.any_web_worker,
        ]

    def run(self):
        for harm in self.harms * WAVES:
            harm()
            if self.done.is_set():
                return
            self.kills[harm.__name__] += 1
        self.may_play.set()

    def any_web_worker(self):
        web_workers = eventually(lambda: [*filter(is_running, self.server.family()[1:])])
        self._play_until(self._moves, more=5)
        with suppress(psutil.NoSuchProcess):  # the last one that was killed may just have gone
            random.choice(web_workers).kill()

    def any_worker(self):
        self._play_until(self._moves, more=5)
        worker = random.choice(self.workers)
        worker.kill()
        worker.start()

    def workers_making_a_game(self):
        self._kill_workers_at(lambda: self._in_pairings("serials"))

    def workers_reporting_a_game(self):
        self._kill_workers_at(lambda: self._in_pairings("scores") + len(self._stored("reports")))

    def _moves(self):
        return sum(sum(bot.moves.copy().values()) for bot in self.bots)

    def _in_pairings(self, field):
        return sum(len(json.loads(pairing)[field]) for pairing in self._stored("pairings"))

    def _stored(self, part):
        hashes = [keys.tournament(cup.id, part) for cup in self.cups]
        return [value for key in hashes for value in self.redis.node_of(key).client.hvals(key)]

    def _play_until(self, counted, more):
        """A count, unlike a passing state, cannot be overlooked."""
        wanted = counted() + more
        self.may_play.set()
        while counted() < wanted and not self.done.wait(0.001):
            continue
        self.may_play.clear()

    def _kill_workers_at(self, counted):
        """Both, since either may have made that count rise."""
        self._play_until(counted, more=1)
        time.sleep(random.uniform(0, 0.002))
        for worker in self.workers:
            worker.popen.send_signal(signal.SIGSTOP)  # to find its children takes too long
        for worker in self.workers:
            worker.kill()
        for worker in self.workers:
            worker.start()


def has_leases_left(redis):
    """A dead worker's job could still double something when it comes round again."""
    soon = 1000 * time.time() + GENERAL.lease_ms
    return any(
        node.client.zcount(key, 0, soon)
        for node in redis.nodes
        for key in node.client.keys(GENERAL.key("*"))
    )


def check_notices(player, cup, replays):
    own = [replay["id"] for replay in replays if player.name in names_in(replay)]
    expected = [(kind, game) for game in own for kind in ("game_started", "game_finished")]
    notices = player.notices()
    assert Counter((each["type"], each["game"]) for each in notices) == Counter(
        [*expected, ("tournament_finished", None)]
    )
    assert [each["id"] for each in notices] == list(range(1, len(notices) + 1))
    assert {each["tournament"] for each in notices} == {cup.id}


@pytest.mark.slow
@pytest.mark.parametrize("topology", [one_redis, cluster])
def test_no_game_is_made_twice_or_missed_or_counted_twice(launch, topology):
    redis = topology(launch)
    server = launch(Gunicorn, redis.url, workers=2, **redis.settings)
    workers = [launch(Worker, redis.url, thinkers=0, **redis.settings) for _ in range(2)]
    api = Api(server.url)
    swiss = Cup(Player(api), system="swiss", rounds=ROUNDS, turn_seconds=MOST_SECONDS)
    round_robin = Cup(Player(api), turn_seconds=MOST_SECONDS)
    # Seven make for byes, and can always be paired for three rounds.
    fields = {swiss: [Player(api) for _ in range(7)], round_robin: [Player(api) for _ in range(4)]}
    killer = Killer(redis, list(fields), server, workers)
    bots = killer.bots
    for cup, players in fields.items():
        for player in players:
            ok(cup.enter(player))
            bots.append(StubbornEntrant(server.port, player.token, killer.may_play))

    for cup in fields:
        ok(cup.start())

    async def play():
        try:
            async with asyncio.timeout(MOST_SECONDS):
                await asyncio.gather(*(bot.follow() for bot in bots))
        finally:
            killer.done.set()

    async def main():
        await asyncio.gather(asyncio.to_thread(killer.run), play())

    asyncio.run(main())
    eventually(lambda: not has_leases_left(redis))
    print(f"\n{topology.__name__}: {dict(killer.kills)}")
    assert killer.kills.total() == WAVES * len(killer.harms)

    api.http.close()  # its connection may have been to a web worker that was killed
    api.http = Api(server.url).http
    moves = Counter()
    for cup, players in fields.items():
        ended, replays = cup.get(), replays_of(cup)
        assert (ended["status"], ended["rounds"]) == ("finished", ROUNDS)
        check_standings(ended, replays)
        for player in [cup.organiser, *players]:
            check_notices(player, cup, replays)
        moves.update({replay["id"]: len(replay["moves"]) for replay in replays})
    stored = [key.decode() for node in redis.nodes for key in node.client.keys("*:game:*")]
    assert sorted(stored) == sorted(map(keys.game, moves))
    # A game that was made again under its own id would have lost moves.
    assert moves == sum((bot.moves for bot in bots), Counter())
    assert '"status":500' not in server.log
    assert not any('"level":"error"' in worker.log for worker in workers)
