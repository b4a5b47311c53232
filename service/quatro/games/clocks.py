"""Works out when a turn really runs out, so that a player is charged only for their own time.

The clock stands still during an outage, while a webhook has yet to be asked, and while a move is
refused for lack of room. None of that changes the game's `deadline` as it happens. The lost time
is added up once that deadline is near or past, and the clock job then gives it back.
"""

from typing import NamedTuple

from quatro.games import jobs
from quatro.games.repository import GameRepository
from quatro.model import Game
from quatro.model.events import TimedTurnStarted
from quatro.store.downtime import Period, total_ms

# A turn's start, a placed swap tile or an exchange, and two other seats leaving.
MAX_VERSIONS_PER_DEADLINE = 4


class ClockReading(NamedTuple):
    """A turn's clock at one moment."""

    deadline: int  # This is the game's deadline, plus the time that its player has lost so far.
    is_stopped: bool
    awaits_delivery: bool  # If so, the delivery's outcome will have the clock looked at again.
    up_at: int  # The service is known to have taken moves until this time, but for its outages.


def read_clock(games: GameRepository, game: Game, now: int) -> ClockReading:
    """Return the state of the current turn's clock. The game must have a deadline."""
    assert game.turn is not None and game.deadline is not None
    since = _deadline_set_at(games, game)
    outages = games.downtime.read_outages(since)
    stops: list[Period] = [*outages.periods, *game.header.pauses]
    # Only the courier knows how long a receiver takes, so a delivery stops the clock until its
    # outcome is committed. That commit charges the receiver's share.
    due_at = delivery_due_at(game, game.turn)
    if awaits_delivery := due_at is not None and due_at <= now:
        stops.append((due_at or now, now))
    return ClockReading(
        deadline=game.deadline + total_ms(stops, since, now),
        is_stopped=any(start <= now <= end for start, end in stops),
        awaits_delivery=awaits_delivery,
        up_at=outages.up_at,
    )


def delivery_due_at(game: Game, seat: int) -> int | None:
    """Return the time from which a seat's webhook should be asked, or None if nothing is due."""
    due = jobs.due_deliveries(game).get(seat)
    return due and max(due.retry_at, game.updated_at, game.header.webhooks[seat].set_at)


def _deadline_set_at(games: GameRepository, game: Game) -> int:
    """Return when the current deadline was given. It already allows for any time lost before."""
    entries = games.read_log(game, after=max(0, game.version - MAX_VERSIONS_PER_DEADLINE))
    return max(
        (
            entry.at
            for entry in entries
            if any(isinstance(event, TimedTurnStarted) for event in entry.events)
        ),
        default=entries[0].at,
    )
