"""The API's events as those of the rules."""

from collections.abc import Iterable, Mapping
from typing import Any

from quatro.rules.events import (
    Drew,
    Event,
    Exchanged,
    Placed,
    RoundStarted,
    Swapped,
    Taken,
    TurnStarted,
)
from quatro.rules.tiles import Tile, tile_of

_HAND_CHANGES = {kind.type: kind for kind in (Drew, Exchanged, Taken)}


def of_this_round(events: Iterable[Any]) -> list[Event]:
    """Those that the rules know, from the last round's start. Each is a model or parsed JSON."""
    found: list[Event] = []
    for shown in reversed(list(events)):
        if event := _event(shown if isinstance(shown, Mapping) else shown.model_dump()):
            found.append(event)
        if isinstance(event, RoundStarted):
            return found[::-1]
    if found:
        raise ValueError("The events must go back to the start of the round")
    return []


def _event(shown: Mapping[str, Any]) -> Event | None:
    match shown["type"]:
        case "round_started":
            return RoundStarted(number=shown["round"], board=[*map(_tiles, shown["board"])])
        case "turn_started":
            return TurnStarted(seat=shown["seat"])
        case "placed":
            return Placed(
                seat=shown["seat"],
                tile=tile_of(shown["tile"]["code"]),
                column=shown["column"],
                row=shown["row"],
                pushed_out=tile_of(shown["pushed_out"]["code"]) if shown["pushed_out"] else None,
            )
        case "swapped":
            return Swapped(seat=shown["seat"], columns=list(shown["columns"]))
        case kind if kind in _HAND_CHANGES:
            hidden = [None] * shown["count"]
            tiles = _tiles(shown["tiles"]) if shown["tiles"] else hidden
            return _HAND_CHANGES[kind](seat=shown["seat"], tiles=tiles)
    return None


def _tiles(shown: Iterable[Mapping[str, Any]]) -> list[Tile]:
    return [tile_of(tile["code"]) for tile in shown]
