"""What a game owes to other hash slots, which its own commit cannot reach."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from quatro.jobs.job import Kind
from quatro.jobs.lanes import TASKS
from quatro.table import Header, Table


@dataclass(frozen=True, kw_only=True)
class Debt:
    kind: Kind
    is_unpaid: Callable[[Table], bool]  # the game does not expire while this holds
    is_due: Callable[[Table], bool]
    struck_out: Callable[[Header], Header]


RATING = Debt(
    kind=Kind("rating", TASKS),
    is_unpaid=lambda table: table.header.rated and bool(table.match) and not table.header.counted,
    is_due=lambda table: table.result is not None,
    struck_out=lambda header: replace(header, counted=True),
)

DEBTS = (RATING,)


def unpaid(table: Table) -> list[Debt]:
    return [debt for debt in DEBTS if debt.is_unpaid(table)]


def due(table: Table) -> list[Debt]:
    return [debt for debt in DEBTS if debt.is_due(table) and debt.is_unpaid(table)]
