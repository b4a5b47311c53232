"""A player's finished games."""

from collections.abc import Iterator
from typing import cast

from quatro.api.http import answers
from quatro.api.http.answers import Answer
from quatro.api.http.call import Call
from quatro.api.http.credentials import Newcomer
from quatro.api.http.fields import Flag, Whole
from quatro.api.http.inputs import Query, optional
from quatro.api.http.lasting import Lines
from quatro.api.http.paging import Page, PageQuery, answer_page, cursor_like
from quatro.api.http.resource import Resource
from quatro.api.resources.log_answers import answer_replays
from quatro.api.resources.players import PLAYER_IN_PATH, player_name
from quatro.bots.levels import Level
from quatro.ladder import history
from quatro.rules.events import Reason
from quatro.store import records
from quatro.views import schemas
from quatro.views.projection import timestamp
from quatro.views.text.players import record_list, versus_text

resource = Resource(
    "players", path_parameters={**PLAYER_IN_PATH, "other": "The name of the other player."}
)


class _Filters(Query):
    opponent = optional(player_name(), "Only the games against this player.")
    rated = optional(Flag(), "Only the games that were rated, or only those that were not.")

    def search(self, call: Call, who: Newcomer, name: str) -> history.Search:
        name = call.service.players.get(name).standing.name
        return history.Search(
            name=name,
            private_too=who.caller.player == name,
            opponent=self.opponent,
            rated=self.rated,
        )


class RecordsQuery(_Filters, PageQuery):
    cursor = cursor_like(records.PLACE)


class ReplaysQuery(_Filters):
    limit = optional(Whole(1, records.MOST_KEPT), "The most replays to give. By default, all.")


@resource.route("GET", "/v1/players/{name}/games", limit="history", costly=True)
def games(
    call: Call, who: Newcomer, query: RecordsQuery, name: str
) -> Answer[Page[schemas.Record]]:
    """List a player's finished games

    Newest first, as far back as their last 10,000. Private games show only to that player's own
    token. A filtered page may be short, and still have a `next_cursor`.
    """
    service, search = call.service, query.search(call, who, name)
    page = history.page(
        service.records, service.games, search, limit=query.limit, cursor=query.cursor
    )
    return answer_page(
        call, page, _record_view, lambda items: record_list(items, service.clock.now())
    )


@resource.route("GET", "/v1/players/{name}/replays", limit="download")
def replays(call: Call, who: Newcomer, query: ReplaysQuery, name: str) -> Lines[schemas.Replay]:
    """Download a player's replays

    They come one to a line, newest first, for each of their Records whose game has not expired.
    `quatro replay` checks such a file.
    """
    service, search = call.service, query.search(call, who, name)

    def pages() -> Iterator[list[str]]:
        for game_ids in history.games_with_replays(service.records, service.games, search):
            service.players.recheck(who.caller)
            yield game_ids

    return answer_replays(call, pages(), most=query.limit)


@resource.route("GET", "/v1/players/{name}/versus/{other}", limit="history")
def versus(call: Call, name: str, other: str) -> Answer[schemas.Versus]:
    """Get two players' results against each other

    They are the first one's, in public games of two seats that were neither `custom` nor aborted.
    """
    name, other = (call.service.players.get(each).standing.name for each in (name, other))
    wins, draws, losses = call.service.records.versus(name, other)
    tally: schemas.Versus = {
        "games": wins + draws + losses,
        "wins": wins,
        "draws": draws,
        "losses": losses,
    }
    return answers.show(call.environ, tally, lambda view: versus_text(view, name, other))


def _record_view(past: history.Past) -> schemas.Record:
    record = past.record
    return {
        "id": record.game,
        "finished_at": timestamp(record.finished_at),
        "seat": record.seat,
        "seats": [
            {"name": seat.name, "player": seat.player, "bot": cast(Level | None, seat.bot)}
            for seat in record.seats
        ],
        "outcome": record.outcome,
        "reason": cast(Reason, record.reason),
        "custom": record.custom,
        "rated": record.rated,
        "rating_before": record.rating_before,
        "rating_after": record.rating_after,
        "tournament": record.tournament,
        "replay": past.has_replay,
    }
