"""Build the answer to a batch request, as JSON or as text, without stalling the worker."""

from collections.abc import Iterator, Sequence

from quatro.api import responses
from quatro.api.context import costly_step, current_request, service
from quatro.api.resources.game_responses import game_view_for, text_context_for
from quatro.api.resources.log_responses import is_log_long, log_chunks
from quatro.api.responses import Response
from quatro.errors import Code, Refusal, Unreadable
from quatro.games.batch import Entry
from quatro.games.waiting import SeenGame
from quatro.model import Game
from quatro.model.events import LogEntry
from quatro.views import projection, schemas
from quatro.views.batch import Batch, BatchItem
from quatro.views.problems import problem_text, problem_view
from quatro.views.text.game import game_text

MAX_EVENT_VERSIONS = 10_000  # One answer has the events of no more versions than this.


def batch_response(news: Sequence[tuple[int, Entry]], *, with_events: bool) -> Response[Batch]:
    """Return the response with an item for each of these entries, which come with their indexes."""
    request = current_request()
    items = _build_items(news, with_events=with_events)
    if request.wants_text:
        pages = [_item_text(item, entry) for item, (_, entry) in zip(items, news, strict=True)]
        return responses.text("\n".join(pages) or "Nothing new has happened.\n")
    encoded = b",".join(map(projection.encode_json, items))
    return responses.from_pieces([b'{"items":[', encoded, b"]}"])


def _build_items(news: Sequence[tuple[int, Entry]], *, with_events: bool) -> Iterator[BatchItem]:
    """Yield each entry's item, and let other requests run between them."""
    request = current_request()
    backlogs = _choose_backlogs(news) if with_events else {}
    short = {index: each for index, each in backlogs.items() if not is_log_long(*each)}
    logs = dict(zip(short, service.games.read_logs(list(short.values())), strict=True))
    for index, entry in news:
        request.share.pace()
        seen, events = entry.seen, None
        if seen and index in backlogs:
            try:
                events = _event_views(seen, entry.version, logs.get(index))
            except Unreadable as unreadable:
                entry.refusal = entry.refusal or unreadable
        yield {
            "index": index,
            "game": game_view_for(entry.caller, seen) if entry.caller and seen else None,
            "events": events,
            "problem": problem_view(entry.refusal, request.script_root) if entry.refusal else None,
        }


def _choose_backlogs(news: Sequence[tuple[int, Entry]]) -> dict[int, tuple[Game, int]]:
    """Return the game and the version of each entry whose events are to be shown, by its index.

    An entry whose events would make the answer too long is refused instead.
    """
    backlogs, total = {}, 0
    for index, entry in news:
        if not entry.seen or (versions := entry.seen.version - entry.version) < 0:
            continue
        has_moved = entry.move and not entry.refusal
        if total and total + versions > MAX_EVENT_VERSIONS and not has_moved:
            detail = f"An answer has the events of {MAX_EVENT_VERSIONS:,} versions; ask again"
            entry.refusal = entry.refusal or Refusal(Code.TOO_LARGE, detail)
        else:
            backlogs[index], total = (entry.seen.game, entry.version), total + versions
    return backlogs


def _event_views(
    seen: SeenGame, after: int, log: Sequence[LogEntry] | Unreadable | None
) -> list[schemas.Event]:
    """Return the events after a version as the seat sees them. A long `log` is None until read."""
    if isinstance(log, Unreadable):
        raise log
    if log is not None:
        return projection.event_views(log, seen.seat)
    with costly_step():
        chunks = log_chunks(seen.game, after)
        return [event for chunk in chunks for event in projection.event_views(chunk, seen.seat)]


def _item_text(item: BatchItem, entry: Entry) -> str:
    """Return one item as text: its index, any problem, and its game."""
    parts = [f"Entry {item['index']}\n"]
    if entry.refusal:
        parts.append(problem_text(entry.refusal))
    if item["game"] and entry.seen:
        context = text_context_for(entry.seen.game)._replace(suggests_commands=False)
        parts.append(game_text(item["game"], context, item["events"] or ()))
    return "".join(parts)
