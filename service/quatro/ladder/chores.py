"""The ladder's share of a game's chores: tending its seekers, and counting its result."""

from dataclasses import replace

from quatro.games import chores as jobs
from quatro.games import schedule
from quatro.games.repository import Draft, GameRepository
from quatro.ladder import matchmaking, ratings
from quatro.players.registry import Players
from quatro.store import keys
from quatro.table import Table


def run_chore(players: Players, tables: GameRepository, draft: Draft, up_since: int) -> bool:
    table = draft.table
    if table.header.rated and table.status == "waiting":
        return _tend_seekers(players, draft)
    if table.result or tables.has_expired(table, tables.clock.now()):
        for _, seat in table.header.taken:
            if seat.player:
                players.store.forget_games(seat.player, [table.id], tables.clock.now())
        size = table.header.options.players
        # The id must not come round again once this game has expired.
        if table.header.rated and players.store.open_game(size) == table.id:
            players.store.replace_open_game(size, table.id, keys.game_id())
    if table.result and schedule.awaits_rating(table):
        count(players, table)
        table.header = replace(table.header, counted=True)
        if not jobs.settle(tables, draft, "chores"):
            return False
        players.store.retire_count(table.id)
        return True
    return jobs.run_chore(tables, draft, up_since)


def count(players: Players, table: Table) -> None:
    while not players.store.is_counted(table.id):
        accounts = [players.get(seat.player or seat.bot or "") for _, seat in table.header.taken]
        standings = ratings.after(table, [account.standing for account in accounts])
        players.store.count(table.id, list(zip(accounts, standings, strict=True)))


def _tend_seekers(players: Players, draft: Draft) -> bool:
    table, now = draft.table, players.tables.clock.now()
    if matchmaking.drop_one_who_left(players, table, now):
        return jobs.settle(players.tables, draft, "chores")
    asked = [seat.bots_at for _, seat in table.header.taken if seat.bots_at is not None]
    if asked and min(asked) <= now:
        matchmaking.fill_with_bots(table, now)
        return jobs.settle(players.tables, draft, "chores")
    due = min([*asked, *matchmaking.lapses(players, table).values()])
    return jobs.settle(players.tables, draft, "chores", due)
