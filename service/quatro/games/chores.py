"""What is done when a clock or a chore falls due.

A job decides from the game as it stands, and its effect is one compare-and-set. So it may run
twice, or die at any point, and still take effect once.
"""

from quatro.games import schedule
from quatro.games.repository import Draft, GameRepository
from quatro.games.schedule import Agenda
from quatro.store import keys
from quatro.store.games import NOTHING, IndexChange
from quatro.store.keys import Lane


def take(tables: GameRepository, lane: Lane, job: str) -> Draft | None:
    """The job's game. A job whose game is gone is removed."""
    game_id = job.partition(" ")[0]
    draft = tables.draft(game_id)
    if draft is None:
        removal = IndexChange(keys.jobs(game_id[:2], lane), "remove", job)
        tables.store.reindex(game_id, NOTHING, [removal])
    return draft


def settle(tables: GameRepository, draft: Draft, lane: Lane, due: int | None = None) -> bool:
    """Commit what the job changed, and replace its lease. False if the game has moved on."""
    table = draft.table
    due = due or getattr(schedule.agenda(table, tables.settings), lane)
    next_time = [schedule.job_change(table, lane, due)]
    if draft.changed:
        return tables.commit(draft, more=next_time)
    return tables.store.reindex(table.id, draft.stored, next_time)


def run_clock(tables: GameRepository, draft: Draft, up_since: int) -> bool:
    table, now = draft.table, tables.clock.now()
    if table.turn is not None and table.deadline is not None and table.deadline <= now:
        # Time in which the service was down is not charged.
        fresh = up_since + 1000 * (table.header.options.turn_seconds or 0)
        if fresh > now:
            table.restart_clock(fresh, now)
        else:
            table.leave(table.turn, now, "timeout")
    return settle(tables, draft, "clocks")


def run_chore(tables: GameRepository, draft: Draft, up_since: int) -> bool:
    table, now, header = draft.table, tables.clock.now(), draft.table.header
    if tables.has_expired(table, now):
        everywhere = Agenda(1, 1, 1, "all")
        removals = schedule.changes(table, everywhere, Agenda())
        return tables.store.reindex(table.id, draft.stored, removals, delete=True)
    due = schedule.expires_at(table, tables.settings) or now + 30 * schedule.DAY
    if table.status == "waiting" and (header.reserved or header.options.public):
        seen = [header.created_at] if header.reserved else last_seen(tables, draft).values()
        due = min(due, max(up_since, *seen) + int(tables.settings.abandon_seconds * 1000))
        if due <= now:
            table.abandon(now)
            return settle(tables, draft, "chores")
    return settle(tables, draft, "chores", due)


def last_seen(tables: GameRepository, draft: Draft) -> dict[int, int]:
    header = draft.table.header
    seen = tables.store.last_seen(draft.table.id, len(header.seats))
    return {number: max(seen[number], seat.since) for number, seat in header.taken if not seat.bot}
