"""Play a Swiss of 256 random bots, check its standings, and measure its delays and costs.

BENCH_ENTRANTS sets another number of bots.
"""

import asyncio
import os
import secrets
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from statistics import median
from typing import Any, NamedTuple

import orjson

from benchmarks.entrants import RandomEntrant
from benchmarks.load import (
    HttpConnection,
    build_request,
    cpu_seconds,
    format_percentiles,
    start_embedded_redis,
    to_epoch_seconds,
)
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
ROUNDS, GAMES_PER_PAIRING = 9, 2
LAST_ROUNDS_FIRST_GAME = (ROUNDS - 1) * GAMES_PER_PAIRING + 1
CLOCK_INTERVAL_SECONDS = 0.1
MAX_SECONDS = 600  # This limit only keeps a failure from hanging.
NON_WRITE_COMMANDS = ("HGET", "HMGET", "HGETALL", "PUBLISH")

Snapshot = dict[str, dict[bytes, bytes]]  # This holds a tournament's Redis hashes, by key.
Gates = defaultdict[str, asyncio.Event]  # A held bot waits on the event for its game's id.


class TimeSpan(NamedTuple):
    """A stretch of time, in seconds since 1970."""

    start: float
    end: float


class ProbeClock(NamedTuple):
    """The path of a game in which no one moves, and the time at which its turn clock is due."""

    path: str
    due: float


class TournamentFindings(NamedTuple):
    """A tournament's stored state in its first and last rounds, and what one result writes."""

    first_round: Snapshot
    last_round: Snapshot
    bytes_for_a_result: int


class HeldEntrant(RandomEntrant):
    """A random bot that waits at a gate before its first game and those of the last round.

    The tournament then stands still, so that its stored state can be inspected.
    """

    def __init__(self, port: int, token: str, gates: Gates) -> None:
        super().__init__(port, token)
        self.gates = gates

    async def play(self, game_id: str) -> None:
        """Play the game at random, after waiting for its gate if it is a held game."""
        if len(self.games) in (1, LAST_ROUNDS_FIRST_GAME, LAST_ROUNDS_FIRST_GAME + 1):
            self.hang_up()  # Otherwise the server might close it during a long wait.
            await self.gates[game_id].wait()
        await super().play(game_id)


async def wait_until(check: Callable[[], bool]) -> None:
    """Poll `check` until it returns True."""
    while not check():
        await asyncio.sleep(0.05)


def read_snapshot(redis: Any, cup: Any) -> Snapshot:
    """Return the contents of the tournament's Redis hashes."""
    hashes = (keys.tournament(cup.id, part) for part in HASH_NAMES)
    return {key: redis.client.hgetall(key) for key in hashes}


def snapshot_bytes(stored: Snapshot) -> int:
    """Return the total length of the snapshot's field names and values."""
    return sum(len(name + value) for fields in stored.values() for name, value in fields.items())


async def inspect_held_rounds(
    redis: Any, cup: Any, bots: list[HeldEntrant], gates: Gates
) -> TournamentFindings:
    """Snapshot the first and last rounds, and count the bytes that one late result writes.

    This opens the gates that hold the bots, and leaves all of them open at the end.
    """

    async def snapshot_when_all_reach(count: int, awaited_bots: list[HeldEntrant]) -> Snapshot:
        """Wait until each of the bots has been given `count` games, and return a snapshot."""
        await wait_until(lambda: all(len(bot.games) == count for bot in awaited_bots))
        # The tournament's job commits once more after it has made a round's games.
        pairings = keys.tournament(cup.id, "pairings")
        await wait_until(lambda: b'"is_making":true' not in b"".join(redis.client.hvals(pairings)))
        return read_snapshot(redis, cup)

    def open_current_gates() -> None:
        for bot in bots:
            gates[bot.games[-1]].set()

    first_round = await snapshot_when_all_reach(1, bots)
    open_current_gates()

    last_round = await snapshot_when_all_reach(LAST_ROUNDS_FIRST_GAME, bots)
    game_id, written = bots[0].games[-1], 0
    pair = [bot for bot in bots if bot.games[-1] == game_id]
    with redis.client.monitor() as monitor:
        gates[game_id].set()
        await snapshot_when_all_reach(LAST_ROUNDS_FIRST_GAME + 1, pair)
        redis.client.echo("counted")
        commands = await asyncio.to_thread(commands_before, monitor, "ECHO counted")
    for command in commands:
        verb, _, rest = command.partition(" ")
        key, _, arguments = rest.partition(" ")
        if key in last_round and verb not in NON_WRITE_COMMANDS:
            written += len(arguments)
    if not written:
        raise RuntimeError("MONITOR showed no write for a result")

    gates.default_factory = new_open_gate
    for gate in gates.values():
        gate.set()
    return TournamentFindings(first_round, last_round, written)


def new_open_gate() -> asyncio.Event:
    """Return an Event that is already set."""
    gate = asyncio.Event()
    gate.set()
    return gate


def commands_before(monitor: Any, last: str) -> list[str]:
    """Return the commands that Redis's MONITOR reports, up to but not including `last`."""
    return list(iter(lambda: str(monitor.next_command()["command"]), last))


async def start_probe_clock(port: int) -> ProbeClock:
    """Start a game outside the tournament, with a 1-second clock that will run out."""
    connection = await HttpConnection.open(port)
    host = orjson.loads(await connection.send(build_request("/v1/games", body={"turn_seconds": 1})))
    path = f"/v1/games/{host['game']['id']}"
    guest = orjson.loads(await connection.send(build_request(f"{path}/seats", body={})))
    connection.writer.close()
    return ProbeClock(path, to_epoch_seconds(guest["game"]["deadline"]))


async def play_tournament(
    redis: Any, port: int, cup: Any, players: list[Any]
) -> tuple[TournamentFindings, list[ProbeClock]]:
    """Start the tournament and play it with random bots, starting probe clocks all the while.

    Return what was found in the held rounds, and the probe clocks.
    """
    gates: Gates = defaultdict(asyncio.Event)
    bots = [HeldEntrant(port, player.token, gates) for player in players]
    async with asyncio.timeout(MAX_SECONDS), asyncio.TaskGroup() as group:
        playing = [group.create_task(bot.follow()) for bot in bots]
        findings = group.create_task(inspect_held_rounds(redis, cup, bots, gates))
        clocks = []
        while not all(task.done() for task in playing):
            # Each clock starts in its own task, so that a busy server does not thin them out.
            clocks.append(group.create_task(start_probe_clock(port)))
            # The tournament starts a second late, so that clocks fall due as round 1 is paired.
            if len(clocks) == round(1 / CLOCK_INTERVAL_SECONDS):
                group.create_task(asyncio.to_thread(lambda: cup.start().raise_for_status()))
            await asyncio.sleep(CLOCK_INTERVAL_SECONDS)
    return findings.result(), [clock.result() for clock in clocks]


async def measure_lateness(port: int, clocks: list[ProbeClock]) -> list[float]:
    """Return how many seconds after it was due each clock fired."""
    connection, late = await HttpConnection.open(port), []
    for clock in clocks:
        if orjson.loads(await connection.send(build_request(clock.path)))["status"] == "playing":
            await asyncio.sleep(max(0, clock.due + 5 - time.time()))
        page = orjson.loads(await connection.send(build_request(f"{clock.path}/events")))
        (fired,) = (event["at"] for event in page["events"] if event["type"] == "left")
        late.append(to_epoch_seconds(fired) - clock.due)
    connection.writer.close()
    return late


def find_round_changes(cup: Any, replays: list[Any]) -> list[TimeSpan]:
    """Return the spans from each round's last result until the next round's first games exist."""
    round_of = {each["game"]: each["round"] for each in cup.games(limit=100)}
    made, finished = defaultdict[int, list[float]](list), defaultdict[int, list[float]](list)
    for replay in replays:
        number, events = round_of[replay["id"]], replay["events"]
        made[number].append(to_epoch_seconds(events[0]["at"]))
        finished[number] += [
            to_epoch_seconds(each["at"]) for each in events if each["type"] == "finished"
        ]
    # Replays come in the order made, and a pairing's later games wait for its first.
    return [
        TimeSpan(max(finished[number - 1]), max(made[number][: ENTRANTS // 2]))
        for number in range(2, ROUNDS + 1)
    ]


def time_pairings(redis: Any, cup: Any) -> list[float]:
    """Pair each round again from the same results, and return the seconds that each took.

    The job worker does not time its own pairing.
    """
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


async def measure_get_cpu(
    redis: Any, server: Any, cup: Any, stored: Snapshot
) -> tuple[float, float]:
    """Restore the snapshot, and return the CPU seconds for a GET of the tournament, in two cases.

    The first is a GET just after a change, and the second is one when nothing has changed.
    """
    redis.client.delete(*stored)
    for key, fields in stored.items():
        if fields:
            redis.client.hset(key, mapping=fields)
    processes, connection = (
        [*server.family(), *redis.family()],
        await HttpConnection.open(server.port),
    )
    # This request keeps the cost of accepting the connection out of the measurement.
    await connection.send(build_request("/v1/rules"))
    await asyncio.sleep(0.005)

    async def time_one_get() -> float:
        """Return the CPU seconds that the server and Redis spend on one GET of the tournament."""
        before = cpu_seconds(processes)
        await connection.send(build_request(cup.path))
        await asyncio.sleep(0.005)  # The server still has work to do after it has answered.
        return cpu_seconds(processes) - before

    changed, known = [], []
    for _ in range(20):
        redis.client.hset(keys.tournament(cup.id), "commit", secrets.token_hex(8))
        changed.append(await time_one_get())
        known.append(await time_one_get())
    connection.writer.close()
    return median(changed), median(known)


async def report_gets(redis: Any, server: Any, cup: Any, findings: TournamentFindings) -> None:
    """Print the CPU time for a GET of the tournament in its last round, as a ratio to its first.

    The two states take turns, so that a drift in the machine's speed affects both.
    """
    first, last = [], []
    for _ in range(9):
        first.append(await measure_get_cpu(redis, server, cup, findings.first_round))
        last.append(await measure_get_cpu(redis, server, cup, findings.last_round))
    for column, label in enumerate(("just after a change", "unchanged")):
        ratio = median(
            late[column] / early[column] for early, late in zip(first, last, strict=True)
        )
        cost = f"{1000 * median(each[column] for each in last):.2f} ms of CPU"
        print(f"  a GET, {label}, round {ROUNDS} against round 1: {ratio:.2f}x ({cost})")


def report_clocks(label: str, late: list[float]) -> None:
    """Print the percentiles and the worst of the clocks' lateness, which is given in seconds."""
    figures = (
        f"{format_percentiles(late)}, worst {1000 * max(late):.0f} ms" if late else "not measured"
    )
    print(f"  lateness of {len(late)} {label}: {figures}")


def main() -> None:
    # With too few entrants, a round may be impossible to pair without a repeat. With an odd number
    # there are byes, so a bot's count of games would not tell which round it is in.
    if ENTRANTS % 2 or not 2 * ROUNDS <= ENTRANTS <= 256:
        sys.exit(f"BENCH_ENTRANTS must be an even number from {2 * ROUNDS} to 256")
    with Launcher() as launch:
        redis = start_embedded_redis(launch)
        server, worker = launch(Gunicorn, redis.url), launch(Worker, redis.url, rate_limit="off")
        api = Api(server.url)
        cup = Cup(Player(api), system="swiss", rounds=ROUNDS, turn_seconds=MAX_SECONDS)
        players = [Player(api) for _ in range(ENTRANTS)]
        for player in players:
            api.http.post(
                f"{api.url}{cup.path}/entries", headers={"Authorization": f"Bearer {player.token}"}
            ).raise_for_status()

        start = time.monotonic()
        findings, clocks = asyncio.run(play_tournament(redis, server.port, cup, players))
        took = time.monotonic() - start
        late = asyncio.run(measure_lateness(server.port, clocks))
        worker.kill()  # The worker must not act on the earlier states that are restored below.

        ended, replays = cup.get(), replays_of(cup)
        check_standings(ended, replays)
        print(
            f"  {ENTRANTS} entrants, {ended['rounds']} rounds, {len(replays)} games: {took:.0f} s"
        )
        print("  the standings match a recount from the replays, Buchholz included")
        print(f"  pairing a round, worst: {max(time_pairings(redis, cup)):.2f} s")

        changes = find_round_changes(cup, replays)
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
        written, whole = findings.bytes_for_a_result, snapshot_bytes(findings.last_round)
        share = f"{written:,} bytes of the {whole:,} stored ({written / whole:.1%})"
        print(f"  one result in round {ROUNDS} writes {share}")
