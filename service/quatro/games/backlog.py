"""Finding the debts of games that release 1.0 ended, which filed none."""

from quatro.games import agenda, debts
from quatro.games.repository import GameRepository
from quatro.jobs.job import Kind
from quatro.jobs.lanes import SWEEPS
from quatro.jobs.schedule import Lease, Schedule
from quatro.model import Table
from quatro.store import keys

BACKLOG = Kind("backlog", SWEEPS)


def file_sweeps(schedule: Schedule) -> None:
    """Once for each bucket. The packer's sweep finds the games that a slow upgrade ends later."""
    for bucket in schedule.store.not_swept(BACKLOG.name, keys.BUCKETS):
        schedule.add(BACKLOG.job(f"{bucket}0"), due=0)


def sweep(games: GameRepository, schedule: Schedule, lease: Lease) -> None:
    game_ids, rest = agenda.next_games(schedule, lease.job.subject)
    for table in games.find(game_ids):
        if isinstance(table, Table):
            file_debts(schedule, table)
    if rest:
        schedule.add(BACKLOG.job(rest), due=0)
    else:
        schedule.store.mark_swept(BACKLOG.name, lease.job.subject[:2])
    lease.finish()


def file_debts(schedule: Schedule, table: Table) -> None:
    for debt in debts.due(table):
        schedule.add(debt.kind.job(table.id), due=table.updated_at)
