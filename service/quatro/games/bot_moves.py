"""Plays a built-in bot's move, for a worker or for a request that waits for it."""

from quatro.bots import STRATEGIES
from quatro.bots.levels import LEVELS_WITH_MEMORY
from quatro.games.repository import GameRepository
from quatro.model import Game
from quatro.views import projection


def play_for_bot(games: GameRepository, game: Game) -> None:
    """Choose a built-in bot's move and play it in the game, if it is a bot's turn.

    The move depends only on the game and its seed, so it is the same whoever asks for it.
    """
    if level := game.bot_to_move:
        has_memory = level in LEVELS_WITH_MEMORY
        log = games.read_log(game, after=game.round_version - 1) if has_memory else []
        sight, random = projection.bot_sight(game, log)
        game.play(sight.seat, STRATEGIES[level](sight, random), games.clock.now())
