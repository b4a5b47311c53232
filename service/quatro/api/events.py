"""Following a game, by polling or as a stream."""

import time
from collections.abc import Iterator
from contextlib import suppress

import orjson
from flask import Response

from quatro.api import event_shapes
from quatro.api.call import Call, seen
from quatro.api.endpoint import Endpoint, Query
from quatro.api.fields import Choice, Text, Whole, described
from quatro.api.games import WAIT_SECONDS, TimedQuery
from quatro.api.moves import MOST_VERSION
from quatro.api.service import Service
from quatro.games import playing
from quatro.games.credentials import Caller
from quatro.games.waiting import Wait
from quatro.refusal import Refusal
from quatro.table import Table, view


class AfterQuery(Query):
    after = Whole(
        0, MOST_VERSION, **described("The last version that you have seen; 0 by default.")
    )


class EventsQuery(AfterQuery, TimedQuery):
    wait = Choice("change", **described("Answer when there is an event."))


class StreamQuery(AfterQuery):
    key = Text(1, 100, **described("From a seat's `stream_url`, in place of its token."))


@Endpoint(
    *("GET", "/v1/games/{id}/events", "games.events", event_shapes.Update),
    query=EventsQuery,
    token="optional",
    errors=("rate_limited",),
)
def events(call: Call, game_id: str) -> Response:
    """Get a game's events

    Those after version `after`, with the game as they leave it. They are enough to draw and
    animate a game with no knowledge of the rules.
    """
    caller, service, after = call.caller(), call.service, call.query.get("after", 0)
    table, _ = playing.look(service.tables, caller, game_id)
    _check_seen(table, after, "after")
    seconds = call.query.get("timeout", WAIT_SECONDS)
    if "wait" in call.query and seconds and table.version == after:
        call.spend("wait")
        wait = service.waiters.begin(game_id, caller, call.socket)
        table = wait.until(lambda now, _: now.version > after, seconds) or table
    return call.json(_update(service, table, caller, after))


@Endpoint(
    *("GET", "/v1/games/{id}/stream", "games.stream", event_shapes.Update),
    query=StreamQuery,
    token="optional",
    limit="wait",
    streams=True,
)
def stream(call: Call, game_id: str) -> Response:
    """Stream a game's events

    Server-sent events. Each message is an Update, and its `id` is `game.version`. The stream
    starts after `Last-Event-ID`, or else `after`; sends a comment every 15 seconds; and closes
    after the game's end. A reconnect that has seen the end gets 204.
    """
    caller, service = call.caller(), call.service
    if "key" in call.query and not caller.token:
        key = call.query["key"]
        caller = (
            service.players.identify_by_key(key, game_id) if "." in key else Caller(stream_key=key)
        )
    name, after = "after", call.query.get("after", 0)
    if last_id := call.environ.get("HTTP_LAST_EVENT_ID", "").strip():
        if not (last_id.isascii() and last_id.isdigit() and len(last_id) < 10):
            raise Refusal.of_fields({"Last-Event-ID": ["Give the `id` of the last message."]})
        name, after = "Last-Event-ID", int(last_id)
    table, _ = playing.look(service.tables, caller, game_id)
    _check_seen(table, after, name)
    if table.result and table.version == after:
        return Response(status=204)
    wait = service.waiters.begin(game_id, caller, call.socket)
    # The header keeps nginx from holding messages back.
    response = Response(
        _messages(service, wait, caller, after),
        headers={"X-Accel-Buffering": "no"},
        mimetype="text/event-stream",
    )
    response.call_on_close(wait.close)
    return response


def _messages(service: Service, wait: Wait, caller: Caller, after: int) -> Iterator[bytes]:
    yield b"retry: 1000\n: open\n\n"
    # A little less than the nap, so that waking a moment early does not skip a heartbeat.
    quiet = service.settings.heartbeat_seconds - 0.9 * service.waiters.longest_nap
    spoke = time.monotonic()
    with suppress(Refusal):  # the client reconnects, and is told then
        for table, _ in wait.states():
            if table.version > after:
                with service.waiters.readers:
                    update = orjson.dumps(_update(service, table, caller, after))
                after, spoke = table.version, time.monotonic()
                yield b"id: %d\ndata: %s\n\n" % (after, update)
                del update
            elif time.monotonic() - spoke >= quiet:
                spoke = time.monotonic()
                yield b": heartbeat\n\n"
            if table.result or table.version < after:
                return


def _update(service: Service, table: Table, caller: Caller, after: int) -> view.View:
    seat = caller.seat_at(table)
    log = service.tables.log(table, after)
    return {"events": view.events(log, seat), "game": seen(table, caller, seat)}


def _check_seen(table: Table, after: int, name: str) -> None:
    if after > table.version:
        raise Refusal.of_fields({name: [f"The game is only at version {table.version}."]})
