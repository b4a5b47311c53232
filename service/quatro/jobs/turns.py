"""The jobs that end a turn: a clock runs out, or one of the service's bots moves."""

from quatro.bots import STRATEGIES
from quatro.games.jobs import BOT_MOVE, CLOCK
from quatro.games.repository import GameDraft, GameRepository
from quatro.store.heartbeat import Heartbeat
from quatro.views import projection

OUTAGE_MILLISECONDS = 500


def enforce_clock(games: GameRepository, heartbeat: Heartbeat, draft: GameDraft) -> bool:
    game, now = draft.game, games.clock.now()
    if game.turn is not None and game.deadline is not None and game.deadline <= now:
        # Time in which the service was down is not charged.
        if (up_since := heartbeat.up_since()) is None:
            return games.settle(draft, CLOCK, due=now + OUTAGE_MILLISECONDS)  # it still is
        fresh = up_since + 1000 * (game.header.options.turn_seconds or 0)
        if fresh > now:
            game.restart_clock(deadline=fresh, now=now)
        else:
            game.leave(game.turn, now, reason="timeout")
    return games.settle(draft, CLOCK)


def move_for_bot(games: GameRepository, draft: GameDraft) -> bool:
    game = draft.game
    if level := game.bot_to_move:
        sight, random = projection.bot_sight(
            game, games.read_log(game, after=game.round_version - 1)
        )
        game.play(sight.seat, STRATEGIES[level](sight, random), games.clock.now())
    return games.settle(draft, BOT_MOVE)
