"""Bringing what earlier releases stored up to date, once.

One job takes the migrations in order, a short step at a time. Redis keeps each one's place, and at
last a mark that it is done. A step may run twice, so a worker may die anywhere.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from heapq import nsmallest
from itertools import islice
from typing import TypeAlias

from quatro.errors import Unreadable
from quatro.games.jobs import UPKEEP, due_entries
from quatro.jobs.upkeep import Upkeep
from quatro.ladder.ratings import with_bot_games_recounted
from quatro.service import Service
from quatro.store import keys, records
from quatro.store.ladder import name_from_sort_key
from quatro.store.migrations import DONE, MigrationStore
from quatro.store.players import Account
from quatro.store.queues import GENERAL, JobKind, JobSchedule, Lease, ScheduledJob

Migration: TypeAlias = Callable[[Service, str], str]
"""Takes one step from a place, which is empty at first. Returns the next place, or DONE."""

MIGRATION = JobKind("migration", GENERAL)
JOB = MIGRATION.job(keys.BUCKETS[0])
BATCH_SIZE = 50
RECORDS_AT_ONCE = 2000

log = logging.getLogger(__name__)


def join_queues(service: Service, place: str) -> str:
    """Release 1.1 had three more queues."""
    moved_any = MigrationStore(service.connection).drain_old_queues(BATCH_SIZE)
    return place if moved_any else DONE


def rank_by_bot_games(service: Service, place: str) -> str:
    """Releases 1.0 and 1.1 had no bot rating, and listed players by their rating alone."""
    ranks = list(islice(service.ladder.iter_listing("ranks", place, BATCH_SIZE), BATCH_SIZE))
    if not ranks:
        service.ladder.drop_old_lists()
        return DONE
    read = 0
    for rank in ranks:
        read += _recount_bot_games(service, name_from_sort_key(rank))
        if read >= RECORDS_AT_ONCE:
            return rank
    return ranks[-1]


def catch_games_up(service: Service, place: str) -> str:
    """Release 1.0 filed no outbox entries and packed nothing, and 1.1 put its packing off.

    Every game has an upkeep job, so this walks those. A place is a bucket and a time.
    """
    since = int(place[2:] or 0)
    for number in range(int(place[:2] or "0", 16), len(keys.BUCKETS)):
        bucket = keys.BUCKETS[number]
        found = _next_jobs(service.schedule, bucket, since)
        game_ids = list({job.subject for _, job in found if job.kind_name == UPKEEP.name})
        for game_id in service.games.store.unpacked_ids(game_ids):
            with suppress(Unreadable):
                _catch_up(service, game_id)
        if len(found) >= BATCH_SIZE:
            return f"{bucket}{found[-1].due + 1}"
        if game_ids:
            return f"{number + 1:02x}"
        since = 0
    return DONE


def forget_ages(service: Service, place: str) -> str:
    """Releases 1.0 and 1.1 kept ages for as long as their games.

    A place is a game's id. A walk by time would miss a game whose upkeep is brought forward.
    """
    for bucket in keys.BUCKETS[int(place[:2] or "0", 16) :]:
        filed = service.schedule.find(GENERAL, [bucket])
        in_bucket = (job.subject for _, job in filed if job.kind_name == UPKEEP.name)
        if game_ids := nsmallest(10 * BATCH_SIZE, (each for each in in_bucket if each > place)):
            stored = service.games.store.read_many(game_ids)
            for game_id, game in zip(game_ids, stored, strict=True):
                if game and b'"age":' in game.roster:
                    with suppress(Unreadable):
                        _forget_ages_in(service, game_id)
            return game_ids[-1]
    return DONE


# Redis knows each by its name here, so a name is never changed or used again.
MIGRATIONS: dict[str, Migration] = {
    "join_queues": join_queues,
    "rank_by_bot_games": rank_by_bot_games,
    "catch_games_up": catch_games_up,
    "forget_ages": forget_ages,
}


def schedule_if_unfinished(service: Service) -> None:
    if _unfinished(MigrationStore(service.connection)):
        service.schedule.add(JOB, due=0)


def take_step(service: Service, lease: Lease) -> None:
    store = MigrationStore(service.connection)
    if not (unfinished := _unfinished(store)):
        lease.finish()
        return
    name, place = unfinished[0]
    next_place = MIGRATIONS[name](service, place)
    if store.advance(name, old=place, new=next_place) and next_place == DONE:
        log.info("A migration is done", extra={"facts": {"name": name}})
    lease.postpone(0)


def _unfinished(store: MigrationStore) -> list[tuple[str, str]]:
    """Their names and places."""
    return [pair for pair in store.read_progress(list(MIGRATIONS)).items() if pair[1] != DONE]


def _recount_bot_games(service: Service, name: str) -> int:
    """Returns how many Records it read. A game that is counted meanwhile makes it start again."""
    while True:
        (account,) = service.players.store.accounts([name])
        if not isinstance(account, Account) or account.closed:
            return 0
        stored = service.records.newest_first(
            name, include_private=False, before=None, first_batch_size=records.BATCH_SIZE
        )
        found = [record for record in map(records.load, stored) if record]
        standing = with_bot_games_recounted(account.standing, reversed(found))
        if service.ladder.replace_standing(account, standing):
            return len(found)


def _next_jobs(schedule: JobSchedule, bucket: str, since: int) -> list[ScheduledJob]:
    """A few, and all that share the last one's time, since the next step begins after it."""
    few = schedule.find(GENERAL, [bucket], since=since, max_per_bucket=BATCH_SIZE)
    if len(few) < BATCH_SIZE:
        return few
    last = few[-1].due
    return [*few, *schedule.find(GENERAL, [bucket], since=last, until=last)]


def _catch_up(service: Service, game_id: str) -> None:
    while draft := service.games.load_draft(game_id):
        game, entries = draft.game, due_entries(draft.game)
        for entry in entries:  # once they are delivered, a finished game is packed as usual
            service.schedule.add(entry.kind.job(game_id), due=game.updated_at)
        if entries or not game.result or Upkeep(service).do(draft):
            return


def _forget_ages_in(service: Service, game_id: str) -> None:
    while draft := service.games.load_draft(game_id):
        draft.game.forget_ages()
        if not draft.changed or service.games.commit(draft):
            return
