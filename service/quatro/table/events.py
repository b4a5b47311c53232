"""Stored events, which are short lists with every secret in them, as one viewer may see them."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import orjson

from quatro.rules import ACTION, CODE, COLOR, NUMBER, TILES, Event

TILE: tuple[dict[str, Any], ...] = tuple(
    {"code": CODE[tile], "color": COLOR[tile], "number": NUMBER[tile], "action": ACTION[tile]}
    for tile in TILES
)
EVERY_SEAT = -1  # the viewer of a replay
HIDDEN = ("drew", "exchanged", "taken")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def timestamp(milliseconds: int | None) -> str | None:
    if milliseconds is None:
        return None
    moment = _EPOCH + timedelta(milliseconds=milliseconds)
    return moment.isoformat(timespec="milliseconds")[:-6] + "Z"


def seen_by(event: Event, viewer: int | None) -> Event:
    """The event with None for each tile that the viewer may not see."""
    if event[0] in HIDDEN and viewer not in (event[1], EVERY_SEAT):
        return (event[0], event[1], [None] * len(event[2]))
    return event


def shown(event: Event, version: int, at: int, viewer: int | None) -> dict[str, Any]:
    fields = _fields(seen_by(event, viewer))
    return {"version": version, "type": event[0], "at": timestamp(at), **fields}


def with_round(rounds: bytes, ended: Event) -> bytes:
    """A Game's `rounds`, as JSON, with one more."""
    summary = _fields(ended)
    del summary["board"]
    return rounds[:-1] + b"," * (rounds != b"[]") + orjson.dumps(summary) + b"]"


def _fields(event: Event) -> dict[str, Any]:
    match event:
        case ("placed", seat, tile, column, row, pushed):
            where = {"seat": seat, "tile": TILE[tile], "column": column, "row": row}
            return {**where, "pushed_out": None if pushed is None else TILE[pushed]}
        case ("drew" | "exchanged" | "taken", seat, tiles):
            visible = None if None in tiles else _tiles(tiles)
            return {"seat": seat, "count": len(tiles), "tiles": visible}
        case ("turn_started", seat, deadline):
            return {"seat": seat, "deadline": timestamp(deadline)}
        case ("swapped", seat, columns):
            return {"seat": seat, "columns": columns}
        case ("joined", seat, name):
            return {"seat": seat, "name": name}
        case ("left", seat, reason):
            return {"seat": seat, "reason": reason}
        case ("round_started", number, board):
            return {"round": number, "board": [_tiles(stack) for stack in board]}
        case ("round_ended", winner, points, line, board):
            ending = {"winner": winner, "points": points, "line": line and _line(line)}
            return {**ending, "board": [_tiles(stack) for stack in board]}
        case ("finished", (winners, reason)):
            return {"result": {"winners": winners, "reason": reason}}
        case ("rematch", game):
            return {"game": game}
    raise ValueError(f"Unknown event {event[0]}")


def _tiles(tiles: Iterable[int]) -> list[dict[str, Any]]:
    return [TILE[tile] for tile in tiles]


def _line(line: Sequence[Any]) -> dict[str, Any]:
    return {"match": line[0], "cells": [{"column": column, "row": row} for column, row in line[1]]}
