"""Pages of games: the public ones, and a player's own."""

from quatro.games.playing import attend
from quatro.games.repository import GameRepository
from quatro.model import Game, Status
from quatro.players.credentials import Caller
from quatro.players.registry import ONLINE_MILLISECONDS, PlayerRegistry
from quatro.store import lobby
from quatro.store.connection import Connection
from quatro.store.paging import ListPage, take_page
from quatro.store.players import Account

SEATING_MILLISECONDS = 60_000  # a game is indexed before it is created, by no more than this


def list_public(
    connection: Connection,
    games: GameRepository,
    players: PlayerRegistry,
    *,
    status: Status | None,
    attended: bool | None,
    limit: int,
    cursor: str | None,
) -> ListPage[Game]:
    def load(places: list[str]) -> list[Game | None]:
        found = games.get_many([*map(lobby.id_from_sort_key, places)])
        shown = [t if isinstance(t, Game) and status in (None, t.status) else None for t in found]
        if attended is None:
            return shown
        away = _unattended(games, players, [t for t in shown if t and t.status == "waiting"])
        return [t if t and (t.id not in away) == attended else None for t in shown]

    return take_page(lobby.newest_first(connection, status or "all", cursor, limit), load, limit)


def _unattended(games: GameRepository, players: PlayerRegistry, waiting: list[Game]) -> set[str]:
    """The ids of those whose start no one would notice. A player who is online gets a notice."""
    now = games.clock.now()
    names = list({name for game in waiting for name in game.header.player_names})
    online = {
        name
        for name, account in zip(names, players.accounts(names), strict=True)
        if isinstance(account, Account) and account.seen >= now - ONLINE_MILLISECONDS
    }
    return {
        game.id
        for game, seen in zip(waiting, games.last_attended(waiting), strict=True)
        if seen < now - games.settings.seek_seconds * 1000
        and online.isdisjoint(game.header.player_names)
    }


def list_unfinished(
    games: GameRepository,
    players: PlayerRegistry,
    caller: Caller,
    *,
    my_turn: bool | None,
    limit: int,
    cursor: str | None,
) -> ListPage[Game]:
    def is_wanted(game: Game) -> bool:
        return my_turn in (None, game.turn == game.header.seat_by_occupant[caller.occupant])

    listed = players.store.game_set("games", caller.player or "")

    def load(places: list[str]) -> list[Game | None]:
        game_ids = [*map(lobby.id_from_sort_key, places)]
        shown: list[Game | None] = []
        gone, over = [], []
        for game_id, game in zip(game_ids, games.get_many(game_ids), strict=True):
            is_in = isinstance(game, Game) and _is_still_in(caller, game)
            shown.append(game if is_in and isinstance(game, Game) and is_wanted(game) else None)
            if game is None:
                gone.append(game_id)
            elif isinstance(game, Game) and not is_in and game.status != "waiting":
                over.append(game_id)  # in one that waits, they may be just sitting down
        for game in filter(None, shown):
            attend(games, caller, game)
        now = games.clock.now()
        listed.remove(gone, created_until=now - SEATING_MILLISECONDS)
        listed.remove(over, created_until=now)
        return shown

    return take_page(listed.newest_first(cursor, batch_size=limit + 1), load, limit)


def _is_still_in(caller: Caller, game: Game) -> bool:
    seat = game.header.seat_by_occupant.get(caller.occupant)
    return seat is not None and not game.result and not game.is_out(seat)
