"""The service's bots take their turns."""

from quatro.bots import STRATEGIES
from quatro.games.agenda import BOT_MOVE
from quatro.games.jobs import settle
from quatro.games.repository import Draft, GameRepository
from quatro.views import projection


def make(games: GameRepository, draft: Draft) -> bool:
    table = draft.table
    if level := table.bot_to_move:
        sight, random = projection.sight(table, games.log(table, after=table.round_version - 1))
        table.play(sight.seat, STRATEGIES[level](sight, random), games.clock.now())
    return settle(games, draft, BOT_MOVE)
