"""Reaching into Redis, and doing jobs by hand, so that no test has to wait for a time."""

import json
import time
from dataclasses import replace
from itertools import count
from random import Random

from quatro.games.seating import new_header
from quatro.jobs.catalogue import build_handlers
from quatro.model import Game, GameOptions, Seat
from quatro.service import Service
from quatro.settings import Settings
from quatro.store import keys
from quatro.store.downtime import Outages
from quatro.store.records import Record, RecordedSeat

SKEW = 0.1  # seconds by which a server's reading of the time may be ahead of ours


def field_of(redis, key, field):
    return json.loads(redis.client.hget(key, field) or "{}")


def edit(redis, key, field, change):
    """`change` alters the field's JSON in place."""
    value = field_of(redis, key, field)
    change(value)
    redis.client.hset(key, field, json.dumps(value))


def edit_game(redis, game_id, field, change):
    edit(redis, keys.game(game_id), field, change)
    redis.client.hincrby(keys.game(game_id), "edits")
    # A new commit id, as any writer gives it.
    redis.client.hset(keys.game(game_id), "commit", redis.client.hget(keys.game(game_id), "edits"))


def service_on(redis, seconds_later=0, **settings):
    service = Service(Settings(redis_url=redis.url, **settings))
    now = service.clock.now
    service.clock.now = lambda: now() + int(1000 * seconds_later)
    if seconds_later:
        with_outages(service)
    return service


def with_outages(service, *periods):
    """Makes a service whose clock is set by hand believe that it was up, but for these periods."""
    service.downtime.read_outages = lambda since: Outages(list(periods), service.clock.now())
    return service


def dying(service, *, after, calls_of):
    """Only this service dies. The shared stack's threads use the same classes meanwhile."""
    send, calls = getattr(service.connection, calls_of), count(1)

    def send_and_die(*arguments, **options):
        reply = send(*arguments, **options)
        if next(calls) >= after:
            raise SystemExit
        return reply

    setattr(service.connection, calls_of, send_and_die)
    return service


def do_job(redis, kind, game_id, seconds_later=0, **settings):
    """As a worker would, that much later, with the service up all along. False if it is not due."""
    return do_job_in(service_on(redis, seconds_later + SKEW, **settings), kind, game_id)


def do_job_in(service, kind, game_id):
    owner = service.games.get(game_id).header.client if kind.has_owners else ""
    lease = service.schedule.lease(kind.job(game_id, owner))
    if lease:
        build_handlers(service).run(lease)
    return bool(lease)


def do_due_jobs(service, *kinds):
    """Until no job of these kinds is due."""
    handlers, names = build_handlers(service), [kind.name for kind in kinds]

    def due():
        now, queues = service.clock.now(), {kind.queue for kind in kinds}
        found = sorted(
            (each for queue in queues for each in service.schedule.find(queue, until=now)),
            key=lambda each: each.due,
        )
        return [job for _, job in found if job.kind_name in names]

    while jobs := due():
        for job in jobs:
            if lease := service.schedule.lease(job):
                handlers.run(lease)


def long_game(redis, rounds=50):
    """The id of a finished game, played with no server."""
    games = service_on(redis).games
    seats = [Seat(name="Ada"), Seat(name="Bo")]
    header = new_header(
        now=games.clock.now(), options=GameOptions(rounds=rounds), seats=seats, client=""
    )
    game = Game.open(keys.make_game_id(), header, header.created_at)
    games.create(game)
    play_every_seat(redis, game.id)
    return game.id


def play_every_seat(redis, game_id):
    """To the game's end, a bot's too."""
    games, chance = service_on(redis).games, Random(0)

    def move(game, now):
        game.play(game.turn, chance.choice(game.match.round.legal_moves()), now)
        return 0

    while not games.change(game_id, move).game.result:
        continue


def set_standing(service, name, **changes):
    account = service.players.get(name)
    assert service.ladder.replace_standing(account, replace(account.standing, **changes))


def is_packed(redis, game_id):
    return redis.client.hget(keys.game(game_id), "roster") == b'{"format":2}'


def commands_a_second(*servers, seconds):
    """That these Redis servers run, those inside scripts included."""

    def so_far():
        stats = [server.client.info("commandstats") for server in servers]
        return sum(each["calls"] for commands in stats for each in commands.values())

    start, before = time.monotonic(), so_far()
    time.sleep(seconds)
    return (so_far() - before - len(servers)) / (time.monotonic() - start)


def a_record(game_id, finished_at):
    return Record(
        game=game_id,
        finished_at=finished_at,
        seat=0,
        seats=[RecordedSeat(name=name, player=name, bot=None) for name in ("ada-bot", "bo-bot")],
        outcome="win",
        reason="line",
        custom=False,
        rated=True,
        rating_before=1512.3,
        rating_after=1520.4,
        tournament=None,
    )
