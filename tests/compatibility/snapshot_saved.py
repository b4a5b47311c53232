"""Writes what a release answered and stored: `python -m tests.compatibility.snapshot_saved 2.0.0`.

Run it once for each release, after adding that release to `tests.support.released.COMMITS`.
"""

import sys

from tests.compatibility.snapshot_upgrades import write
from tests.support.api import ok, play_out
from tests.support.positions import ENDLESS, NEARLY_DRAWN
from tests.support.servers import eventually
from tests.support.stored import is_packed


def update_for_the_mover(seats):
    """Returns the game and all its events, as the seat to move gets them."""
    mover = seats[seats[0].get()["turn"]]
    return ok(mover.api.get(f"{mover.path}/events", mover.token))


def saved(api, redis, worker, release):
    """Each game's first round ends for another reason, and its second is then begun."""
    options = {"rounds": 2, "scoring": "tiles", "seed": "saved"}
    games = {
        "line": api.position("R2 / Y5", "R0|R4|R5", **options),
        "no_moves": api.position("Y5 / R0", NEARLY_DRAWN, **options),
        "turn_limit": api.position("G3P / Y2P", ENDLESS, **options),
    }
    games["line"][0].play("R2 3")
    games["no_moves"][0].play("Y5 6")
    for turn in range(500):
        seat = games["turn_limit"][turn % 2]
        seat.play(f"{seat.get()['hand'][0]['code']} 3")
    updates = {reason: update_for_the_mover(seats) for reason, seats in games.items()}

    single, playing = (api.position("Y5 / R0", NEARLY_DRAWN, rounds=n)[0] for n in (1, 2))
    for seat in (single, playing):
        seat.play("Y5 6")
    for seats in games.values():
        play_out(seats)
        if release != "1.0.0":  # which packed nothing
            eventually(lambda seats=seats: is_packed(redis, seats[0].id))
    return {
        "updates": updates,
        "replays": {reason: seats[0].replay() for reason, seats in games.items()},
        "drawn in one round": single.id,
        "playing after a draw": {"id": playing.id, "token": playing.token},
    }


if __name__ == "__main__":
    write(saved, sys.argv[1], upgrade_seconds=0)  # or 1.1 would put its packing off
