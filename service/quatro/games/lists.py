"""Pages of games: the public ones, and a player's own."""

from quatro.games.playing import attend
from quatro.games.repository import GameRepository
from quatro.model import Status, Table
from quatro.players.credentials import Caller
from quatro.players.registry import ONLINE_MILLISECONDS, Registry
from quatro.store import lobby
from quatro.store.connection import Connection
from quatro.store.paging import Page, take_page
from quatro.store.players import Account

SEATING_MILLISECONDS = 60_000  # a game is indexed before it is created, by no more than this


def public(
    connection: Connection,
    games: GameRepository,
    players: Registry,
    *,
    status: Status | None,
    attended: bool | None,
    limit: int,
    cursor: str | None,
) -> Page[Table]:
    def load(places: list[str]) -> list[Table | None]:
        found = games.find([*map(lobby.game_at, places)])
        shown = [t if isinstance(t, Table) and status in (None, t.status) else None for t in found]
        if attended is None:
            return shown
        away = _unattended(games, players, [t for t in shown if t and t.status == "waiting"])
        return [t if t and (t.id not in away) == attended else None for t in shown]

    return take_page(lobby.newest_first(connection, status or "all", cursor, limit), load, limit)


def _unattended(games: GameRepository, players: Registry, waiting: list[Table]) -> set[str]:
    """The ids of those whose start no one would notice. A player who is online gets a notice."""
    now = games.clock.now()
    names = list({name for table in waiting for name in table.header.player_names})
    online = {
        name
        for name, account in zip(names, players.accounts(names), strict=True)
        if isinstance(account, Account) and account.seen >= now - ONLINE_MILLISECONDS
    }
    return {
        table.id
        for table, seen in zip(waiting, games.last_attended(waiting), strict=True)
        if seen < now - games.settings.seek_seconds * 1000
        and online.isdisjoint(table.header.player_names)
    }


def unfinished(
    games: GameRepository,
    players: Registry,
    caller: Caller,
    *,
    my_turn: bool | None,
    limit: int,
    cursor: str | None,
) -> Page[Table]:
    def is_wanted(table: Table) -> bool:
        return my_turn in (None, table.turn == table.header.seat_of[caller.occupant])

    listed = players.store.set_of("games", caller.player or "")

    def load(places: list[str]) -> list[Table | None]:
        game_ids = [*map(lobby.game_at, places)]
        shown: list[Table | None] = []
        gone, over = [], []
        for game_id, table in zip(game_ids, games.find(game_ids), strict=True):
            is_in = isinstance(table, Table) and _is_still_in(caller, table)
            shown.append(table if is_in and isinstance(table, Table) and is_wanted(table) else None)
            if table is None:
                gone.append(game_id)
            elif isinstance(table, Table) and not is_in and table.status != "waiting":
                over.append(game_id)  # in one that waits, they may be just sitting down
        for table in filter(None, shown):
            attend(games, caller, table)
        now = games.clock.now()
        listed.forget(gone, created_by=now - SEATING_MILLISECONDS)
        listed.forget(over, created_by=now)
        return shown

    return take_page(listed.newest_first(cursor, step=limit + 1), load, limit)


def _is_still_in(caller: Caller, table: Table) -> bool:
    seat = table.header.seat_of.get(caller.occupant)
    return seat is not None and not table.result and not table.is_out(seat)
