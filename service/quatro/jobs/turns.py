"""The jobs that end a turn: a clock runs out, or one of the service's bots moves."""

from quatro.bots import STRATEGIES
from quatro.games.jobs import BOT_MOVE, CLOCK
from quatro.games.repository import Draft, GameRepository
from quatro.store.heartbeat import Heartbeat
from quatro.views import projection

OUTAGE_MILLISECONDS = 500


def enforce_clock(games: GameRepository, heartbeat: Heartbeat, draft: Draft) -> bool:
    table, now = draft.table, games.clock.now()
    if table.turn is not None and table.deadline is not None and table.deadline <= now:
        # Time in which the service was down is not charged.
        if (up_since := heartbeat.up_since()) is None:
            return games.settle(draft, CLOCK, due=now + OUTAGE_MILLISECONDS)  # it still is
        fresh = up_since + 1000 * (table.header.options.turn_seconds or 0)
        if fresh > now:
            table.restart_clock(deadline=fresh, now=now)
        else:
            table.leave(table.turn, now, reason="timeout")
    return games.settle(draft, CLOCK)


def move_for_bot(games: GameRepository, draft: Draft) -> bool:
    table = draft.table
    if level := table.bot_to_move:
        sight, random = projection.sight(table, games.log(table, after=table.round_version - 1))
        table.play(sight.seat, STRATEGIES[level](sight, random), games.clock.now())
    return games.settle(draft, BOT_MOVE)
