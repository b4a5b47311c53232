"""These jobs end a turn: a player's clock runs out, or a built-in bot moves."""

from quatro.bots import STRATEGIES
from quatro.games.clocks import read_clock
from quatro.games.jobs import BOT_MOVE, CLOCK
from quatro.games.repository import GameDraft, GameRepository
from quatro.store.downtime import RECHECK_MS
from quatro.store.quota import RETRY_AFTER_SECONDS
from quatro.views import projection

NEXT_BEAT_RECHECK_MS = 100
ROOM_RECHECK_MS = 2000
MAX_DELIVERY_RECHECK_MS = 60_000
MIN_ANNOUNCED_MS = 1000  # Less time than this is given back without a new version.


def enforce_clock(games: GameRepository, draft: GameDraft) -> bool:
    """Put the player to move out of the game if their time is up, and reschedule the clock job.

    A player who has lost time through no fault of their own gets a later deadline instead. Returns
    False if the game has changed since the draft was read.
    """
    game, now = draft.game, games.clock.now()
    if game.header.waits_for_room_since:
        if not games.quota.has_room(game.header.client, "running"):
            return games.commit_job(draft, CLOCK, due=now + ROOM_RECHECK_MS)
        # The player's client finds that there is room only at its next try.
        game.end_wait_for_room(until=now + 1000 * RETRY_AFTER_SECONDS)
        return games.commit_job(draft, CLOCK)
    if game.turn is None or game.deadline is None or game.deadline > now:
        return games.commit_job(draft, CLOCK)

    clock = read_clock(games, game, now)
    if clock.deadline <= now:
        if clock.up_at < clock.deadline:
            # A web worker that has not beaten since then may be frozen, with the move in it.
            return games.commit_job(draft, CLOCK, due=now + NEXT_BEAT_RECHECK_MS)
        game.leave(game.turn, now, reason="timeout")
    elif clock.awaits_delivery:
        # The pauses grow, so that a webhook with a long queue cannot keep this job busy.
        pause = min(RECHECK_MS + now - game.deadline, MAX_DELIVERY_RECHECK_MS)
        return games.commit_job(draft, CLOCK, due=now + pause)
    elif clock.is_stopped:
        return games.commit_job(draft, CLOCK, due=now + RECHECK_MS)
    elif clock.deadline - now < MIN_ANNOUNCED_MS:
        return games.commit_job(draft, CLOCK, due=clock.deadline)
    else:
        game.extend_turn(deadline=clock.deadline, now=now)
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
