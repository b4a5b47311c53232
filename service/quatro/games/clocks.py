"""What happens when a turn's time is up."""

from quatro.games.agenda import CLOCK
from quatro.games.jobs import settle
from quatro.games.repository import Draft, GameRepository
from quatro.store.heartbeat import Heartbeat

OUTAGE_MILLISECONDS = 500


def enforce(games: GameRepository, heartbeat: Heartbeat, draft: Draft) -> bool:
    table, now = draft.table, games.clock.now()
    if table.turn is not None and table.deadline is not None and table.deadline <= now:
        # Time in which the service was down is not charged.
        if (up_since := heartbeat.up_since()) is None:
            return settle(games, draft, CLOCK, due=now + OUTAGE_MILLISECONDS)  # it still is
        fresh = up_since + 1000 * (table.header.options.turn_seconds or 0)
        if fresh > now:
            table.restart_clock(deadline=fresh, now=now)
        else:
            table.leave(table.turn, now, reason="timeout")
    return settle(games, draft, CLOCK)
