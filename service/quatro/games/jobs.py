"""The jobs and lobby places that a game's state calls for. They are committed with that state.

A commit reaches only the game's own hash slot. What the ladder or a tournament must learn is
therefore an outbox entry: the commit files a job, which delivers it and notes that in the header.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from quatro.model import Game, GameHeader, Status
from quatro.settings import Settings
from quatro.store import keys, lobby
from quatro.store.clock import DAY_MS, WEEK_MS
from quatro.store.games import IndexChange
from quatro.store.queues import BOTS, CLOCKS, GENERAL, JobKind

IDLE_DAYS = 30  # between the upkeep jobs of a game that has no expiry
REMINDER_MILLISECONDS = 60_000  # until a finished game's outbox is looked at again
LISTS = ("all", "waiting", "playing", "finished")

CLOCK = JobKind("clock", CLOCKS)
BOT_MOVE = JobKind("bot_move", BOTS, has_owners=True)
UPKEEP = JobKind("upkeep", GENERAL)  # every game has one, until it is deleted
DELIVERY = JobKind("webhook", GENERAL, has_owners=True)  # one for each seat


@dataclass(frozen=True, kw_only=True)
class OutboxEntry:
    kind: JobKind
    is_pending: Callable[[Game], bool]  # the game does not expire while this holds
    is_due: Callable[[Game], bool]
    delivered: Callable[[Game], GameHeader]


class Stage(IntEnum):
    """How much there is to tell a game's registered players."""

    NOTHING = 0
    INVITED = 1
    STARTED = 2
    ENDED = 3


def stage_of(game: Game) -> Stage:
    header = game.header
    if not header.has_registered_players or not (game.match or header.invited):
        return Stage.NOTHING
    if not game.result:
        return Stage.STARTED if game.match else Stage.INVITED
    return Stage.NOTHING if predates_notices(header) and not header.rated else Stage.ENDED


def predates_notices(finished: GameHeader) -> bool:
    """Only release 1.0 had to do with it. It gets no Notices, and Records only if it is rated."""
    return finished.edition == 1 and not finished.told and not finished.invited


def awaits_count(game: Game) -> bool:
    return game.header.rated and bool(game.match) and not game.header.counted


def _ladder_is_due(game: Game) -> bool:
    return game.header.told < stage_of(game) or (bool(game.result) and awaits_count(game))


def _ladder_has_it(game: Game) -> GameHeader:
    counted = game.header.counted or (bool(game.result) and awaits_count(game))
    return replace(game.header, told=int(stage_of(game)), counted=counted)


def _awaits_report(game: Game) -> bool:
    return game.header.tournament is not None and not game.header.reported


TO_LADDER = OutboxEntry(  # ratings, Records and Notices
    kind=JobKind("ladder", GENERAL),
    is_pending=lambda game: awaits_count(game) or _ladder_is_due(game),
    is_due=_ladder_is_due,
    delivered=_ladder_has_it,
)

TO_TOURNAMENT = OutboxEntry(
    kind=JobKind("report", GENERAL),
    is_pending=_awaits_report,
    is_due=lambda game: _awaits_report(game) and game.result is not None,
    delivered=lambda game: replace(game.header, reported=True),
)


def due_entries(game: Game) -> list[OutboxEntry]:
    return [entry for entry in _possible_entries(game.header) if entry.is_due(game)]


def _possible_entries(header: GameHeader) -> tuple[OutboxEntry, ...]:
    """A game of guests is spared the asking at each move."""
    return (TO_LADDER, TO_TOURNAMENT) if header.has_registered_players or header.tournament else ()


def offer_milliseconds(game: Game, settings: Settings) -> int:
    """How long a challenge or a rematch on this game's terms stands."""
    turn = game.header.options.turn_seconds
    return max(turn * 1000 if turn else WEEK_MS, int(settings.abandon_seconds * 1000))


def expires_at(game: Game, settings: Settings) -> int | None:
    if any(entry.is_pending(game) for entry in _possible_entries(game.header)):
        return None
    if game.header.deleted:
        return game.header.created_at
    if not settings.keep_days:
        return None
    header, keep = game.header, int(settings.keep_days * DAY_MS)
    if header.rematch:  # the offer is accepted through this game
        keep = max(keep, offer_milliseconds(game, settings))
    elif header.reserved and not header.rated and game.status == "waiting":
        keep += offer_milliseconds(game, settings)
    return max(game.updated_at, game.deadline or 0) + keep


class DueDelivery(NamedTuple):
    """When any of this changes, its job is filed anew."""

    turn: str
    webhook_id: str
    retry_at: int  # or 0


def deliveries_of(game: Game) -> dict[int, DueDelivery]:
    return {
        seat: DueDelivery(turn, webhook.id, webhook.retry_at if webhook.failing == turn else 0)
        for seat, webhook in game.header.webhooks.items()
        if (turn := game.turn_label(seat)) and turn != webhook.told
    }


def delivery_change(game: Game, seat: int, need: DueDelivery | None) -> IndexChange:
    job = DELIVERY.job(f"{game.id}.{seat}", owner=game.header.client)
    return job.index_change((need.retry_at or game.updated_at) if need else None)


class Needs(NamedTuple):
    due: dict[JobKind, int]
    outbox: Sequence[OutboxEntry] = ()
    listed: Status | None = None  # in the lobby
    deliveries: Mapping[int, DueDelivery] = {}  # by seat


NO_NEEDS = Needs(due={})


def needs_of(game: Game, settings: Settings) -> Needs:
    header, status, outbox = game.header, game.status, due_entries(game)
    if status == "playing":
        # A fixed time, so that a move need not rewrite it. The job finds the true expiry.
        due = {UPKEEP: header.created_at + int((settings.keep_days or IDLE_DAYS) * DAY_MS)}
    elif status == "waiting" and (header.options.public or header.reserved):
        due = {UPKEEP: game.updated_at}  # the job knows who is still present, and puts itself off
    elif status == "finished":
        # To be packed, as soon as its outbox is empty.
        due = {UPKEEP: game.updated_at + (REMINDER_MILLISECONDS if outbox else 0)}
    else:
        due = {UPKEEP: expires_at(game, settings) or game.updated_at + IDLE_DAYS * DAY_MS}
    if game.deadline is not None:
        due[CLOCK] = game.deadline
    if game.bot_to_move:
        due[BOT_MOVE] = game.updated_at
    hidden = not header.options.public or (header.reserved and not game.match)
    deliveries = deliveries_of(game) if header.webhooks else NO_NEEDS.deliveries
    return Needs(due=due, outbox=outbox, listed=None if hidden else status, deliveries=deliveries)


def job_change(game: Game, kind: JobKind, due: int | None) -> IndexChange:
    return kind.job(game.id, owner=game.header.client).index_change(due)


def changes(game: Game, before: Needs, after: Needs) -> list[IndexChange]:
    found = []
    for kind in {**before.due, **after.due}:
        old, new = before.due.get(kind), after.due.get(kind)
        if kind is CLOCK and old and new and new > old:
            # Workers will look at the old time and find the new, so a move need not wake them.
            found.append(CLOCK.job(game.id).index_change(new, announce=False))
        elif new != old or kind is BOT_MOVE:  # the next bot's turn may begin in the same instant
            found.append(job_change(game, kind, new))
    for entry in after.outbox:  # only its handler removes it
        if entry not in before.outbox:
            found.append(job_change(game, entry.kind, game.updated_at))
    if after.deliveries != before.deliveries:
        for seat in {*before.deliveries, *after.deliveries}:
            if (need := after.deliveries.get(seat)) != before.deliveries.get(seat):
                found.append(delivery_change(game, seat, need))
    if after.listed != before.listed:
        found += _lobby_changes(game, after.listed)
    return found


def removals(game: Game) -> list[IndexChange]:
    """Of all that the game can have in any index."""
    jobs = [job_change(game, kind, None) for kind in (CLOCK, BOT_MOVE, UPKEEP)]
    return jobs + _lobby_changes(game, None)


def _lobby_changes(game: Game, listed: Status | None) -> list[IndexChange]:
    return [
        IndexChange(
            key=keys.lobby(game.id[:2], name),
            member=lobby.sort_key(game.header.created_at, game.id),
            change=0 if listed and name in ("all", listed) else "remove",
        )
        for name in LISTS
    ]
