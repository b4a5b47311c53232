"""Jobs about one game.

Such a job decides from the game as it stands, and its effect is one compare-and-set. So it may run
twice, or die at any point, and still take effect once.
"""

from collections.abc import Callable

from quatro.games import agenda
from quatro.games.repository import Draft, GameRepository
from quatro.jobs.handlers import Handler
from quatro.jobs.job import Kind
from quatro.jobs.schedule import Lease

MOST_TRIES = 5


def game_handler(games: GameRepository, step: Callable[[Draft], bool]) -> Handler:
    """`step` ends by settling its job, and runs again if that fails."""

    def handle(lease: Lease) -> None:
        for _ in range(MOST_TRIES):
            draft = games.draft(lease.job.subject)
            if draft is None:
                lease.finish()
                return
            if step(draft) or not lease.renew():
                return

    return handle


def settle(games: GameRepository, draft: Draft, kind: Kind, due: int | None = None) -> bool:
    """Commit what the job changed, and replace its lease. False if the game has moved on."""
    table = draft.table
    due = due or agenda.agenda_of(table, games.settings).due.get(kind)
    next_time = [agenda.job_change(table, kind, due)]
    if draft.changed:
        return games.commit(draft, also=next_time)
    return games.store.reindex(table.id, draft.stored, next_time)
