"""Which jobs and lobby places a game's state calls for. They are committed with that state."""

from typing import NamedTuple

from quatro.settings import Settings
from quatro.store import keys, lobby
from quatro.store.games import IndexChange
from quatro.store.keys import Lane
from quatro.table import Table

DAY = 24 * 3600 * 1000
STATUSES = ("all", "waiting", "playing", "finished")


class Agenda(NamedTuple):
    """When each lane next has work for a game, and under which status the lobby lists it."""

    clocks: int | None = None
    bots: int | None = None
    chores: int | None = None
    listed: str | None = None


def job_name(table: Table, lane: Lane) -> str:
    return f"{table.id} {table.header.client}" if lane == "bots" else table.id


def expires_at(table: Table, settings: Settings) -> int | None:
    if not settings.keep_days or awaits_rating(table):
        return None
    return max(table.updated_at, table.deadline or 0) + int(settings.keep_days * DAY)


def awaits_rating(table: Table) -> bool:
    return table.header.rated and table.match is not None and not table.header.counted


def agenda(table: Table, settings: Settings) -> Agenda:
    header, status = table.header, table.status
    hidden = not header.options.public or (header.reserved and not table.match)
    if status == "playing":
        # A fixed time, so that a move need not rewrite it. The job finds the true expiry.
        chores = header.created_at + int((settings.keep_days or 30) * DAY)
    elif status == "waiting" and (header.options.public or header.reserved):
        chores = table.updated_at  # the job knows who is still present, and puts itself off
    elif awaits_rating(table):
        chores = table.updated_at
    else:
        chores = expires_at(table, settings) or table.updated_at + 30 * DAY
    bots = table.updated_at if table.bot_to_move else None
    return Agenda(table.deadline, bots, chores, None if hidden else status)


def job_change(table: Table, lane: Lane, due: int | None) -> IndexChange:
    key = keys.jobs(table.id[:2], lane)
    return IndexChange(key, "remove" if due is None else due, job_name(table, lane))


def changes(table: Table, before: Agenda, after: Agenda) -> list[IndexChange]:
    found = []
    if after.clocks != before.clocks:
        found.append(job_change(table, "clocks", after.clocks))
    if after.bots or before.bots:
        found.append(job_change(table, "bots", after.bots))
    if after.chores != before.chores:
        found.append(job_change(table, "chores", after.chores))
    if after.listed != before.listed:
        place = lobby.place(table.header.created_at, table.id)
        for status in STATUSES:
            belongs = after.listed is not None and status in ("all", after.listed)
            found.append(
                IndexChange(keys.lobby(table.id[:2], status), 0 if belongs else "remove", place)
            )
    return found
