"""A game's finished rounds, kept as JSON so that round 50 costs a move no more than round 1.

The typed dicts here are schemas of the API, so their docstrings are part of the spec.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypedDict

import orjson

from quatro.rules.events import RoundEnded, RoundReason


class Cell(TypedDict):
    """A place on the board."""

    column: Annotated[int, "The column, from 0 on the left to 6."]
    row: Annotated[int, "The row, from 0 at the bottom to 5."]


class Line(TypedDict):
    """Four in a row."""

    match: Annotated[Literal["color", "number"], "What the four tiles share."]
    cells: Annotated[list[Cell], "The four cells, from one end of the line to the other."]


class RoundResult(TypedDict):
    """A round that was played out."""

    winner: Annotated[int | None, "The seat that made a line. It is null in a draw."]
    points: Annotated[int, "What the winner scored for this round."]
    line: Annotated[Line | None, "The line that won the round. It is null in a draw."]
    reason: Annotated[
        RoundReason,
        "Why the round ended. A `line` wins it. It is drawn with `no_moves` when no tile in a hand "
        "or the bag fits, or else at the `turn_limit`.",
    ]


@dataclass(frozen=True, slots=True)
class RoundResults(Sequence[RoundResult]):
    """An immutable sequence of the finished rounds' results, held as a JSON array.

    The JSON is parsed only if someone looks inside. A view passes it on as it is.
    """

    json: bytes = b"[]"

    def __len__(self) -> int:
        return len(orjson.loads(self.json))

    def __iter__(self) -> Iterator[RoundResult]:
        yield from orjson.loads(self.json)

    def __getitem__(self, index: Any) -> Any:
        return orjson.loads(self.json)[index]

    @property
    def lacks_reasons(self) -> bool:
        """Return True if there are rounds, and a release before 3.0.0 stored them."""
        return self.json != b"[]" and b'"reason"' not in self.json

    def with_reasons(self, reasons: Sequence[RoundReason]) -> RoundResults:
        """Return a copy with these reasons. Raise ValueError unless there is one for each round."""
        pairs = zip(self, reasons, strict=True)
        return RoundResults(orjson.dumps([{**each, "reason": reason} for each, reason in pairs]))

    def with_round(self, ended: RoundEnded) -> RoundResults:
        """Return a copy with the result of the round that has just ended added at the end."""
        comma = b"" if self.json == b"[]" else b","
        return RoundResults(self.json[:-1] + comma + orjson.dumps(to_round_result(ended)) + b"]")


def to_round_result(ended: RoundEnded) -> RoundResult:
    """Return a round's winner, points, line and reason as the API shows them."""
    summary: RoundResult = {
        "winner": ended.winner,
        "points": ended.points,
        "line": None,
        "reason": ended.reason,
    }
    if ended.line:
        summary["line"] = {
            "match": ended.line.match,
            "cells": [{"column": column, "row": row} for column, row in ended.line.cells],
        }
    return summary
