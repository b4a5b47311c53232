"""Following a game, by polling or as a stream."""

import time
from collections.abc import Iterator
from contextlib import suppress

import orjson
from flask import Response

from quatro.api.http import event_shapes
from quatro.api.http.call import Call, seen
from quatro.api.http.endpoint import Endpoint, Query
from quatro.api.http.fields import Choice, Text, Whole, described
from quatro.api.http.held import Held
from quatro.api.resources.games import WAIT_SECONDS, TimedQuery
from quatro.api.resources.moves import MOST_VERSION
from quatro.games import playing
from quatro.games.waiting import Wait
from quatro.players.credentials import Caller
from quatro.refusal import Refusal
from quatro.service import Service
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
    if "wait" not in call.query or not seconds or table.version > after:
        return call.json(_update(service, table, caller, after))

    def wait() -> Table:
        call.spend("wait")
        waiting = service.waiters.begin(game_id, caller, call.socket)
        return waiting.until(lambda now, _: now.version > after, seconds)

    def answer(latest: Table) -> Response:
        with service.waiters.readers:
            return call.json(_update(service, latest, caller, after))

    return Held(wait, answer)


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
    quiet = 0.95 * service.settings.heartbeat_seconds  # a nap can end a moment early
    spoke = time.monotonic()
    with suppress(Refusal):  # the client reconnects, and is told then
        while True:
            table, _ = wait.look()
            if table.version > after:
                yield _message(service, table, caller, after)
                yield b""  # or the server would keep the message for as long as the stream idles
                after, spoke = table.version, time.monotonic()
            elif time.monotonic() - spoke >= quiet:
                spoke = time.monotonic()
                yield b": heartbeat\n\n"
            if table.result or table.version < after:
                return
            del table
            if not wait.nap(service.settings.heartbeat_seconds - (time.monotonic() - spoke)):
                return


def _message(service: Service, table: Table, caller: Caller, after: int) -> bytes:
    with service.waiters.readers:
        update = _update(service, table, caller, after)
    return b"id: %d\ndata: %s\n\n" % (table.version, orjson.dumps(update))


def _update(service: Service, table: Table, caller: Caller, after: int) -> view.View:
    seat = caller.seat_at(table)
    log = service.tables.log(table, after)
    return {"events": view.events(log, seat), "game": seen(table, caller, seat)}


def _check_seen(table: Table, after: int, name: str) -> None:
    if after > table.version:
        raise Refusal.of_fields({name: [f"The game is only at version {table.version}."]})
