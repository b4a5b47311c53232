"""a Swiss of 256 random bots, or of BENCH_ENTRANTS: its standings, its delays and its costs"""

import asyncio
import os
import secrets
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from datetime import datetime
from statistics import median
from typing import Any, NamedTuple

import orjson

from benchmarks.entrants import RandomEntrant
from benchmarks.load import Connection, cpu_seconds, embedded_redis, percentiles, request
from quatro.service import Service
from quatro.settings import Settings
from quatro.store import keys
from quatro.store.tournaments import HASH_NAMES
from quatro.tournaments.rounds import TournamentRounds
from tests.faults.tournament_recount import check_standings, replays_of
from tests.support.api import Api
from tests.support.ladder import Player
from tests.support.servers import Gunicorn, Launcher, Worker
from tests.support.tournaments import Cup

ENTRANTS = int(os.environ.get("BENCH_ENTRANTS", 256))
ROUNDS, GAMES = 9, 2
LAST_ROUNDS_FIRST_GAME = (ROUNDS - 1) * GAMES + 1
BETWEEN_CLOCKS = 0.1
MOST_SECONDS = 600  # only keeps a failure from hanging
NOT_WRITES = ("HGET", "HMGET", "HGETALL", "PUBLISH")

Snapshot = dict[str, dict[bytes, bytes]]  # a tournament's hashes, by their keys
Gates = defaultdict[str, asyncio.Event]  # by game


class Span(NamedTuple):
    start: float
    end: float


class Clock(NamedTuple):
    path: str
    due: float


class Findings(NamedTuple):
    first_round: Snapshot
    last_round: Snapshot
    bytes_for_a_result: int


class HeldEntrant(RandomEntrant):
    """It waits before the first round and the last, so that they can be looked at."""

    def __init__(self, port: int, token: str, gates: Gates) -> None:
        super().__init__(port, token)
        self.gates = gates

    async def play(self, game_id: str) -> None:
        if len(self.games) in (1, LAST_ROUNDS_FIRST_GAME, LAST_ROUNDS_FIRST_GAME + 1):
            self.hang_up()  # or the server might, if the wait is long
            await self.gates[game_id].wait()
        await super().play(game_id)


def moment(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


async def until(check: Callable[[], bool]) -> None:
    while not check():
        await asyncio.sleep(0.05)


def snapshot(redis: Any, cup: Any) -> Snapshot:
    hashes = (keys.tournament(cup.id, part) for part in HASH_NAMES)
    return {key: redis.client.hgetall(key) for key in hashes}


def size(stored: Snapshot) -> int:
    return sum(len(name + value) for fields in stored.values() for name, value in fields.items())


async def hold_and_look(redis: Any, cup: Any, bots: list[HeldEntrant], gates: Gates) -> Findings:
    async def all_reach(game: int, these: list[HeldEntrant]) -> Snapshot:
        await until(lambda: all(len(bot.games) == game for bot in these))
        # A step commits once more after it has made its games.
        pairings = keys.tournament(cup.id, "pairings")
        await until(lambda: b'"is_making":true' not in b"".join(redis.client.hvals(pairings)))
        return snapshot(redis, cup)

    def release() -> None:
        for bot in bots:
            gates[bot.games[-1]].set()

    first_round = await all_reach(1, bots)
    release()

    last_round = await all_reach(LAST_ROUNDS_FIRST_GAME, bots)
    game_id, written = bots[0].games[-1], 0
    pair = [bot for bot in bots if bot.games[-1] == game_id]
    with redis.client.monitor() as monitor:
        gates[game_id].set()
        await all_reach(LAST_ROUNDS_FIRST_GAME + 1, pair)
        redis.client.echo("counted")
        commands = await asyncio.to_thread(commands_before, monitor, "ECHO counted")
    for command in commands:
        verb, _, rest = command.partition(" ")
        key, _, arguments = rest.partition(" ")
        if key in last_round and verb not in NOT_WRITES:
            written += len(arguments)
    if not written:
        raise RuntimeError("MONITOR showed no write for a result")

    gates.default_factory = open_gate
    for gate in gates.values():
        gate.set()
    return Findings(first_round, last_round, written)


def open_gate() -> asyncio.Event:
    gate = asyncio.Event()
    gate.set()
    return gate


def commands_before(monitor: Any, last: str) -> list[str]:
    return list(iter(lambda: str(monitor.next_command()["command"]), last))


async def start_clock(port: int) -> Clock:
    """A game outside the tournament, in which no one moves."""
    connection = await Connection.open(port)
    host = orjson.loads(await connection.send(request("/v1/games", body={"turn_seconds": 1})))
    path = f"/v1/games/{host['game']['id']}"
    guest = orjson.loads(await connection.send(request(f"{path}/seats", body={})))
    connection.writer.close()
    return Clock(path, moment(guest["game"]["deadline"]))


async def run(redis: Any, port: int, cup: Any, players: list[Any]) -> tuple[Findings, list[Clock]]:
    gates: Gates = defaultdict(asyncio.Event)
    bots = [HeldEntrant(port, player.token, gates) for player in players]
    async with asyncio.timeout(MOST_SECONDS), asyncio.TaskGroup() as group:
        playing = [group.create_task(bot.follow()) for bot in bots]
        findings = group.create_task(hold_and_look(redis, cup, bots, gates))
        clocks = []
        while not all(task.done() for task in playing):
            # Each in a task of its own, so that a busy server does not thin them out.
            clocks.append(group.create_task(start_clock(port)))
            if len(clocks) == round(1 / BETWEEN_CLOCKS):  # so some fall due as round 1 is paired
                group.create_task(asyncio.to_thread(lambda: cup.start().raise_for_status()))
            await asyncio.sleep(BETWEEN_CLOCKS)
    return findings.result(), [clock.result() for clock in clocks]


async def lateness(port: int, clocks: list[Clock]) -> list[float]:
    connection, late = await Connection.open(port), []
    for clock in clocks:
        if orjson.loads(await connection.send(request(clock.path)))["status"] == "playing":
            await asyncio.sleep(max(0, clock.due + 5 - time.time()))
        events = orjson.loads(await connection.send(request(f"{clock.path}/events")))["events"]
        (fired,) = (event["at"] for event in events if event["type"] == "left")
        late.append(moment(fired) - clock.due)
    connection.writer.close()
    return late


def round_changes(cup: Any, replays: list[Any]) -> list[Span]:
    """From a round's last `finished` event to the last of the next round's opening games."""
    round_of = {each["game"]: each["round"] for each in cup.games(limit=100)}
    made, finished = defaultdict[int, list[float]](list), defaultdict[int, list[float]](list)
    for replay in replays:
        number, events = round_of[replay["id"]], replay["events"]
        made[number].append(moment(events[0]["at"]))
        finished[number] += [moment(each["at"]) for each in events if each["type"] == "finished"]
    # Replays come in the order made, and a pairing's later games wait for its first.
    return [
        Span(max(finished[number - 1]), max(made[number][: ENTRANTS // 2]))
        for number in range(2, ROUNDS + 1)
    ]


def pairing_seconds(redis: Any, cup: Any) -> list[float]:
    """The worker does not time itself, so each round is paired again here from the same results."""
    tournaments = Service(Settings(redis_url=redis.url)).tournaments
    ended, pairings, seconds = tournaments.get(cup.id), tournaments.read_pairings(cup.id), []
    for number in range(1, ROUNDS + 1):
        before = replace(deepcopy(ended), status="playing", paired=number - 1, rests_until=None)
        rounds = TournamentRounds(before, [each for each in pairings if each.round < number])
        start = time.perf_counter()
        rounds.advance(now=0)
        seconds.append(time.perf_counter() - start)
        played = [each.names for each in pairings if each.round <= number]
        if [each.names for each in rounds.pairings] != played:
            raise RuntimeError(f"Round {number} was paired differently the second time")
    return seconds


async def get_costs(redis: Any, server: Any, cup: Any, stored: Snapshot) -> tuple[float, float]:
    """Seconds of CPU for a GET of that state: just after a change, and then once it is known."""
    redis.client.delete(*stored)
    for key, fields in stored.items():
        if fields:
            redis.client.hset(key, mapping=fields)
    processes, connection = [*server.family(), *redis.family()], await Connection.open(server.port)
    await connection.send(request("/v1/rules"))  # so that accepting it is not counted
    await asyncio.sleep(0.005)

    async def cost() -> float:
        before = cpu_seconds(processes)
        await connection.send(request(cup.path))
        await asyncio.sleep(0.005)  # the server is not done with a request when it has answered
        return cpu_seconds(processes) - before

    changed, known = [], []
    for _ in range(20):
        redis.client.hset(keys.tournament(cup.id), "commit", secrets.token_hex(8))
        changed.append(await cost())
        known.append(await cost())
    connection.writer.close()
    return median(changed), median(known)


async def report_gets(redis: Any, server: Any, cup: Any, findings: Findings) -> None:
    """The two states take turns, so that a drift in the machine's speed falls on both."""
    first, last = [], []
    for _ in range(9):
        first.append(await get_costs(redis, server, cup, findings.first_round))
        last.append(await get_costs(redis, server, cup, findings.last_round))
    for column, label in enumerate(("just after a change", "unchanged")):
        ratio = median(
            late[column] / early[column] for early, late in zip(first, last, strict=True)
        )
        cost = f"{1000 * median(each[column] for each in last):.2f} ms of CPU"
        print(f"  a GET, {label}, round {ROUNDS} against round 1: {ratio:.2f}x ({cost})")


def report_clocks(label: str, late: list[float]) -> None:
    figures = f"{percentiles(late)}, worst {1000 * max(late):.0f} ms" if late else "not measured"
    print(f"  lateness of {len(late)} {label}: {figures}")


def main() -> None:
    # With fewer, a round may have no pairing without a repeat. With byes, games miscount rounds.
    if ENTRANTS % 2 or not 2 * ROUNDS <= ENTRANTS <= 256:
        sys.exit(f"BENCH_ENTRANTS must be an even number from {2 * ROUNDS} to 256")
    with Launcher() as launch:
        redis = embedded_redis(launch)
        server, worker = launch(Gunicorn, redis.url), launch(Worker, redis.url, rate_limit="off")
        api = Api(server.url)
        cup = Cup(Player(api), system="swiss", rounds=ROUNDS, turn_seconds=MOST_SECONDS)
        players = [Player(api) for _ in range(ENTRANTS)]
        for player in players:
            api.http.post(
                f"{api.url}{cup.path}/entries", headers={"Authorization": f"Bearer {player.token}"}
            ).raise_for_status()

        start = time.monotonic()
        findings, clocks = asyncio.run(run(redis, server.port, cup, players))
        took = time.monotonic() - start
        late = asyncio.run(lateness(server.port, clocks))
        worker.kill()  # it must not act on the earlier states that are put back below

        ended, replays = cup.get(), replays_of(cup)
        check_standings(ended, replays)
        print(
            f"  {ENTRANTS} entrants, {ended['rounds']} rounds, {len(replays)} games: {took:.0f} s"
        )
        print("  the standings match a recount from the replays, Buchholz included")
        print(f"  pairing a round, worst: {max(pairing_seconds(redis, cup)):.2f} s")

        changes = round_changes(cup, replays)
        report_clocks("clocks elsewhere", late)
        report_clocks(
            "due within 0.5 s of a round change",
            [
                seconds
                for clock, seconds in zip(clocks, late, strict=True)
                if any(start - 0.5 <= clock.due <= end + 0.5 for start, end in changes)
            ],
        )
        gap = max(end - start for start, end in changes)
        print(f"  from a round's last result to the next round's last game, worst: {gap:.2f} s")

        asyncio.run(report_gets(redis, server, cup, findings))
        written, whole = findings.bytes_for_a_result, size(findings.last_round)
        share = f"{written:,} bytes of the {whole:,} stored ({written / whole:.1%})"
        print(f"  one result in round {ROUNDS} writes {share}")
