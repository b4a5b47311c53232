"""Playing a game in the soak, and checking it against what the service acknowledged."""

import asyncio
from dataclasses import dataclass, field

from quatro.replays.verification import verify
from quatro_sdk.errors import Conflict

TURN_SECONDS = 15  # well over the SDK's longest pause between tries

MADE = (None, "stale_version", "game_over")


@dataclass
class Ledger:
    """What the service has acknowledged."""

    moves: int = 0
    results: dict = field(default_factory=dict)  # of the games whose replays were shown, by id


async def play_seat(me, game, chance):
    """Returns every move that the service acknowledged, in order."""
    acknowledged = []
    while not game.result:
        if not game.legal_moves:
            game = await me.games.get(game.id, wait="turn")
            continue
        move = chance.choice(game.legal_moves)
        try:
            game = await me.moves.play(game.id, move, wait="turn")
            acknowledged.append(move.model_dump())
        except Conflict:  # it answered a move that was never acknowledged, and is to come again
            game = await me.games.get(game.id)
    return acknowledged


async def play_in_a_batch(me, seatings, chance):
    """Plays all the seats through one route. Returns each one's moves that were made, in order."""
    entries = [{"id": s.game.id, "token": c.token, "version": 0} for c, s in seatings]
    made, is_over = [[] for _ in entries], False
    while not is_over:
        items = (await me.games.batch(entries, wait="turn")).items
        codes = {item.index: item.problem.code for item in items if item.problem}
        for index, entry in enumerate(entries):
            # No one else moves for this seat, so a stale move was made by a try that got no answer.
            if (move := entry.pop("move", None)) and codes.get(index) in MADE:
                made[index].append(move.model_dump())
        for item in items:
            entries[item.index]["version"] = item.game.version
            if item.game.legal_moves:
                entries[item.index]["move"] = chance.choice(item.game.legal_moves)
            is_over |= bool(item.game.result)
    return made


async def replay_of(me, game_id):
    while True:
        try:
            return await me.games.replay(game_id)
        except Conflict:  # likewise, the last move was seen before a replica had it
            await asyncio.sleep(0.2)


async def play_out(seatings, chance, ledger):
    """Plays a game from each (client, seating)."""
    acknowledged = await asyncio.gather(*(play_seat(me, s.game, chance) for me, s in seatings))
    me, seating = seatings[0]
    shown = await replay_of(me, seating.game.id)
    replay = shown.model_dump(mode="json")
    verify(replay)
    times = [(each["at"], each["type"], each.get("seat")) for each in replay["events"]]
    assert not any(each["left"] for each in replay["moves"]), f"Lost on time: {times}"
    stored = [[m["move"] for m in replay["moves"] if m["seat"] == s.seat] for _, s in seatings]
    assert stored == acknowledged, f"Lost or doubled: {stored} for {acknowledged}"
    ledger.moves += sum(map(len, acknowledged))
    ledger.results[shown.id] = shown.result


async def play_a_game(clients, chance, ledger):
    """Between two guests or two registered players, and perhaps a bot. Returns its id."""
    bots = chance.choice([[], ["random"]])
    host = await clients[0].games.create(
        players=2 + len(bots), bots=bots, public=True, turn_seconds=TURN_SECONDS
    )
    seatings = host, await clients[1].games.join(host.game.id)
    seated = [
        c.with_token(s.token) if s.token else c for c, s in zip(clients, seatings, strict=True)
    ]
    await play_out([*zip(seated, seatings, strict=True)], chance, ledger)
    return host.game.id
