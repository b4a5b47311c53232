"""Decides how much of Redis's memory is set aside for a game, so that it can always be finished.

The moves that this room covers are never refused. Only a game that outgrows it can have to wait.
"""

from quatro.model import Game, GameOptions

BYTES_PER_VERSION = 270  # This is a move's log entry and its receipt.
# A round has 34 moves on average. The first one's allowance also covers seating, and long rounds.
FIRST_ROUND_VERSIONS, LATER_ROUND_VERSIONS = 120, 50
MAX_RESERVED_ROUNDS = 10


def reserved_versions(options: GameOptions) -> int:
    """Return how many versions a game with these options has room for."""
    later_rounds = min(options.rounds, MAX_RESERVED_ROUNDS) - 1
    return FIRST_ROUND_VERSIONS + later_rounds * LATER_ROUND_VERSIONS


def reserved_bytes(options: GameOptions) -> int:
    """Return how many bytes are set aside for a game with these options, until it ends."""
    return reserved_versions(options) * BYTES_PER_VERSION


def has_outgrown(game: Game) -> bool:
    """Return True if the game has used all the room that was set aside for it."""
    return game.version >= reserved_versions(game.header.options)
