"""A finished game with every secret in it."""

from collections.abc import Iterable, Iterator
from typing import cast

from quatro.table import event_views, projection, views
from quatro.table.events import Entry
from quatro.table.projection import EVERY_SEAT
from quatro.table.table import Table

FORMAT = 1
AFTER_THE_END = ("rematch", "rematch_declined")  # a replay stops at `finished`


def build(table: Table, log: Iterable[Entry]) -> event_views.Replay:
    table.check_finished("its replay")
    header, game = table.header, projection.game(table, None)
    assert game["result"]
    events = events_in(log)
    return {
        "format": FORMAT,
        "id": game["id"],
        "custom": game["custom"],
        "commitment": game["commitment"],
        "options": game["options"],
        "seats": game["seats"],
        "rounds": game["rounds"],
        "result": game["result"],
        "seed": header.seed,
        "setup": cast(views.Setup, header.setup.to_dict()) if header.setup else None,
        "opener": header.opener,
        "moves": list(steps_in(events)),
        "events": events,
    }


def events_in(log: Iterable[Entry]) -> list[event_views.Event]:
    events = projection.events(log, EVERY_SEAT)
    return [event for event in events if event["type"] not in AFTER_THE_END]


def steps_in(
    events: Iterable[event_views.Event], started: bool = False
) -> Iterator[views.ReplayStep]:
    for event in events:
        move: views.Move
        if event["type"] == "placed":
            move = {"type": "place", "tile": event["tile"]["code"], "column": event["column"]}
        elif event["type"] == "swapped":
            move = {"type": "swap", "columns": event["columns"]}
        elif event["type"] == "exchanged" and event["tiles"]:
            move = {"type": "exchange", "tile": event["tiles"][0]["code"]}
        elif event["type"] == "left" and started:
            reason = event["reason"]
            yield {"version": event["version"], "seat": event["seat"], "move": None, "left": reason}
            continue
        else:
            started = started or event["type"] == "round_started"
            continue
        yield {"version": event["version"], "seat": event["seat"], "move": move, "left": None}
