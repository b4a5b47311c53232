"""A game's finished rounds, kept as JSON so that round 50 costs a move no more than round 1."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import orjson

from quatro.rules.events import RoundEnded

if TYPE_CHECKING:
    from quatro.table.views import RoundResult


@dataclass(frozen=True, slots=True)
class Rounds(Sequence["RoundResult"]):
    """It is parsed only if someone looks inside. `encode` puts it into an answer as it is."""

    json: bytes = b"[]"

    def __len__(self) -> int:
        return len(orjson.loads(self.json))

    def __iter__(self) -> Iterator[RoundResult]:
        yield from orjson.loads(self.json)

    def __getitem__(self, index: Any) -> Any:
        return orjson.loads(self.json)[index]

    def after(self, ended: RoundEnded) -> Rounds:
        comma = b"" if self.json == b"[]" else b","
        return Rounds(self.json[:-1] + comma + orjson.dumps(summary_of(ended)) + b"]")


def summary_of(ended: RoundEnded) -> RoundResult:
    summary: RoundResult = {"winner": ended.winner, "points": ended.points, "line": None}
    if ended.line:
        summary["line"] = {
            "match": ended.line.match,
            "cells": [{"column": column, "row": row} for column, row in ended.line.cells],
        }
    return summary


def encode(view: object) -> bytes:
    """Any view as JSON."""
    return orjson.dumps(view, default=_as_it_is, option=orjson.OPT_PASSTHROUGH_DATACLASS)


def _as_it_is(value: object) -> orjson.Fragment:
    if not isinstance(value, Rounds):
        raise TypeError(f"A view cannot hold a {type(value).__name__}")
    return orjson.Fragment(value.json)
