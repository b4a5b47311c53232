"""Serve the route that follows many games, and moves in any of them, in one request."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import orjson
from marshmallow import fields

from quatro.api.auth import PlayerOrGuest, identify_tokens
from quatro.api.blueprint import ApiBlueprint
from quatro.api.context import count_against_limit, current_request, service, wait_for
from quatro.api.fields import Flag, Text, describe_value, one_of, version
from quatro.api.inputs import (
    Input,
    TimedQuery,
    nested,
    optional,
    required,
    schema_class_for,
    separate_items,
)
from quatro.api.resources.batch_responses import batch_response
from quatro.api.resources.moves import AnyMoveRequest
from quatro.api.responses import Response
from quatro.errors import Code, Refusal
from quatro.games.batch import Entry, OpenBatch
from quatro.players.credentials import Caller
from quatro.rules import Move
from quatro.store.durability import without_replicas
from quatro.views import batch as views

MAX_ENTRIES = 200
ENTRIES_PER_WAIT = 20  # A waiting batch needs about one long poll's memory for this many entries.
MAX_CACHED_MOVE_BYTES = 100
# When at least this many games await a built-in bot, a batch waits this long for all the replies.
MIN_GATHERED_BOTS, MAX_GATHER_SECONDS = 4, 0.025

blueprint = ApiBlueprint("batch", __name__, tag="games")

_ANY_MOVE = nested(AnyMoveRequest)


@lru_cache(maxsize=4096)
def _parse_move(encoded: bytes) -> Move:
    """Validate a move's JSON as the route for any move does, and return the rules' Move."""
    loaded: Any = _ANY_MOVE.deserialize(orjson.loads(encoded))
    return AnyMoveRequest(loaded).move()


class MoveField(fields.Field[Move]):
    """A field for one of a Game's `legal_moves`. There are few, so each is validated only once."""

    union = "Move"  # The spec refers to this union.

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> Move:
        """Return the rules' Move, or raise ValidationError."""
        encoded = orjson.dumps(value)
        is_short = len(encoded) <= MAX_CACHED_MOVE_BYTES
        return _parse_move(encoded) if is_short else _parse_move.__wrapped__(encoded)


class BatchEntryRequest(Input):
    """One seat or game to follow, and perhaps a move to make there."""

    id = required(Text(1, 200), "The id of the game. It may be listed for several of its seats.")
    token = optional(
        Text(1, 200),
        "A seat's or a player's token. Without it, the entry uses the request's own token, or is a "
        "spectator.",
    )
    version = optional(version(), "The last version that you have seen.", default=0)
    move = optional(
        MoveField(),
        "An entry of `legal_moves`. It is made only if the game is still at `version`.",
    )


class BatchRequest(Input):
    """The seats and games of a batch."""

    games = required(
        separate_items(BatchEntryRequest, 1, MAX_ENTRIES),
        "The entries. A fault in one does not affect the others.",
    )


class BatchQuery(TimedQuery):
    """The query for a batch: what counts as news, whether to wait for it, and how to show it."""

    wait = optional(
        one_of(("turn", "change")),
        "Hold the answer until there is an item. With `turn`, an entry has news only once its seat "
        "owes a move, or is out, or the game is over.",
    )
    events = optional(Flag(), "Give each item the events after its `version`.", default=False)


_ENTRY_SCHEMA = schema_class_for(BatchEntryRequest)()


@blueprint.post(
    "/v1/batch",
    endpoint="batch",
    purpose="exempt",
    example={"games": [{"id": "1f6c0d9a4be27738a51c90e4d2", "version": 0}]},
)
def run(who: PlayerOrGuest, query: BatchQuery, body: BatchRequest) -> Response[views.Batch]:
    """Follow many games, and move in any of them

    The moves are made first, and each is as durable as a single move. The answer has an item for
    each entry whose game is past its `version`, and for each that is refused. A repeat never moves
    twice: its entries get `stale_version`, with the game to go on from.
    """
    entries = _read_entries(body.games, who.caller)
    is_within_limit = _count_entries(entries)
    batch = OpenBatch(service.games, service.players, service.mirror, entries)
    with without_replicas():  # No change rests on these reads, since each commit checks its own.
        batch.load()
        _count_unknown_entries(entries)
    until_turn = query.wait == "turn"
    batch.make_moves(current_request().share.pace, awaits_turns=until_turn and query.timeout > 0)
    with without_replicas():
        if query.wait and query.timeout and is_within_limit:
            _wait(batch, until_turn, query.timeout)
        news = [(index, entry) for index, entry in enumerate(entries) if entry.has_news(until_turn)]
        return batch_response(news, with_events=query.events)


def _read_entries(given: Sequence[Any], own_caller: Caller) -> list[Entry]:
    """Validate each entry by itself, and identify its token, or else give it `own_caller`."""
    entries, tokens = [], []
    for data in given:
        request, refusal = _validate_entry(data)
        entries.append(
            Entry(request.id, own_caller, request.version, request.move, refusal)
            if request
            else Entry(refusal=refusal)
        )
        tokens.append(request and request.token)
    with without_replicas():
        callers = identify_tokens(service.players, filter(None, tokens))
    for entry, token in zip(entries, tokens, strict=True):
        if not token:
            continue
        if isinstance(caller := callers[token], Refusal):
            entry.shut_out(caller)
        else:
            entry.caller = caller
    return entries


def _validate_entry(data: Any) -> tuple[Any, Refusal | None]:
    """Return an entry as a BatchEntryRequest, or as None if it is invalid, and any Refusal.

    If only the move is invalid, the entry is returned with no move, so that it can see its game.
    """
    if not isinstance(data, dict):
        fault = f"Give each entry as an object with an `id`, not {describe_value(data)}."
        return None, Refusal.for_invalid_fields({"games": [fault]})
    try:
        return _ENTRY_SCHEMA.read(data), None
    except Refusal as refusal:
        if (refusal.errors or {}).keys() == {"move"}:
            return _ENTRY_SCHEMA.read({**data, "move": None}), refusal
        return None, refusal


def _count_entries(entries: Sequence[Entry]) -> bool:
    """Count the entries against their address's limit, and return True if they are within it.

    No limit may cost a move. Over the limit, a batch that has moves still makes them, and only its
    entries without a move are refused.
    """
    try:
        with without_replicas():
            count_against_limit("batch", len(entries))
    except Refusal as refusal:
        if refusal.code is not Code.RATE_LIMITED or not any(entry.move for entry in entries):
            raise
        for entry in entries:
            if not entry.move:
                entry.shut_out(refusal)
        return False
    return True


def _count_unknown_entries(entries: Sequence[Entry]) -> None:
    """Count the wrong tokens and ids against their limit, so that a batch is no way to guess them.

    Over the limit, this refuses the whole batch, which then shows nothing.
    """
    wrong = (Code.UNAUTHORIZED, Code.NOT_FOUND)
    if count := sum(1 for entry in entries if entry.refusal and entry.refusal.code in wrong):
        count_against_limit("unknown_entries", count)


def _wait(batch: OpenBatch, until_turn: bool, seconds: float) -> None:
    """Wait until the batch has news, for at most `seconds`.

    If several of its moves await the service's bots, it first gives those a moment. An answer at
    the first reply would leave the rest to another request, and so double the requests. Once a move
    is made, nothing that stops the wait is an error.
    """
    gathers = batch.count_awaited_bots() >= MIN_GATHERED_BOTS
    if batch.has_news(until_turn) and not gathers:
        return
    errors_to_ignore = [Refusal] if any(entry.move for entry in batch.entries) else []
    with (
        suppress(*errors_to_ignore),
        wait_for(batch, weight=1 + len(batch.entries) // ENTRIES_PER_WAIT) as wait,
        service.mirror.waking(batch.game_ids, partial(wait.wake, None)),
    ):
        if gathers:
            wait.until(lambda _: not batch.count_awaited_bots(), min(seconds, MAX_GATHER_SECONDS))
        if not batch.has_news(until_turn):
            wait.until(lambda _: batch.has_news(until_turn), seconds)
