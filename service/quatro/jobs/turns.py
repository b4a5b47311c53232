"""These jobs end a turn: a player's clock runs out, or a built-in bot moves."""

from collections.abc import Sequence
from time import monotonic

from quatro.games.bot_moves import play_for_bot
from quatro.games.clocks import read_clock
from quatro.games.jobs import BOT_MOVE, CLOCK
from quatro.games.repository import GameDraft, GameRepository, Snapshot
from quatro.store.downtime import RECHECK_MS
from quatro.store.queues import Lease
from quatro.store.quota import RETRY_AFTER_SECONDS

NEXT_BEAT_RECHECK_MS = 100
ROOM_RECHECK_MS = 2000
MAX_DELIVERY_RECHECK_MS = 60_000
MAX_THINKING_SECONDS = 0.05  # One commit of many bots' moves waits no longer than this for more.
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
    play_for_bot(games, draft.game)
    return games.commit_job(draft, BOT_MOVE)


def move_for_bots(games: GameRepository, leases: Sequence[Lease]) -> list[Lease]:
    """Make bots' moves in many games, with one read and one commit for all of them.

    Returns the leases of the jobs that must still be done one by one, as after a conflict.
    """
    snapshots = games.read_snapshots([lease.job.subject for lease in leases], check_soundness=False)
    drafts, left_over, until = {}, [], monotonic() + MAX_THINKING_SECONDS
    for lease in leases:
        snapshot = snapshots[lease.job.subject]
        if not isinstance(snapshot, Snapshot) or not snapshot.game.bot_to_move:
            left_over.append(lease)
        elif monotonic() > until:
            lease.postpone(0)  # The moves that are ready, and other owners' jobs, must not wait.
        else:
            draft = GameDraft.from_snapshot(snapshot)
            try:
                play_for_bot(games, draft.game)
                drafts[lease] = draft
            except Exception:  # It fails again by itself, where its cause is logged.
                left_over.append(lease)
    # A bot's move always reschedules or removes its job, which ends the lease.
    with games.quota.charging("", "exempt"):
        results = games.commit_many(list(drafts.values()))
    return left_over + [
        lease for lease, is_made in zip(drafts, results, strict=True) if not is_made
    ]
