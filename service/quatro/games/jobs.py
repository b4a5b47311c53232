"""The jobs and lobby places that a game's state calls for. They are committed with that state.

A commit reaches only the game's own hash slot. What the ladder or a tournament must learn is
therefore an outbox entry: the commit files a job, which delivers it and notes that in the header.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from quatro.model import Header, Status, Table
from quatro.settings import Settings
from quatro.store import keys, lobby
from quatro.store.clock import DAY, WEEK
from quatro.store.games import IndexChange
from quatro.store.queues import BOTS, CLOCKS, GENERAL, Kind

IDLE_DAYS = 30  # between the upkeep jobs of a game that has no expiry
REMINDER_MILLISECONDS = 60_000  # until a finished game's outbox is looked at again
LISTS = ("all", "waiting", "playing", "finished")

CLOCK = Kind("clock", CLOCKS)
BOT_MOVE = Kind("bot_move", BOTS, has_owners=True)
UPKEEP = Kind("upkeep", GENERAL)  # every game has one, until it is deleted
DELIVERY = Kind("webhook", GENERAL, has_owners=True)  # one for each seat


@dataclass(frozen=True, kw_only=True)
class OutboxEntry:
    kind: Kind
    is_pending: Callable[[Table], bool]  # the game does not expire while this holds
    is_due: Callable[[Table], bool]
    delivered: Callable[[Table], Header]


class Stage(IntEnum):
    """How much there is to tell a game's registered players."""

    NOTHING = 0
    INVITED = 1
    STARTED = 2
    ENDED = 3


def stage_of(table: Table) -> Stage:
    header = table.header
    if not header.has_players or not (table.match or header.invited):
        return Stage.NOTHING
    if not table.result:
        return Stage.STARTED if table.match else Stage.INVITED
    return Stage.NOTHING if predates_notices(header) and not header.rated else Stage.ENDED


def predates_notices(finished: Header) -> bool:
    """Only release 1.0 had to do with it. It gets no Notices, and Records only if it is rated."""
    return finished.edition == 1 and not finished.told and not finished.invited


def awaits_count(table: Table) -> bool:
    return table.header.rated and bool(table.match) and not table.header.counted


def _ladder_is_due(table: Table) -> bool:
    return table.header.told < stage_of(table) or (bool(table.result) and awaits_count(table))


def _ladder_has_it(table: Table) -> Header:
    counted = table.header.counted or (bool(table.result) and awaits_count(table))
    return replace(table.header, told=int(stage_of(table)), counted=counted)


def _awaits_report(table: Table) -> bool:
    return table.header.tournament is not None and not table.header.reported


TO_LADDER = OutboxEntry(  # ratings, Records and Notices
    kind=Kind("ladder", GENERAL),
    is_pending=lambda table: awaits_count(table) or _ladder_is_due(table),
    is_due=_ladder_is_due,
    delivered=_ladder_has_it,
)

TO_TOURNAMENT = OutboxEntry(
    kind=Kind("report", GENERAL),
    is_pending=_awaits_report,
    is_due=lambda table: _awaits_report(table) and table.result is not None,
    delivered=lambda table: replace(table.header, reported=True),
)


def due_entries(table: Table) -> list[OutboxEntry]:
    return [entry for entry in _possible_entries(table.header) if entry.is_due(table)]


def _possible_entries(header: Header) -> tuple[OutboxEntry, ...]:
    """A game of guests is spared the asking at each move."""
    return (TO_LADDER, TO_TOURNAMENT) if header.has_players or header.tournament else ()


def offer_milliseconds(table: Table, settings: Settings) -> int:
    """How long a challenge or a rematch on this game's terms stands."""
    turn = table.header.options.turn_seconds
    return max(turn * 1000 if turn else WEEK, int(settings.abandon_seconds * 1000))


def expires_at(table: Table, settings: Settings) -> int | None:
    if any(entry.is_pending(table) for entry in _possible_entries(table.header)):
        return None
    if table.header.deleted:
        return table.header.created_at
    if not settings.keep_days:
        return None
    header, keep = table.header, int(settings.keep_days * DAY)
    if header.rematch:  # the offer is accepted through this game
        keep = max(keep, offer_milliseconds(table, settings))
    elif header.reserved and not header.rated and table.status == "waiting":
        keep += offer_milliseconds(table, settings)
    return max(table.updated_at, table.deadline or 0) + keep


class DueDelivery(NamedTuple):
    """When any of this changes, its job is filed anew."""

    turn: str
    webhook_id: str
    retry_at: int  # or 0


def deliveries_of(table: Table) -> dict[int, DueDelivery]:
    return {
        seat: DueDelivery(turn, webhook.id, webhook.retry_at if webhook.failing == turn else 0)
        for seat, webhook in table.header.webhooks.items()
        if (turn := table.turn_of(seat)) and turn != webhook.told
    }


def delivery_change(table: Table, seat: int, need: DueDelivery | None) -> IndexChange:
    job = DELIVERY.job(f"{table.id}.{seat}", owner=table.header.client)
    return job.due_at((need.retry_at or table.updated_at) if need else None)


class Needs(NamedTuple):
    due: dict[Kind, int]
    outbox: Sequence[OutboxEntry] = ()
    listed: Status | None = None  # in the lobby
    deliveries: Mapping[int, DueDelivery] = {}  # by seat


NO_NEEDS = Needs(due={})


def needs_of(table: Table, settings: Settings) -> Needs:
    header, status, outbox = table.header, table.status, due_entries(table)
    if status == "playing":
        # A fixed time, so that a move need not rewrite it. The job finds the true expiry.
        due = {UPKEEP: header.created_at + int((settings.keep_days or IDLE_DAYS) * DAY)}
    elif status == "waiting" and (header.options.public or header.reserved):
        due = {UPKEEP: table.updated_at}  # the job knows who is still present, and puts itself off
    elif status == "finished":
        # To be packed, as soon as its outbox is empty.
        due = {UPKEEP: table.updated_at + (REMINDER_MILLISECONDS if outbox else 0)}
    else:
        due = {UPKEEP: expires_at(table, settings) or table.updated_at + IDLE_DAYS * DAY}
    if table.deadline is not None:
        due[CLOCK] = table.deadline
    if table.bot_to_move:
        due[BOT_MOVE] = table.updated_at
    hidden = not header.options.public or (header.reserved and not table.match)
    deliveries = deliveries_of(table) if header.webhooks else NO_NEEDS.deliveries
    return Needs(due=due, outbox=outbox, listed=None if hidden else status, deliveries=deliveries)


def job_change(table: Table, kind: Kind, due: int | None) -> IndexChange:
    return kind.job(table.id, owner=table.header.client).due_at(due)


def changes(table: Table, before: Needs, after: Needs) -> list[IndexChange]:
    found = []
    for kind in {**before.due, **after.due}:
        old, new = before.due.get(kind), after.due.get(kind)
        if kind is CLOCK and old and new and new > old:
            # Workers will look at the old time and find the new, so a move need not wake them.
            found.append(CLOCK.job(table.id).due_at(new, announce=False))
        elif new != old or kind is BOT_MOVE:  # the next bot's turn may begin in the same instant
            found.append(job_change(table, kind, new))
    for entry in after.outbox:  # only its handler removes it
        if entry not in before.outbox:
            found.append(job_change(table, entry.kind, table.updated_at))
    if after.deliveries != before.deliveries:
        for seat in {*before.deliveries, *after.deliveries}:
            if (need := after.deliveries.get(seat)) != before.deliveries.get(seat):
                found.append(delivery_change(table, seat, need))
    if after.listed != before.listed:
        found += _lobby_changes(table, after.listed)
    return found


def removals(table: Table) -> list[IndexChange]:
    """Of all that the game can have in any index."""
    jobs = [job_change(table, kind, None) for kind in (CLOCK, BOT_MOVE, UPKEEP)]
    return jobs + _lobby_changes(table, None)


def _lobby_changes(table: Table, listed: Status | None) -> list[IndexChange]:
    return [
        IndexChange(
            key=keys.lobby(table.id[:2], name),
            member=lobby.place(table.header.created_at, table.id),
            change=0 if listed and name in ("all", listed) else "remove",
        )
        for name in LISTS
    ]
