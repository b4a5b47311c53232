"""Writes a fixture of stored games: `python -m tests.compatibility.snapshot`, once for a format."""

import json
import re
import time
from datetime import datetime, timedelta
from pathlib import Path

from quatro.games.jobs import UPKEEP
from quatro.store.packing import FORMAT
from tests.support.api import Api, Seat, ok, play_out
from tests.support.ladder import Player
from tests.support.servers import Gunicorn, Launcher, RedisServer
from tests.support.stored import do_job, is_packed

KEY = "a-key-from-an-earlier-release"
MILLISECONDS = re.compile(r"\b\d{13}\b")
DATE = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")


def as_json(value):
    try:
        return value.decode()
    except UnicodeDecodeError:
        return {"hex": value.hex()}


def from_json(value):
    return value if isinstance(value, str) else bytes.fromhex(value["hex"])


def dump(redis):
    readers = {
        b"string": lambda key: redis.get(key).decode(),
        b"list": lambda key: [entry.decode() for entry in redis.lrange(key, 0, -1)],
        b"hash": lambda key: {k.decode(): as_json(v) for k, v in redis.hgetall(key).items()},
        b"zset": lambda key: {m.decode(): s for m, s in redis.zrange(key, 0, -1, withscores=True)},
    }
    kinds = {key: redis.type(key) for key in sorted(redis.scan_iter())}
    return [[key.decode(), kind.decode(), readers[kind](key)] for key, kind in kinds.items()]


def restore(redis, keys):
    writers = {
        "string": redis.set,
        "list": lambda key, entries: redis.rpush(key, *entries),
        "hash": lambda key, values: redis.hset(
            key, mapping={k: from_json(v) for k, v in values.items()}
        ),
        "zset": redis.zadd,
    }
    for key, kind, value in keys:
        writers[kind](key, value)


def as_if_just_taken(text):
    """Moves a fixture's times forward, since no setting stops a clock or a tournament's lapse."""
    age = int(time.time()) - json.loads(text)["taken"]

    def later(found):
        return (datetime.fromisoformat(found[0]) + timedelta(seconds=age)).isoformat()

    return DATE.sub(later, MILLISECONDS.sub(lambda found: str(int(found[0]) + 1000 * age), text))


def includes(now, then):
    """Later releases may add fields."""
    if isinstance(then, dict):
        return all(includes(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(includes, now, then))
    return now == then


def make_games(api, redis):
    swap = api.position(
        "G1S R2 / Y5 / B0", "R0", "B1 B3", rounds=2, scoring="tiles", age=9, turn_seconds=600
    )
    swap[2].act("leave")
    swap[0].play("G1S 3", key=KEY)
    finished = api.start(name="Zoë", public=True)
    play_out(finished)
    rematch = Seat(api, ok(finished[0].act("rematch"), 201))
    packed = api.start(name="100% 007", players=3, rounds=4, turn_seconds=600)
    ok(packed[2].act("leave", KEY))
    play_out(packed)
    for game in (finished[0], packed[0]):
        assert do_job(redis, UPKEEP, game.id, seconds_later=1) and is_packed(redis, game.id)
    rated = [Player(api, name).seek() for name in ("ada", "bob")]
    rated[1].act("leave")
    return {
        "waiting": [api.create(players=3)],
        "owes a swap": swap,
        "a bot to move": [api.create(bots=["careful"], first_seat=1)],
        "finished": finished,
        "packed": packed,
        "rematch": [rematch],
        "not yet rated": rated,
    }


def main():
    with Launcher() as launch:
        redis = launch(RedisServer)
        games = make_games(Api(launch(Gunicorn, redis.url).url), redis)
        fixture = {
            "redis": dump(redis.client),
            "games": {
                name: [{"token": s.token, "seat": s.number, "game": s.get()} for s in seats]
                for name, seats in games.items()
            },
            "events": games["owes a swap"][0].events(),
            "packed replay": games["packed"][0].replay(),
            "replay": games["finished"][0].replay(),
        }
    with Path(__file__).with_name(f"format-{FORMAT}.json").open("x") as file:
        json.dump(fixture, file, separators=(",", ":"))


if __name__ == "__main__":
    main()
