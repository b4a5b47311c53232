"""The floods of requests that the fairness benchmark sends from one address.

A test checks that every route is in one of them.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import orjson

from benchmarks.load import HttpConnection, build_request, script_games, start_game
from quatro.service import Service
from quatro.store import keys
from quatro.store.tournaments import StoredTournament
from quatro.tournaments.repository import TournamentDraft
from quatro.tournaments.rounds import GameReport, TournamentRounds
from quatro.tournaments.tournament import Tournament, TournamentEntrant, TournamentOptions
from tests.support.positions import columns

FLOOD_ADDRESS = "127.0.0.2"
CROWDED_BOARD = "R0 G1 B3|Y2 B0 G4|G3 R5 Y1|B1 Y3 R4|R2 G2 B5|Y5 B1M G0M|G4M R3P Y2P"
# The flooding player has this many games. Together they are within the limit on new games.
OPEN_GAMES, FINISHED_GAMES = 400, 700


class Flood(NamedTuple):
    """Requests that many connections from one address send as fast as they can."""

    operations: tuple[str, ...]  # These are the ids of the API's operations that it covers.
    requests: list[bytes]  # Each connection sends these in turn, over and over.
    connections: int = 100
    reads_responses: bool = True


@dataclass
class Targets:
    """The paths and the tokens that the floods' requests use."""

    long_game: str = "/v1/games/0"
    idle_game: str = "/v1/games/0"
    seat_token: str = ""
    player_token: str = ""
    tournament: str = "/v1/tournaments/0"
    entries: Sequence[dict[str, str]] = ()  # These list 200 of the player's games, for a batch.


async def create_targets(port: int) -> Targets:
    """Create the games and the players that the floods need, and return their paths and tokens.

    The tournament is left to `store_large_tournament`.
    """
    connection = await HttpConnection.open(port)
    (script,) = await script_games(port, 1, rounds=50)
    for scripted in script:
        answer = await connection.send(scripted.request)
    idle_game, tokens = await start_game(connection)
    registered = await connection.send(build_request("/v1/players", body={"name": "flood"}))
    token = orjson.loads(registered)["token"]
    entries = []
    for _ in range(OPEN_GAMES):
        seating = await connection.send(build_request("/v1/games", token, {"public": True}))
        entries.append({"id": orjson.loads(seating)["game"]["id"]})
    for _ in range(FINISHED_GAMES):
        seating = await connection.send(build_request("/v1/games", token, {"bots": ["random"]}))
        path = f"/v1/games/{orjson.loads(seating)['game']['id']}/leave"
        await connection.send(build_request(path, token, {}))
    await connection.send(build_request("/v1/players", body={"name": "rival"}))
    connection.writer.close()
    return Targets(
        long_game=f"/v1/games/{orjson.loads(answer)['id']}",
        idle_game=idle_game,
        seat_token=tokens[0],
        player_token=token,
        entries=entries[:200],
    )


def store_large_tournament(service: Service, size: int = 256) -> str:
    """Store a Swiss of so many entrants that has played all its rounds, and return its path.

    The results are made up, so this needs no server and stores no games.
    """
    entrants = {f"entrant{n}": TournamentEntrant(name=f"entrant{n}") for n in range(size)}
    tournament = Tournament(
        id=keys.make_game_id(),
        name="Large",
        organiser="entrant0",
        terms=TournamentOptions(system="swiss", public=True),
        secret="secret",
        client="",
        created_at=service.clock.now(),
        entrants=entrants,
    )
    tournament.start("entrant0")
    rounds, random = TournamentRounds(tournament, []), Random(0)
    while not tournament.is_over:
        for pairing in rounds.ready_pairings():
            rounds.begin_game(pairing)
            rounds.record_result(pairing, GameReport(winner=random.randrange(2)))
        rounds.advance(tournament.created_at)
    draft = TournamentDraft(
        tournament=tournament, stored=StoredTournament({}, {}), pairings=rounds.pairings
    )
    service.tournaments.commit(draft)
    return f"/v1/tournaments/{tournament.id}"


def floods(targets: Targets) -> dict[str, Flood]:
    """Return every flood, keyed by its name. Nothing is sent yet."""
    long, idle, tournament = targets.long_game, targets.idle_game, targets.tournament
    seat, player = targets.seat_token, targets.player_token
    analysis = {"board": columns(CROWDED_BOARD), "hand": ["R1S", "G5S", "B2S"]}
    gzipped = build_request(f"{long}/replay").replace(
        b"Accept:", b"Accept-Encoding: gzip\r\nAccept:"
    )
    chunked = b"POST /v1/games HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
    head = (
        b"POST /v1/games HTTP/1.1\r\nHost: x\r\nContent-Type: multipart/form-data; boundary=x\r\n"
    )
    part = b"--x\r\nContent-Disposition: form-data; name=a%s\r\n\r\n\r\n--x--" % (b";a=b" * 15_000)
    slow_forms = [
        b"%sContent-Length: %d\r\n\r\n%s" % (head, len(body), body)
        for body in (part, b"seed=" + "%é".encode() * 20_000)
    ]
    moves = [
        build_request(f"{idle}/moves/{kind}", seat, {"tile": "R2"})
        for kind in ("place", "exchange")
    ]
    long_entry = {"id": long.rpartition("/")[2]}
    stale_move = {
        "id": idle.rpartition("/")[2],
        "token": seat,
        "move": {"type": "exchange", "tile": "R2"},
    }
    return {
        "a 50-round replay": Flood(("games.replay",), [build_request(f"{long}/replay"), gzipped]),
        "that replay, never read": Flood(
            (), [build_request(f"{long}/replay") * 9], reads_responses=False
        ),
        "its events": Flood(("games.events",), [build_request(f"{long}/events?after=0")]),
        "its stream": Flood(("games.stream",), [build_request(f"{long}/stream")]),
        "analysis": Flood(("analysis.run",), [build_request("/v1/analysis", body=analysis)]),
        "its review": Flood(("games.review",), [build_request(f"{long}/review")]),
        "its earlier versions and pictures": Flood(
            ("games.picture",),
            [build_request(f"{long}?version=1000"), build_request(f"{long}/board.svg")],
        ),
        "its PNG": Flood(("games.png",), [build_request(f"{long}/board.png")]),
        "it as text": Flood(
            (),
            [build_request(f"{long}{route}?format=text") for route in ("", "/events", "/replay")],
        ),
        "batches that follow 200 games": Flood(
            ("games.batch",), [build_request("/v1/batch", player, {"games": targets.entries})]
        ),
        "batches of that game's events": Flood(
            (), [build_request("/v1/batch?events=true", body={"games": [long_entry] * 200})]
        ),
        "batches of refused moves and wrong tokens": Flood(
            (),
            [
                build_request("/v1/batch", body={"games": [stale_move] * 200}),
                build_request("/v1/batch", body={"games": [{**long_entry, "token": seat}] * 200}),
            ],
        ),
        "lists of 100": Flood(
            ("games.list", "me.games", "players.leaderboard"),
            [
                build_request(f"/v1/{path}?limit=100", player)
                for path in ("games", "me/games", "leaderboard")
            ],
        ),
        "a player's history": Flood(
            ("players.games", "players.list", "players.versus", "me.invitations", "me.notices"),
            [
                build_request(f"/v1/{path}", player)
                for path in (
                    "players/flood/games?limit=100&opponent=no-one",
                    "players?limit=100",
                    "players/flood/versus/careful",
                    "me/invitations",
                    "me/notices",
                )
            ],
        ),
        "their replays": Flood(
            ("players.replays",), [build_request("/v1/players/flood/replays", player)]
        ),
        "a tournament of 256": Flood(
            ("tournaments.get", "tournaments.list", "tournaments.games", "tournaments.replays"),
            [
                build_request(path)
                for path in (
                    tournament,
                    f"{tournament}?format=text",
                    f"{tournament}/games?limit=100",
                    f"{tournament}/games?format=csv",
                    f"{tournament}/replays",
                    "/v1/tournaments",
                )
            ],
        ),
        "changes to tournaments": Flood(
            tuple(
                f"tournaments.{name}" for name in ("create", "enter", "withdraw", "start", "cancel")
            ),
            [
                build_request("/v1/tournaments", player, {"name": "Flood"}).replace(
                    b"Idempotency-Key", b"X-Unused"
                ),
                build_request(f"{tournament}/entries/flood", player).replace(b"GET", b"DELETE"),
                *(
                    build_request(f"{tournament}/{action}", player, {})
                    for action in ("entries", "start", "cancel")
                ),
            ],
        ),
        "challenges": Flood(
            ("games.decline", "me.close"),
            [
                build_request("/v1/games", player, {"invite": ["rival"]}).replace(
                    b"Idempotency-Key", b"X-Unused"
                ),
                build_request(f"{idle}/decline", player, {}),
                build_request("/v1/me", "qp_flood_" + "0" * 40).replace(b"GET", b"DELETE"),
            ],
            connections=1000,
        ),
        "webhooks": Flood(
            tuple(
                f"{tag}.{action}webhook"
                for tag in ("games", "me")
                for action in ("set_", "", "delete_")
            ),
            [
                each
                for path, token in ((f"{idle}/webhook", seat), ("/v1/me/webhook", player))
                for each in (
                    # The service refuses this URL, so nothing is sent anywhere.
                    build_request(path, token, {"url": "https://127.1/"}).replace(b"POST", b"PUT"),
                    build_request(path, token),
                    build_request(path, token).replace(b"GET", b"DELETE"),
                )
            ],
            connections=1000,
        ),
        "metrics and the spec": Flood(
            (), [build_request("/metrics"), build_request("/openapi.json")]
        ),
        "bodies of 60 KB": Flood((), [build_request("/v1/games", body={"bots": [[]] * 20_000})]),
        "forms that are slow to read": Flood((), slow_forms),
        "bodies in 1-byte chunks": Flood((), [chunked + b"1\r\n \r\n" * 60_000 + b"0\r\n\r\n"]),
        "pipelined probes": Flood(
            ("health.live",), [build_request("/healthz") * 500], reads_responses=False
        ),
        "cheap reads": Flood(
            ("games.get", "rules.get", "health.ready", "players.get", "me.get"),
            [
                build_request(path, player)
                for path in (idle, "/v1/rules", "/readyz", "/v1/players/flood", "/v1/me")
            ],
            connections=1000,
        ),
        "moves and seats": Flood(
            (
                "moves.play",
                "moves.place",
                "moves.swap",
                "moves.exchange",
                "games.leave",
                "games.rematch",
                "games.decline_rematch",
                "games.add_bot",
            ),
            [
                *moves,
                build_request(f"{idle}/moves", seat, {"type": "exchange", "tile": "R2"}),
                build_request(f"{idle}/moves/swap", seat, {"columns": [0, 1]}),
                *(build_request(f"{long}/{action}", player, {}) for action in ("leave", "rematch")),
                build_request(f"{long}/rematch", player).replace(b"GET", b"DELETE"),
                build_request(f"{idle}/bots", seat, {"level": "casual"}),
            ],
            connections=1000,
        ),
        "new games, seeks and names": Flood(
            (
                "games.create",
                "games.join",
                "matchmaking.seek",
                "matchmaking.cancel",
                "players.register",
                "me.rotate_token",
                "me.update",
                "app.sign_in",
            ),
            [
                build_request("/v1/games", body={}).replace(b"Idempotency-Key", b"X-Unused"),
                build_request(f"{idle}/seats", body={}),
                build_request("/v1/matchmaking", player, {}).replace(
                    b"Idempotency-Key", b"X-Unused"
                ),
                build_request("/v1/matchmaking", player).replace(b"GET", b"DELETE"),
                build_request("/v1/players", body={"name": "flood"}),
                build_request("/v1/me/token", "qp_flood_" + "0" * 40, {}),
                build_request("/v1/me", player, {"display_name": "Flood"}).replace(b"POST", b"PUT"),
                build_request("/v1/app/players", "not-the-key", {"id": "flood"}),
            ],
            connections=1000,
        ),
        "more streams than there is room for": Flood(
            (), [build_request(f"{idle}/stream")], connections=5500, reads_responses=False
        ),
        "more connections than there is room for": Flood(
            (), [b""], connections=7500, reads_responses=False
        ),
    }


async def send_flood(port: int, flood: Flood, seconds: float) -> Counter[int]:
    """Send the flood for `seconds`, and return how many responses had each status."""
    statuses: Counter[int] = Counter()

    async def keep_sending(first: int) -> None:
        """Send the flood's requests in a cycle on a new connection, from the one at `first`."""
        with suppress(OSError, asyncio.IncompleteReadError):
            reader, writer = await asyncio.open_connection(
                "127.0.0.1", port, local_addr=(FLOOD_ADDRESS, 0)
            )
            try:
                for turn in range(first, 10**6):
                    writer.write(flood.requests[turn % len(flood.requests)])
                    if not flood.reads_responses:
                        await asyncio.sleep(seconds)
                    statuses[await _read_status(reader)] += 1
            finally:
                writer.transport.abort()

    until = time.monotonic() + seconds
    tasks = [asyncio.create_task(keep_sending(index)) for index in range(flood.connections)]
    await asyncio.wait(tasks, timeout=until - time.monotonic())
    for task in tasks:
        task.cancel()
    return statuses


async def _read_status(reader: asyncio.StreamReader) -> int:
    """Read one whole HTTP response, and return its status code."""
    head = await reader.readuntil(b"\r\n\r\n")
    if b"chunked" in head:
        while size := int(await reader.readline(), 16):
            await reader.readexactly(size + 2)
        await reader.readline()
    else:
        await reader.readexactly(int(head.partition(b"Length: ")[2].partition(b"\r")[0] or 0))
    return int(head[9:12])
