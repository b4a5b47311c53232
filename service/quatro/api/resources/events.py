"""Following a game, by polling or as a stream."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Self, cast

from quatro.api import responses
from quatro.api.auth import Credential, Viewer, caller_of, game_in_path
from quatro.api.blueprint import GAME_IN_PATH, ApiBlueprint
from quatro.api.context import Request, admit_costly, one_at_a_time, request, service, spend
from quatro.api.fields import Text, one_of, version
from quatro.api.inputs import Query, TimedQuery, optional
from quatro.api.resources.game_responses import setting_of, view_of, watch
from quatro.api.resources.log_responses import is_long, log_response, stretches
from quatro.api.responses import EventStream, Response
from quatro.api.waiting import Wait
from quatro.errors import Code, Refusal
from quatro.games import playing
from quatro.games.playing import identify_guest_by_key
from quatro.games.waiting import SeenGame
from quatro.model.events import LogEntry
from quatro.players.credentials import Caller
from quatro.views import projection, replay
from quatro.views.schemas import Update
from quatro.views.text.game import update_text

blueprint = ApiBlueprint("events", __name__, tag="games", path_parameters=GAME_IN_PATH)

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
    needs_game = True

    caller: Caller
    seen: SeenGame
    after: int

    @classmethod
    def verify(cls, request: Request) -> Self:
        game_id, caller = game_in_path(request), caller_of(request)
        query = cast(StreamQuery, request.query)
        key = None if caller.token else query.key
        if key and "." in key:
            caller, key = service.players.identify_by_key(key, game_id), None
        name, after = "after", query.after
        if last_id := request.headers.get("Last-Event-ID", "").strip():
            if not (last_id.isascii() and last_id.isdigit() and len(last_id) < 10):
                raise Refusal.for_invalid_fields(
                    {"Last-Event-ID": ["Give the `id` of the last message."]}
                )
            name, after = "Last-Event-ID", int(last_id)
        game = service.games.get(game_id)
        caller = identify_guest_by_key(game, key) if key else caller
        seen = SeenGame(game, playing.mark_present(service.games, caller, game))
        _check_exists(seen, after, name)
        return cls(caller=caller, seen=seen, after=after)


@blueprint.get("/v1/games/<id>/events", errors=[Code.RATE_LIMITED], cached=True)
def events(who: Viewer, query: EventsQuery, id: str) -> Response[Update]:
    """Get a game's events

    You get those after version `after`, with the game as they leave it. They are enough to draw
    and animate a game with no knowledge of the rules.
    """
    caller, seen, after = who.caller, who.seen, query.after
    _check_exists(seen, after, "after")
    if not query.wait or not query.timeout or seen.version > after:
        return _update_response(caller, seen, after)
    spend("wait")
    with watch(caller, id) as wait:
        seen = wait.until(lambda now: now.version > after, query.timeout)
        return wait.read(partial(_update_response, caller, seen, after))


@blueprint.get("/v1/games/<id>/stream", limit="wait")
def stream(who: Follower, query: StreamQuery, id: str) -> EventStream[Update]:
    """Stream a game's events

    These are server-sent events. Each message is an Update, and its `id` is `game.version`. The
    stream starts after `Last-Event-ID`, or else after `after`. It sends a comment every 15
    seconds, and closes after the game's end. A reconnect that has seen the end gets 204.
    """
    if who.seen.game.result and who.seen.version == who.after:
        return EventStream(status=204)
    caught_up = admit_costly() if is_long(who.seen.game, who.after) else lambda: None
    wait = watch(who.caller, id)
    return responses.event_stream(_messages(wait, who.caller, who.after, caught_up))


def _messages(
    wait: Wait[SeenGame], caller: Caller, after: int, caught_up: Callable[[], None]
) -> Iterator[bytes]:
    # A carriage return keeps the connection alive, and shows as nothing at a terminal.
    opening, heartbeat = (b"\r", b"\r") if request.wants_text else (OPENING, HEARTBEAT)
    seconds, spoke = service.settings.heartbeat_seconds, time.monotonic()
    with wait, suppress(Refusal):  # the client reconnects, and is told then
        yield opening
        while True:
            seen = wait.look()
            if seen.version > after:
                yield _message(wait, caller, seen, after)
                caught_up()
                yield b""  # or the server would keep the message for as long as the stream idles
                after, spoke = seen.version, time.monotonic()
            elif time.monotonic() - spoke >= 0.95 * seconds:  # a nap can end a moment early
                spoke = time.monotonic()
                yield heartbeat
            if seen.game.result or seen.version < after:
                return
            del seen
            if not wait.nap(seconds - (time.monotonic() - spoke)):
                return


def _message(wait: Wait[SeenGame], caller: Caller, seen: SeenGame, after: int) -> bytes:
    def update() -> bytes:
        return b"".join(_update(caller, seen, stretches(seen.game, after)))

    if is_long(seen.game, after):
        with one_at_a_time():
            data = update()
    else:
        data = wait.read(update)
    return data + b"\n" if request.wants_text else b"id: %d\ndata: %s\n\n" % (seen.version, data)


def _update_response(caller: Caller, seen: SeenGame, after: int) -> Response[Update]:
    return log_response(caller, seen, after, partial(_update, caller, seen))


def _update(caller: Caller, seen: SeenGame, log: Iterable[Sequence[LogEntry]]) -> list[bytes]:
    game = view_of(caller, seen)
    if not request.wants_text:
        return replay.encode_update(game, log)
    events = (projection.event_views(stretch, seen.seat) for stretch in log)
    return [part.encode() for part in update_text(game, setting_of(seen.game), events)]


def _check_exists(seen: SeenGame, after: int, name: str) -> None:
    if after > seen.version:
        raise Refusal.for_out_of_range(
            name, f"The game is only at version {seen.version}.", minimum=0, maximum=seen.version
        )
