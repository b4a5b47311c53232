"""This module lists games a page at a time: the public ones, and a player's own."""

from collections.abc import Iterator
from itertools import islice

from quatro.games.playing import note_tournament_attendance
from quatro.games.repository import GameRepository
from quatro.model import Game, Status
from quatro.players.credentials import Caller
from quatro.players.registry import ONLINE_WINDOW_MS, PlayerRegistry
from quatro.store import lobby
from quatro.store.connection import Connection
from quatro.store.paging import ListPage, take_page
from quatro.store.players import Account

MAX_CREATION_LAG_MS = 60_000  # A game is indexed before it is created, but by no more than this.
BATCH_SIZE = 50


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
    """Return a page of the lobby's public games, newest first.

    `attended=False` keeps only the waiting games whose start no one would notice, and
    `attended=True` leaves those out. A filter that is None keeps every game.
    """

    def load(sort_keys: list[str]) -> list[Game | None]:
        found = games.get_many([*map(lobby.id_from_sort_key, sort_keys)])
        shown = [
            game if isinstance(game, Game) and status in (None, game.status) else None
            for game in found
        ]
        if attended is None:
            return shown
        unattended = _unattended_ids(
            games, players, [game for game in shown if game and game.status == "waiting"]
        )
        return [
            game if game and (game.id not in unattended) == attended else None for game in shown
        ]

    return take_page(lobby.newest_first(connection, status or "all", cursor, limit), load, limit)


def _unattended_ids(
    games: GameRepository, players: PlayerRegistry, waiting: list[Game]
) -> set[str]:
    """Return the ids of the waiting games whose start no one would notice.

    A game is attended if someone looked at it from a seat recently, or if one of its registered
    players is online, since that player would get a Notice.
    """
    now = games.clock.now()
    names = list({name for game in waiting for name in game.header.player_names})
    online = {
        name
        for name, account in zip(names, players.get_many(names), strict=True)
        if isinstance(account, Account) and account.seen >= now - ONLINE_WINDOW_MS
    }
    return {
        game.id
        for game, attended_at in zip(waiting, games.last_attended_times(waiting), strict=True)
        if attended_at < now - games.settings.seek_seconds * 1000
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
    """Return a page of the unfinished games that the caller is still in, newest first.

    `my_turn` filters them by whether the caller is to move. Along the way, this drops games that
    are over or gone from the player's set, and counts the caller as attending the tournament games
    shown.
    """

    def is_wanted(game: Game) -> bool:
        return my_turn in (None, game.turn == game.header.seat_by_occupant[caller.occupant])

    own_games = players.store.game_set("games", caller.player or "")

    def load(sort_keys: list[str]) -> list[Game | None]:
        game_ids = [*map(lobby.id_from_sort_key, sort_keys)]
        shown: list[Game | None] = []
        gone, over = [], []
        for game_id, game in zip(game_ids, games.get_many(game_ids), strict=True):
            is_in = isinstance(game, Game) and _is_still_in(caller, game)
            shown.append(game if is_in and isinstance(game, Game) and is_wanted(game) else None)
            if game is None:
                gone.append(game_id)
            elif isinstance(game, Game) and not is_in and game.status != "waiting":
                # A waiting game stays in the set, because the player may be just sitting down.
                over.append(game_id)
        for game in filter(None, shown):
            note_tournament_attendance(games, caller, game)
        now = games.clock.now()
        own_games.remove(gone, created_until=now - MAX_CREATION_LAG_MS)
        own_games.remove(over, created_until=now)
        return shown

    return take_page(own_games.newest_first(cursor, batch_size=limit + 1), load, limit)


def iter_unfinished(
    games: GameRepository, players: PlayerRegistry, caller: Caller
) -> Iterator[Game]:
    """Yield the unfinished games that a player is still in, newest first, and change nothing."""
    own_games = players.store.game_set("games", caller.player or "")
    game_ids = map(lobby.id_from_sort_key, own_games.newest_first(None, batch_size=BATCH_SIZE))
    while batch := list(islice(game_ids, BATCH_SIZE)):
        for game in games.get_many(batch):
            if isinstance(game, Game) and _is_still_in(caller, game):
                yield game


def _is_still_in(caller: Caller, game: Game) -> bool:
    """Return True if the game is unfinished, and the caller has a seat in it and is not out."""
    seat = game.header.seat_by_occupant.get(caller.occupant)
    return seat is not None and not game.result and not game.is_out(seat)
