"""Writes a fixture of stored tournaments, with their players' Records and Notices.

Run `python -m tests.compatibility.snapshot_tournaments`, once for a format.
"""

import json
import time
from pathlib import Path

from quatro.store.tournaments import FORMAT
from tests.compatibility.snapshot import dump
from tests.support.api import Api, ok
from tests.support.ladder import Player
from tests.support.servers import Gunicorn, Launcher, RedisServer, Worker, eventually
from tests.support.tournaments import Cup


def make_tournaments(ada, bob, cyd):
    terms = {"turn_seconds": 600, "public": True}
    finished = Cup(ada, "Zoë's Swiss", system="swiss", games=1, **terms)
    finished.begin([ada, bob, cyd])
    finished.play_out([ada, bob, cyd])

    cancelled = Cup(bob, "Called off")
    ok(cancelled.cancel())

    not_begun = Cup(ada, "By invitation", invite=["bob"], bots=["random"], games=1, **terms)
    ok(not_begun.enter(bob))

    playing = Cup(cyd, "Under way", games=2, **terms)
    playing.begin([ada, bob, cyd])
    seat = eventually(lambda: playing.seat_of(ada) or playing.seat_of(bob))
    ok(seat.act("leave"))
    eventually(lambda: len([each for each in playing.games() if each["game"]]) == 2)
    return {"finished": finished, "cancelled": cancelled, "open": not_begun, "playing": playing}


def main():
    with Launcher() as launch:
        redis = launch(RedisServer)
        api = Api(launch(Gunicorn, redis.url).url)
        worker = launch(Worker, redis.url)
        players = [Player(api, name) for name in ("ada", "bob", "cyd")]
        cups = make_tournaments(*players)
        time.sleep(3)  # for the last Records and Notices
        worker.stop()

        paths = ["/v1/tournaments", "/v1/tournaments?mine=true"]
        paths += ["/v1/me/notices", "/v1/players/ada/games"]
        paths += [cup.path + part for cup in cups.values() for part in ("", "/games")]
        fixture = {
            "answers": {path: ok(api.get(path, players[0].token)) for path in paths},
            "redis": dump(redis.client),
            "tokens": {player.name: player.token for player in players},
            "tournaments": {status: cup.id for status, cup in cups.items()},
            "taken": int(time.time()),
        }
    with Path(__file__).with_name(f"tournaments-{FORMAT}.json").open("x") as file:
        json.dump(fixture, file, separators=(",", ":"))


if __name__ == "__main__":
    main()
