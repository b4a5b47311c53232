"""Migrations bring the data that earlier releases stored up to date, once.

One job runs the migrations in order, a short step at a time. Redis keeps each migration's cursor,
and finally a mark that it is done. A step is safe to run twice, so a worker may die anywhere.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from heapq import nsmallest
from itertools import islice
from typing import TypeAlias

from quatro.errors import Unreadable
from quatro.games.jobs import UPKEEP, due_outbox_entries
from quatro.jobs.upkeep import Upkeep
from quatro.ladder.ratings import with_bot_games_recounted
from quatro.service import Service
from quatro.store import keys, records
from quatro.store.ladder import name_from_sort_key
from quatro.store.migrations import DONE, MigrationStore
from quatro.store.players import Account
from quatro.store.queues import GENERAL, HOUSEKEEPING, JobKind, JobSchedule, Lease, ScheduledJob

Migration: TypeAlias = Callable[[Service, str], str]
"""A function that takes one step from a cursor, and returns the next cursor or DONE.

The first cursor is the empty string.
"""

MIGRATION = JobKind("migration", GENERAL)
JOB = MIGRATION.job(keys.BUCKETS[0])
BATCH_SIZE = 50
MAX_RECORDS_PER_STEP = 2000

log = logging.getLogger(__name__)


def join_queues(service: Service, cursor: str) -> str:
    """Move a batch of jobs out of the three extra queues that release 1.1 had.

    Returns the cursor unchanged, or DONE once those queues are empty.
    """
    moved_any = MigrationStore(service.connection).drain_old_queues(BATCH_SIZE)
    return cursor if moved_any else DONE


def split_off_housekeeping(service: Service, cursor: str) -> str:
    """Move a batch of the jobs that are not upkeep out of the one queue that 2.0 had for both.

    Returns the next cursor, which is the bucket to go on from, or DONE.
    """
    for bucket in keys.BUCKETS[int(cursor or "0", 16) :]:
        scheduled = service.schedule.find(HOUSEKEEPING, [bucket])
        if others := [each for each in scheduled if each.job.kind_name != UPKEEP.name]:
            MigrationStore(service.connection).move_to_general_queue(others[: 10 * BATCH_SIZE])
            return bucket
        if len(scheduled) > BATCH_SIZE:
            return f"{int(bucket, 16) + 1:02x}"
    return DONE


def rank_by_bot_games(service: Service, cursor: str) -> str:
    """Work out the bot ratings of the next batch of players, and return the next cursor or DONE.

    Releases 1.0 and 1.1 had no bot rating, and listed players by their rating alone. The cursor is
    a position in that old list, which is dropped at the end.
    """
    ranks = list(islice(service.ladder.iter_listing("ranks", cursor, BATCH_SIZE), BATCH_SIZE))
    if not ranks:
        service.ladder.drop_old_lists()
        return DONE
    records_read = 0
    for rank in ranks:
        records_read += _recount_bot_games(service, name_from_sort_key(rank))
        if records_read >= MAX_RECORDS_PER_STEP:
            return rank
    return ranks[-1]


def catch_games_up(service: Service, cursor: str) -> str:
    """Schedule the outbox jobs of the next batch of old games, and pack those that are finished.

    Release 1.0 scheduled no outbox jobs and packed nothing, and 1.1 postponed its packing. Every
    game has an upkeep job, so this walks through those jobs. Returns the next cursor, which is a
    bucket and a time, or DONE.
    """
    since = int(cursor[2:] or 0)
    for number in range(int(cursor[:2] or "0", 16), len(keys.BUCKETS)):
        bucket = keys.BUCKETS[number]
        found = _next_jobs(service.schedule, bucket, since)
        game_ids = list({job.subject for _, job in found if job.kind_name == UPKEEP.name})
        for game_id in service.games.store.unpacked_ids(game_ids):
            with suppress(Unreadable):
                _catch_game_up(service, game_id)
        if len(found) >= BATCH_SIZE:
            return f"{bucket}{found[-1].due + 1}"
        if game_ids:
            return f"{number + 1:02x}"
        since = 0
    return DONE


def forget_ages(service: Service, cursor: str) -> str:
    """Erase the players' ages from the next batch of games, and return the next cursor or DONE.

    Releases 1.0 and 1.1 kept ages for as long as their games. The cursor is a game's id, because a
    walk by time would miss a game whose upkeep is brought forward.
    """
    for bucket in keys.BUCKETS[int(cursor[:2] or "0", 16) :]:
        scheduled = service.schedule.find(HOUSEKEEPING, [bucket])
        in_bucket = (job.subject for _, job in scheduled if job.kind_name == UPKEEP.name)
        if game_ids := nsmallest(10 * BATCH_SIZE, (each for each in in_bucket if each > cursor)):
            stored = service.games.store.read_many(game_ids)
            for game_id, game in zip(game_ids, stored, strict=True):
                if game and b'"age":' in game.roster:
                    with suppress(Unreadable):
                        _forget_ages_in(service, game_id)
            return game_ids[-1]
    return DONE


# Redis knows each migration by its name here, so a name is never changed or used again.
MIGRATIONS: dict[str, Migration] = {
    "join_queues": join_queues,
    "split_off_housekeeping": split_off_housekeeping,
    "rank_by_bot_games": rank_by_bot_games,
    "catch_games_up": catch_games_up,
    "forget_ages": forget_ages,
}


def schedule_if_unfinished(service: Service) -> None:
    """Schedule the migration job to run at once, unless every migration is done."""
    if _unfinished_migrations(MigrationStore(service.connection)):
        service.schedule.add(JOB, due=0)


def take_step(service: Service, lease: Lease) -> None:
    """Run one step of the first unfinished migration, and make the job due again at once.

    This is the migration job's handler. It finishes the job when no migration is left.
    """
    store = MigrationStore(service.connection)
    if not (unfinished := _unfinished_migrations(store)):
        lease.finish()
        return
    name, cursor = unfinished[0]
    next_cursor = MIGRATIONS[name](service, cursor)
    if store.advance(name, old=cursor, new=next_cursor) and next_cursor == DONE:
        log.info("A migration is done", extra={"facts": {"name": name}})
    lease.postpone(0)


def _unfinished_migrations(store: MigrationStore) -> list[tuple[str, str]]:
    """Return the name and cursor of each migration that is not done, in order."""
    return [pair for pair in store.read_progress(list(MIGRATIONS)).items() if pair[1] != DONE]


def _recount_bot_games(service: Service, name: str) -> int:
    """Rebuild a player's bot rating from their Records, and return how many Records were read.

    If another of the player's games is counted meanwhile, the recount starts again.
    """
    while True:
        (account,) = service.players.store.accounts([name])
        if not isinstance(account, Account) or account.closed:
            return 0
        stored = service.records.newest_first(
            name, include_private=False, before=None, first_batch_size=records.BATCH_SIZE
        )
        history = [record for record in map(records.load, stored) if record]
        standing = with_bot_games_recounted(account.standing, reversed(history))
        if service.ladder.replace_standing(account, standing):
            return len(history)


def _next_jobs(schedule: JobSchedule, bucket: str, since: int) -> list[ScheduledJob]:
    """Return the next batch of a bucket's housekeeping jobs that fall due at `since` or later.

    The batch includes every job that shares its last due time, since the next step begins after
    that time.
    """
    batch = schedule.find(HOUSEKEEPING, [bucket], since=since, max_per_bucket=BATCH_SIZE)
    if len(batch) < BATCH_SIZE:
        return batch
    last_due = batch[-1].due
    return [*batch, *schedule.find(HOUSEKEEPING, [bucket], since=last_due, until=last_due)]


def _catch_game_up(service: Service, game_id: str) -> None:
    """Schedule a game's due outbox jobs, or run its upkeep if it is finished and has none."""
    while draft := service.games.load_draft(game_id):
        game, entries = draft.game, due_outbox_entries(draft.game)
        for entry in entries:  # Once these are delivered, a finished game is packed as usual.
            service.schedule.add(entry.kind.job(game_id), due=game.updated_at)
        if entries or not game.result or Upkeep(service).run(draft):
            return


def _forget_ages_in(service: Service, game_id: str) -> None:
    """Erase the ages from one stored game, unless they must still decide who opens."""
    while draft := service.games.load_draft(game_id):
        draft.game.forget_ages()
        if not draft.changed or service.games.commit(draft):
            return
