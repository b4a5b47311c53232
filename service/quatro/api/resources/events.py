"""Following a game, by polling or as a stream."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Self

from quatro.api.http import answers
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.credentials import Credential, Viewer, caller_of
from quatro.api.http.fields import Text, one_of, version
from quatro.api.http.inputs import Query, optional
from quatro.api.http.lasting import Held, Stream
from quatro.api.http.queries import TimedQuery
from quatro.api.http.resource import GAME_IN_PATH, Resource
from quatro.api.http.waits import Wait
from quatro.api.resources.game_answers import setting_of, view_of
from quatro.api.resources.games import watch
from quatro.api.resources.log_answers import answer_from_log, is_long, stretches
from quatro.errors import Code, Refusal
from quatro.games import playing
from quatro.games.playing import guest_with_key
from quatro.games.waiting import Seen
from quatro.model.events import Entry
from quatro.players.credentials import Caller
from quatro.views import projection, replay
from quatro.views.schemas import Update
from quatro.views.text.game import update_text

resource = Resource("games", path_parameters=GAME_IN_PATH)

OPENING, HEARTBEAT = b"retry: 1000\n: open\n\n", b": heartbeat\n\n"
_AFTER = "The last version that you have seen, 0 by default."


class EventsQuery(TimedQuery):
    after = optional(version(), _AFTER, default=0)
    wait = optional(one_of(("change",)), "Hold the answer until there is a later version.")


class StreamQuery(Query):
    after = optional(version(), _AFTER, default=0)
    key = optional(Text(1, 100), "The key from a seat's `stream_url`, in place of its token.")


@dataclass(repr=False)
class Follower(Credential):
    """A Viewer who may show a stream key instead, and who says how far they have got."""

    required = False
    path_needs = ("id",)

    caller: Caller
    seen: Seen
    after: int

    @classmethod
    def verify(cls, call: Call) -> Self:
        service, game_id, caller = call.service, call.path["id"], caller_of(call)
        query: StreamQuery = call.environ["quatro.query"]
        key = None if caller.token else query.key
        if key and "." in key:
            caller, key = service.players.identify_by_key(key, game_id), None
        name, after = "after", query.after
        if last_id := call.environ.get("HTTP_LAST_EVENT_ID", "").strip():
            if not (last_id.isascii() and last_id.isdigit() and len(last_id) < 10):
                raise Refusal.of_fields({"Last-Event-ID": ["Give the `id` of the last message."]})
            name, after = "Last-Event-ID", int(last_id)
        table = service.games.get(game_id)
        caller = guest_with_key(table, key) if key else caller
        seen = Seen(table, playing.look(service.games, caller, table))
        _check_exists(seen, after, name)
        return cls(caller=caller, seen=seen, after=after)


@resource.route("GET", "/v1/games/{id}/events", errors=[Code.RATE_LIMITED], cached=True)
def events(call: Call, who: Viewer, query: EventsQuery, id: str) -> Answer[Update]:
    """Get a game's events

    You get those after version `after`, with the game as they leave it. They are enough to draw
    and animate a game with no knowledge of the rules.
    """
    service, caller, after = call.service, who.caller, query.after
    _check_exists(who.seen, after, "after")
    if not query.wait or not query.timeout or who.seen.version > after:
        return _answer_update(call, caller, who.seen, after)
    call.spend("wait")
    wait = watch(call, caller, id)

    def at_next_change() -> Answer[Update]:
        seen = wait.until(lambda now: now.version > after, query.timeout)
        return service.waiters.read(call.client, lambda: _answer_update(call, caller, seen, after))

    return Held(call, at_next_change)


@resource.route("GET", "/v1/games/{id}/stream", limit="wait")
def stream(call: Call, who: Follower, query: StreamQuery, id: str) -> Stream[Update]:
    """Stream a game's events

    These are server-sent events. Each message is an Update, and its `id` is `game.version`. The
    stream starts after `Last-Event-ID`, or else after `after`. It sends a comment every 15
    seconds, and closes after the game's end. A reconnect that has seen the end gets 204.
    """
    if who.seen.table.result and who.seen.version == who.after:
        return Stream(call, None)
    if is_long(who.seen.table, who.after):
        call.begin_costly()
    wait = watch(call, who.caller, id)
    return Stream(call, _messages(call, wait, who.caller, who.after))


def _messages(call: Call, wait: Wait[Seen], caller: Caller, after: int) -> Iterator[bytes]:
    service = call.service
    as_text = answers.asks_for_text(call.environ)
    # A carriage return keeps the connection alive, and shows as nothing at a terminal.
    opening, heartbeat = (b"\r", b"\r") if as_text else (OPENING, HEARTBEAT)
    yield opening
    quiet = 0.95 * service.settings.heartbeat_seconds  # a nap can end a moment early
    spoke = time.monotonic()
    with suppress(Refusal):  # the client reconnects, and is told then
        while True:
            seen = wait.look()
            if seen.version > after:
                yield from answers.in_packets(_message(call, caller, seen, after))
                call.end_costly()
                yield b""  # or the server would keep the message for as long as the stream idles
                after, spoke = seen.version, time.monotonic()
            elif time.monotonic() - spoke >= quiet:
                spoke = time.monotonic()
                yield heartbeat
            if seen.table.result or seen.version < after:
                return
            del seen
            if not wait.nap(service.settings.heartbeat_seconds - (time.monotonic() - spoke)):
                return


def _message(call: Call, caller: Caller, seen: Seen, after: int) -> list[bytes]:
    table, update = seen.table, partial(_update, call, caller, seen)
    if is_long(table, after):
        with call.costly_turn(refusable=False) as pause:
            data = update(stretches(call, table, after, pause))
    else:
        data = call.service.waiters.read(call.client, lambda: update(stretches(call, table, after)))
    if answers.asks_for_text(call.environ):
        return [*data, b"\n"]
    return [b"id: %d\ndata: " % seen.version, *data, b"\n\n"]


def _answer_update(call: Call, caller: Caller, seen: Seen, after: int) -> Answer[Update]:
    return answer_from_log(call, caller, seen, after, partial(_update, call, caller, seen))


def _update(call: Call, caller: Caller, seen: Seen, log: Iterable[Sequence[Entry]]) -> list[bytes]:
    game = view_of(call, caller, seen)
    if not answers.asks_for_text(call.environ):
        return replay.update(game, log)
    events = (projection.events(stretch, seen.seat) for stretch in log)
    return [part.encode() for part in update_text(game, setting_of(call, seen.table), events)]


def _check_exists(seen: Seen, after: int, name: str) -> None:
    if after > seen.version:
        raise Refusal.of_range(
            name, f"The game is only at version {seen.version}.", least=0, most=seen.version
        )
