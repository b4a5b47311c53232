"""The seating job tends a game that waits for players: it seats bots, or gives up on the game."""

from quatro.games import jobs
from quatro.games.jobs import SEATING
from quatro.games.repository import GameDraft, GameRepository
from quatro.ladder.matchmaking import Matchmaker


def tend_waiting_game(games: GameRepository, matchmaker: Matchmaker, draft: GameDraft) -> bool:
    """Do what a waiting game needs now, and schedule the job for when it next could need more.

    Returns False if the game has changed since the draft was read.
    """
    game, now = draft.game, games.clock.now()
    if not jobs.needs_seating_job(game):
        return games.commit_job(draft, SEATING)
    if game.header.rated:
        return _tend_seekers(games, matchmaker, draft, now)
    if (due := _abandon_time(games, draft)) > now:
        return games.commit_job(draft, SEATING, due)
    game.abandon(now)
    return games.commit_job(draft, SEATING)


def _tend_seekers(
    games: GameRepository, matchmaker: Matchmaker, draft: GameDraft, now: int
) -> bool:
    """Drop an absent seeker from a waiting rated game, or seat bots if it is time for them."""
    game = draft.game
    if matchmaker.drop_absent_seeker(game, now):
        return games.commit_job(draft, SEATING)
    bot_times = [seat.bots_at for _, seat in game.header.occupied_seats if seat.bots_at is not None]
    if bot_times and min(bot_times) <= now:
        matchmaker.fill_with_bots(game, now)
        return games.commit_job(draft, SEATING)
    due = min([*bot_times, *matchmaker.seeker_deadlines(game).values()])
    return games.commit_job(draft, SEATING, due)


def _abandon_time(games: GameRepository, draft: GameDraft) -> int:
    """Return the time at which a waiting game is to be abandoned.

    A reserved game waits until its offer lapses, and a public one until no one has attended it for
    `abandon_seconds`. Outages count towards neither.
    """
    game = draft.game
    if game.header.reserved:
        since, wait_ms = game.header.created_at, jobs.offer_lifetime_ms(game, games.settings)
    else:
        since = games.last_attended_times([game])[0]
        wait_ms = int(games.settings.abandon_seconds * 1000)
    return games.downtime.postpone(since + wait_ms, since)
