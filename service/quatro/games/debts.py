"""What a game owes to other hash slots, which its own commit cannot reach."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum

from quatro.jobs.job import Kind
from quatro.jobs.lanes import TASKS
from quatro.model import Header, Table


@dataclass(frozen=True, kw_only=True)
class Debt:
    kind: Kind
    is_unpaid: Callable[[Table], bool]  # the game does not expire while this holds
    is_due: Callable[[Table], bool]
    struck_out: Callable[[Table], Header]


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
    # Of the games that only release 1.0 had to do with, the rated ones get their Records.
    is_ours = header.edition > 1 or header.told or header.invited
    return Stage.ENDED if is_ours or header.rated else Stage.NOTHING


def awaits_count(table: Table) -> bool:
    return table.header.rated and bool(table.match) and not table.header.counted


def _ladder_is_due(table: Table) -> bool:
    return table.header.told < stage_of(table) or (bool(table.result) and awaits_count(table))


def _ladder_paid(table: Table) -> Header:
    counted = table.header.counted or (bool(table.result) and awaits_count(table))
    return replace(table.header, told=int(stage_of(table)), counted=counted)


LADDER = Debt(  # ratings, Records and Notices
    kind=Kind("ladder", TASKS),
    is_unpaid=lambda table: awaits_count(table) or _ladder_is_due(table),
    is_due=_ladder_is_due,
    struck_out=_ladder_paid,
)

TOURNAMENT = Debt(
    kind=Kind("report", TASKS),
    is_unpaid=lambda table: _awaits_report(table.header),
    is_due=lambda table: _awaits_report(table.header) and table.result is not None,
    struck_out=lambda table: replace(table.header, reported=True),
)

DEBTS = (LADDER, TOURNAMENT)


def unpaid(table: Table) -> list[Debt]:
    return [debt for debt in _possible(table.header) if debt.is_unpaid(table)]


def due(table: Table) -> list[Debt]:
    return [debt for debt in _possible(table.header) if debt.is_due(table)]


def _awaits_report(header: Header) -> bool:
    return header.tournament is not None and not header.reported


def _possible(header: Header) -> tuple[Debt, ...]:
    """A game of guests is spared the asking at each move."""
    return DEBTS if header.has_players or header.tournament else ()
