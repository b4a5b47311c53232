"""Which jobs and lobby places a game's state calls for. They are committed with that state."""

from collections.abc import Sequence
from typing import NamedTuple

from quatro.games import debts
from quatro.jobs import lanes
from quatro.jobs.job import Kind
from quatro.jobs.schedule import Schedule
from quatro.model import Status, Table
from quatro.settings import Settings
from quatro.store import keys, lobby
from quatro.store.games import IndexChange

DAY = 24 * 3600 * 1000
IDLE_DAYS = 30  # between the chores of a game that has no expiry
SWEPT_AT_ONCE = 50
LISTS = ("all", "waiting", "playing", "finished")

CLOCK = Kind("clocks", lanes.CLOCKS)
BOT_MOVE = Kind("bots", lanes.BOTS)
CHORE = Kind("chores", lanes.CHORES)


class Agenda(NamedTuple):
    due: dict[Kind, int]
    owed: Sequence[debts.Debt] = ()
    listed: Status | None = None  # in the lobby


NOTHING_TO_DO = Agenda(due={})


def expires_at(table: Table, settings: Settings) -> int | None:
    if debts.unpaid(table):
        return None
    if table.header.deleted:
        return table.header.created_at
    if not settings.keep_days:
        return None
    return max(table.updated_at, table.deadline or 0) + int(settings.keep_days * DAY)


def agenda_of(table: Table, settings: Settings) -> Agenda:
    header, status, owed = table.header, table.status, debts.due(table)
    if status == "playing":
        # A fixed time, so that a move need not rewrite it. The job finds the true expiry.
        due = {CHORE: header.created_at + int((settings.keep_days or IDLE_DAYS) * DAY)}
    elif status == "waiting" and (header.options.public or header.reserved):
        due = {CHORE: table.updated_at}  # the job knows who is still present, and puts itself off
    elif status == "finished":
        # To be packed, once nothing is owed. Release 1.0's workers also count ratings in this job.
        due = {CHORE: table.updated_at + (0 if owed else 1)}
    else:
        due = {CHORE: expires_at(table, settings) or table.updated_at + IDLE_DAYS * DAY}
    if table.deadline is not None:
        due[CLOCK] = table.deadline
    if table.bot_to_move:
        due[BOT_MOVE] = table.updated_at
    hidden = not header.options.public or (header.reserved and not table.match)
    return Agenda(due=due, owed=owed, listed=None if hidden else status)


def job_change(table: Table, kind: Kind, due: int | None) -> IndexChange:
    return kind.job(table.id, owner=table.header.client).due_at(due)


def changes(table: Table, before: Agenda, after: Agenda) -> list[IndexChange]:
    found = []
    for kind in {**before.due, **after.due}:
        # A thinker's job is announced anew, even within the same millisecond.
        if after.due.get(kind) != before.due.get(kind) or kind.lane.for_thinkers:
            found.append(job_change(table, kind, after.due.get(kind)))
    for debt in after.owed:  # only its handler removes it
        if debt not in before.owed:
            found.append(job_change(table, debt.kind, table.updated_at))
    if after.listed != before.listed:
        found += _lobby_changes(table, after.listed)
    return found


def removals(table: Table) -> list[IndexChange]:
    """Of all that the game can have in any index."""
    jobs = [job_change(table, kind, None) for kind in (CLOCK, BOT_MOVE, CHORE)]
    return jobs + _lobby_changes(table, None)


def next_games(schedule: Schedule, place: str) -> tuple[list[str], str | None]:
    """For a sweep: a few games from a bucket and a time on, and the place of the rest.

    Every game has a chore, so it walks those.
    """
    bucket, start = place[:2], int(place[2:])
    found = schedule.store.from_time(lanes.CHORES.name, bucket, start, SWEPT_AT_ONCE)
    # The last time comes again, since more games may share it.
    rest = f"{bucket}{max(start + 1, found[-1][1])}" if len(found) == SWEPT_AT_ONCE else None
    return [name for name, _ in found], rest


def _lobby_changes(table: Table, listed: Status | None) -> list[IndexChange]:
    return [
        IndexChange(
            key=keys.lobby(table.id[:2], name),
            member=lobby.place(table.header.created_at, table.id),
            change=0 if listed and name in ("all", listed) else "remove",
        )
        for name in LISTS
    ]
