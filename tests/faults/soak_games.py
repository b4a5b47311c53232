"""Playing a game in the soak, and checking it against what the service acknowledged."""

import asyncio

from quatro.replays.verification import verify

TURN_SECONDS = 15  # well over the SDK's longest pause between tries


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


async def play_out(seatings, chance):
    """Plays a game from each (client, seating). Returns the number of their moves."""
    acknowledged = await asyncio.gather(*(play_seat(me, s.game, chance) for me, s in seatings))
    me, seating = seatings[0]
    replay = (await me.games.replay(seating.game.id)).model_dump(mode="json")
    verify(replay)
    assert replay["result"]["reason"] != "forfeit", replay["events"][-6:]
    stored = [[m["move"] for m in replay["moves"] if m["seat"] == s.seat] for _, s in seatings]
    assert stored == acknowledged
    return sum(map(len, acknowledged))


async def play_as_guests(clients, chance):
    bots = chance.choice([[], ["random"]])
    host = await clients[0].games.create(
        players=2 + len(bots), bots=bots, public=True, turn_seconds=TURN_SECONDS
    )
    seatings = host, await clients[1].games.join(host.game.id)
    return await play_out(
        [(c.with_token(s.token), s) for c, s in zip(clients, seatings, strict=True)], chance
    )
