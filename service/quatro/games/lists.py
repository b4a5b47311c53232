"""Pages of games: the public ones, and a player's own."""

from quatro.games.repository import GameRepository
from quatro.paging import Page, take_page
from quatro.players.credentials import Caller
from quatro.players.registry import Registry
from quatro.refusal import Unreadable
from quatro.store import lobby
from quatro.store.link import Link
from quatro.table import Status, Table

SEATING_MILLISECONDS = 60_000  # a game is indexed before its seat is taken, by no more than this


def public(
    link: Link, games: GameRepository, *, status: Status | None, limit: int, cursor: str | None
) -> Page[Table]:
    def load(places: list[str]) -> list[Table]:
        found = games.find([*map(lobby.game_at, places)])
        return [t for t in found if isinstance(t, Table) and status in (None, t.status)]

    return take_page(lobby.newest_first(link, status or "all", cursor, limit), load, limit)


def unfinished(
    games: GameRepository, players: Registry, caller: Caller, *, limit: int, cursor: str | None
) -> Page[Table]:
    assert caller.player
    game_ids = players.store.indexed_games(caller.player)
    live, done = {}, []
    for game_id, table in zip(game_ids, games.find(game_ids), strict=True):
        if isinstance(table, Table) and _is_still_in(caller, table):
            live[lobby.place(table.header.created_at, game_id)] = table
        elif not isinstance(table, Unreadable):
            done.append(game_id)
    added_by = games.clock.now() - SEATING_MILLISECONDS
    players.store.forget_games(caller.player, done[:1000], added_by)
    places = sorted((place for place in live if cursor is None or place < cursor), reverse=True)
    return take_page(iter(places), lambda batch: [live[place] for place in batch], limit)


def _is_still_in(caller: Caller, table: Table) -> bool:
    seat = table.header.seat_of.get(caller.occupant)
    return seat is not None and not table.result and not table.is_out(seat)
