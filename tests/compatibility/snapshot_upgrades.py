"""Writes the fixtures for the tests of migrations, by running the releases that they start from.

It was run once, as `python -m tests.compatibility.snapshot_upgrades`. Each scene below has a Redis
of its own, and returns what its test needs to know besides the stored data.
"""

import gzip
import json
import time
from pathlib import Path

from tests.compatibility.snapshot import as_if_just_taken, dump, restore
from tests.support import released
from tests.support.api import Api, Seat, ok, play_out
from tests.support.ladder import Player, make_moves
from tests.support.servers import Gunicorn, Launcher, RedisServer, Worker, eventually
from tests.support.stored import is_packed

RELEASES = ("1.0.0", "1.1.0")


def path_of(scene, release):
    return Path(__file__).with_name(f"{scene}-{release}.json.gz")


def load(redis, scene, release, just_taken=False):
    """Fills a Redis with what that release left, and returns the rest of the fixture."""
    text = gzip.decompress(path_of(scene, release).read_bytes()).decode()
    fixture = json.loads(as_if_just_taken(text) if just_taken else text)
    restore(redis.client, fixture.pop("redis"))
    return fixture


def seatings(**games):
    """Describes each game's seats as `Seat` takes them."""
    return {
        name: [{"token": s.token, "seat": s.number, "game": {"id": s.id}} for s in seats]
        for name, seats in games.items()
    }


def ranks(api, redis, worker, release):
    """Ada plays bots, ten times alone and once as one of three. Then Bob beats her ten times."""
    ada, bob, cyd = (Player(api, name) for name in ("ada", "bob", "cyd"))
    for players in (3, *[2] * 10):
        seat = ada.seek(players=players, bot_after=0)
        while not seat.get(wait="turn")["result"]:
            seat.play(seat.game["legal_moves"][0])
    eventually(lambda: ada.record()["games"] == 11)
    for _ in range(10):
        bob.beat(ada)
    eventually(lambda: ada.record()["games"] == 21)
    return {
        "tokens": {each.name: each.token for each in (ada, bob, cyd)},
        "players": {each.name: each.record() for each in (ada, bob)},
    }


def backlog(api, redis, worker, release):
    """The worker stops first, which leaves a game to count and a bot's move to make."""
    ada, bob = Player(api, "ada"), Player(api, "bob")
    counted, guests = ada.beat(bob), api.start()
    play_out(guests)
    worker.stop()
    uncounted = [ada.seek(), bob.seek()]
    make_moves(uncounted, by=uncounted[1], count=3)
    ok(uncounted[1].act("leave"))
    return {
        "tokens": {each.name: each.token for each in (ada, bob)},
        "finished": {"counted": counted, "uncounted": uncounted[0].id, "guests": guests[0].id},
        "games": seatings(
            playing=[ada.seek(), bob.seek()],
            bots_turn=[api.create(bots=["random"], first_seat=1)],
        ),
    }


def ages(api, redis, worker, release):
    """There is a game at every stage, and in each the second seat is the youngest."""

    def three_seats_taken_by(*ages):
        host = api.create(players=3, age=ages[0])
        return [host, *(api.join(host.id, age=age) for age in ages[1:])]

    finished, playing, offered = (three_seats_taken_by(40, 9, 12) for _ in range(3))
    waiting = three_seats_taken_by(40, 9)
    play_out(finished)
    for seat in offered[1:]:
        ok(seat.act("leave"))
    offer = Seat(api, ok(offered[0].act("rematch"), 201))
    replay = finished[0].replay()
    if release != "1.0.0":  # which packed nothing
        eventually(lambda: is_packed(redis, finished[0].id))
    games = seatings(finished=finished, playing=playing, offered=offered, waiting=waiting)
    return {"games": games, "offer": offer.id, "replay": replay}


def write(scene, release, **settings):
    with Launcher() as launch:
        redis, code = launch(RedisServer), released.code(release)
        server = launch(Gunicorn, redis.url, code=code, **settings)
        worker = launch(Worker, redis.url, code=code, **settings)
        fixture = scene(Api(server.url), redis, worker, release)
        worker.stop()
        server.stop()
        fixture |= {"redis": dump(redis.client), "taken": int(time.time())}
    with gzip.open(path_of(scene.__name__, release), "xt") as file:
        json.dump(fixture, file, separators=(",", ":"))


def main():
    write(backlog, "1.0.0")
    for release in RELEASES:
        write(ranks, release)
        write(ages, release, upgrade_seconds=0)  # or 1.1 would put its packing off


if __name__ == "__main__":
    main()
