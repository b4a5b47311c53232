"""These jobs end a turn: a player's clock runs out, or a built-in bot moves."""

from quatro.bots import STRATEGIES
from quatro.games.jobs import BOT_MOVE, CLOCK
from quatro.games.repository import GameDraft, GameRepository
from quatro.store.heartbeat import Heartbeat
from quatro.views import projection

OUTAGE_RECHECK_MS = 500


def enforce_clock(games: GameRepository, heartbeat: Heartbeat, draft: GameDraft) -> bool:
    """Put the player to move out of the game if their time is up, and reschedule the clock job.

    If the service was down during the turn, the clock is restarted instead. Returns False if the
    game has changed since the draft was read.
    """
    game, now = draft.game, games.clock.now()
    if game.turn is not None and game.deadline is not None and game.deadline <= now:
        # A player is not charged for time in which the service was down.
        if (up_since := heartbeat.up_since()) is None:
            # The service is still down, so look again soon.
            return games.commit_job(draft, CLOCK, due=now + OUTAGE_RECHECK_MS)
        restarted_deadline = up_since + 1000 * (game.header.options.turn_seconds or 0)
        if restarted_deadline > now:
            game.restart_clock(deadline=restarted_deadline, now=now)
        else:
            game.leave(game.turn, now, reason="timeout")
    return games.commit_job(draft, CLOCK)


def move_for_bot(games: GameRepository, draft: GameDraft) -> bool:
    """Choose and commit a built-in bot's move, if it is a bot's turn.

    Returns False if the game has changed since the draft was read.
    """
    game = draft.game
    if level := game.bot_to_move:
        sight, random = projection.bot_sight(
            game, games.read_log(game, after=game.round_version - 1)
        )
        game.play(sight.seat, STRATEGIES[level](sight, random), games.clock.now())
    return games.commit_job(draft, BOT_MOVE)
