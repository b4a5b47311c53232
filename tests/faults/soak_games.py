"""Playing a game in the soak, and checking it against what the service acknowledged."""

import asyncio
from dataclasses import dataclass, field

from quatro.replays.verification import verify
from quatro_sdk.errors import Conflict

TURN_SECONDS = 15  # well over the SDK's longest pause between tries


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


async def play_in_a_batch(seatings, chance, ledger):
    """Plays all the seats through one route. A repeat is refused, so some moves stay in doubt."""
    me, game_id = seatings[0][0], seatings[0][1].game.id
    entries = [{"id": game_id, "token": client.token, "version": 0} for client, _ in seatings]
    acknowledged, sent, is_over = set(), set(), False
    while not is_over:
        items = (await me.games.batch(entries, wait="turn")).items
        refused = {item.index for item in items if item.problem}
        for index, entry in enumerate(entries):
            if move := entry.pop("move", None):
                sent.add(step := (entry["version"] + 1, seatings[index][1].seat, move))
                acknowledged |= set() if index in refused else {step}
        for item in items:
            entries[item.index]["version"] = item.game.version
            if item.game.legal_moves:
                entries[item.index]["move"] = chance.choice(item.game.legal_moves)
            is_over |= bool(item.game.result)
    shown = await checked_replay(me, game_id, ledger)
    own_seats = [seating.seat for _, seating in seatings]
    stored = {
        (step.version, step.seat, step.move) for step in shown.moves if step.seat in own_seats
    }
    assert acknowledged <= stored <= sent, f"Lost or doubled: {stored} for {acknowledged}"
    ledger.moves += len(acknowledged)


async def replay_of(me, game_id):
    while True:
        try:
            return await me.games.replay(game_id)
        except Conflict:  # likewise, the last move was seen before a replica had it
            await asyncio.sleep(0.2)


async def checked_replay(me, game_id, ledger):
    shown = await replay_of(me, game_id)
    replay = shown.model_dump(mode="json")
    verify(replay)
    times = [(each["at"], each["type"], each.get("seat")) for each in replay["events"]]
    assert not any(each["left"] for each in replay["moves"]), f"Lost on time: {times}"
    ledger.results[shown.id] = shown.result
    return shown


async def play_out(seatings, chance, ledger):
    """Plays a game from each (client, seating)."""
    acknowledged = await asyncio.gather(*(play_seat(me, s.game, chance) for me, s in seatings))
    me, seating = seatings[0]
    steps = (await checked_replay(me, seating.game.id, ledger)).moves
    stored = [[m.move.model_dump() for m in steps if m.seat == s.seat] for _, s in seatings]
    assert stored == acknowledged, f"Lost or doubled: {stored} for {acknowledged}"
    ledger.moves += sum(map(len, acknowledged))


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
    play = play_in_a_batch if chance.random() < 1 / 3 else play_out
    await play([*zip(seated, seatings, strict=True)], chance, ledger)
    return host.game.id
