"""Serve a game's events, by polling or as a stream."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Self, cast

from quatro.api import responses
from quatro.api.auth import Credential, Viewer, game_id_in_path, identify_caller
from quatro.api.blueprint import GAME_IN_PATH, ApiBlueprint
from quatro.api.context import (
    Request,
    admit_costly_request,
    costly_step,
    count_against_limit,
    request,
    service,
)
from quatro.api.fields import Text, one_of, version
from quatro.api.inputs import Query, TimedQuery, optional
from quatro.api.resources.game_responses import game_view_for, text_context_for, watch_game
from quatro.api.resources.log_responses import is_log_long, log_chunks, log_response
from quatro.api.responses import EventStream, Response
from quatro.api.waiting import Wait
from quatro.errors import Code, Refusal
from quatro.games import playing
from quatro.games.playing import identify_guest_by_key
from quatro.games.waiting import SeenGame, check_version_reached
from quatro.model.events import LogEntry
from quatro.players.credentials import Caller
from quatro.views import projection, replay
from quatro.views.schemas import Update
from quatro.views.text.game import update_text

blueprint = ApiBlueprint("events", __name__, tag="games", path_parameters=GAME_IN_PATH)

OPENING = b"retry: 1000\n: open\n\n"
HEARTBEAT = b": heartbeat\n\n"
_AFTER_DESCRIPTION = "The last version that you have seen, 0 by default."


class EventsQuery(TimedQuery):
    """The query for a game's events: where to start, and whether to wait for more."""

    after = optional(version(), _AFTER_DESCRIPTION, default=0)
    wait = optional(one_of(("change",)), "Hold the answer until there is a later version.")


class StreamQuery(Query):
    """The query for a game's stream: where to start, and a key that stands in for a token."""

    after = optional(version(), _AFTER_DESCRIPTION, default=0)
    key = optional(Text(1, 100), "The key from a seat's `stream_url`, in place of its token.")


@dataclass(repr=False)
class Follower(Credential):
    """A viewer of a game's stream, with the last version that they have seen.

    Unlike a Viewer, they may send a stream key instead of a token.
    """

    required = False
    needs_game = True

    caller: Caller
    seen: SeenGame
    after: int

    @classmethod
    def verify(cls, request: Request) -> Self:
        """Identify the viewer by token or stream key, load the game, and find where to resume.

        `Last-Event-ID` overrides `after`, and a version that the game has not reached is refused.
        """
        game_id, caller = game_id_in_path(request), identify_caller(request)
        query = cast(StreamQuery, request.query)
        key = None if caller.token else query.key
        if key and "." in key:  # Only a registered player's key has a dot.
            caller, key = service.players.identify_by_key(key, game_id), None
        after_field, after = "after", query.after
        if last_id := request.headers.get("Last-Event-ID", "").strip():
            if not (last_id.isascii() and last_id.isdigit() and len(last_id) < 10):
                raise Refusal.for_invalid_fields(
                    {"Last-Event-ID": ["Give the `id` of the last message."]}
                )
            after_field, after = "Last-Event-ID", int(last_id)
        game = service.games.get(game_id)
        caller = identify_guest_by_key(game, key) if key else caller
        seen = SeenGame(game, playing.mark_present(service.games, caller, game))
        check_version_reached(seen.game, after, after_field)
        return cls(caller=caller, seen=seen, after=after)


@blueprint.get("/v1/games/<id>/events", errors=[Code.RATE_LIMITED], cached=True)
def events(who: Viewer, query: EventsQuery, id: str) -> Response[Update]:
    """Get a game's events

    You get those after version `after`, with the game as they leave it. They are enough to draw
    and animate a game with no knowledge of the rules.
    """
    caller, seen, after = who.caller, who.seen, query.after
    check_version_reached(seen.game, after, "after")
    if not query.wait or not query.timeout or seen.version > after:
        return _update_response(caller, seen, after)
    count_against_limit("wait")
    with watch_game(caller, id) as wait:
        seen = wait.until(lambda latest: latest.version > after, query.timeout)
        return wait.run_read(partial(_update_response, caller, seen, after))


@blueprint.get("/v1/games/<id>/stream", limit="wait")
def stream(who: Follower, query: StreamQuery, id: str) -> EventStream[Update]:
    """Stream a game's events

    These are server-sent events. Each message is an Update, and its `id` is `game.version`. The
    stream starts after `Last-Event-ID`, or else after `after`. It sends a comment every 15
    seconds, and closes after the game's end. A reconnect that has seen the end gets 204.
    """
    if who.seen.game.result and who.seen.version == who.after:
        return EventStream(status=204)
    # A long backlog makes the stream costly, but only until the backlog has been sent.
    release_costly = (
        admit_costly_request() if is_log_long(who.seen.game, who.after) else lambda: None
    )
    wait = watch_game(who.caller, id)
    return responses.event_stream(_stream_messages(wait, who.caller, who.after, release_costly))


def _stream_messages(
    wait: Wait[SeenGame], caller: Caller, after: int, release_costly: Callable[[], None]
) -> Iterator[bytes]:
    """Yield a stream's messages: an update for each change after `after`, with heartbeats between.

    The stream ends with the game, or when the wait is ended. `release_costly` is called after each
    update has been sent.
    """
    # A carriage return keeps the connection alive, and shows as nothing at a terminal.
    opening, heartbeat = (b"\r", b"\r") if request.wants_text else (OPENING, HEARTBEAT)
    heartbeat_seconds, last_sent = service.settings.heartbeat_seconds, time.monotonic()
    with wait, suppress(Refusal):  # The client reconnects, and gets the refusal then.
        yield opening
        while True:
            seen = wait.latest_state()
            if seen.version > after:
                yield _stream_message(wait, caller, seen, after)
                release_costly()
                # gunicorn holds on to the last piece, so without this empty one it would keep the
                # message in memory for as long as the stream idles.
                yield b""
                after, last_sent = seen.version, time.monotonic()
            elif time.monotonic() - last_sent >= 0.95 * heartbeat_seconds:
                # The margin is there because a sleep can end a moment early.
                last_sent = time.monotonic()
                yield heartbeat
            if seen.game.result or seen.version < after:
                return
            del seen  # Thousands of streams may be idle, so each holds as little as it can.
            if not wait.sleep(heartbeat_seconds - (time.monotonic() - last_sent)):
                return


def _stream_message(wait: Wait[SeenGame], caller: Caller, seen: SeenGame, after: int) -> bytes:
    """Return one stream message, with the game's events after version `after`."""

    def encode() -> bytes:
        """Read the log after version `after`, and return the encoded Update."""
        return b"".join(_encode_update(caller, seen, log_chunks(seen.game, after)))

    if is_log_long(seen.game, after):
        with costly_step():
            data = encode()
    else:
        data = wait.run_read(encode)
    return data + b"\n" if request.wants_text else b"id: %d\ndata: %s\n\n" % (seen.version, data)


def _update_response(caller: Caller, seen: SeenGame, after: int) -> Response[Update]:
    """Return a response with the game and its events after version `after`."""
    return log_response(caller, seen, after, partial(_encode_update, caller, seen))


def _encode_update(
    caller: Caller, seen: SeenGame, log: Iterable[Sequence[LogEntry]]
) -> list[bytes]:
    """Encode the game and the log's events as the caller sees them, in pieces of JSON or text."""
    view = game_view_for(caller, seen)
    if not request.wants_text:
        return replay.encode_update(view, log)
    events = (projection.event_views(chunk, seen.seat) for chunk in log)
    return [part.encode() for part in update_text(view, text_context_for(seen.game), events)]
