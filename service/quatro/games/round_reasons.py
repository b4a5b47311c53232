"""Releases before 3.0.0 stored a game's rounds with no `reason`. This module fills it in."""

from quatro.errors import Damaged
from quatro.model import Game, codec
from quatro.rules.events import RoundEnded, RoundReason, why_round_ended
from quatro.store.games import GameStore


def add_if_missing(game: Game, store: GameStore) -> None:
    """Give each round of a game that was just loaded its reason, unless it was stored with one.

    The game's next commit stores them. Raise Damaged if the rounds are malformed.
    """
    if not game.rounds.lacks_reasons:
        return
    try:
        game.rounds = game.rounds.with_reasons(_reasons(game, store))
    except (ValueError, TypeError, LookupError):
        raise Damaged("game") from None


def _reasons(game: Game, store: GameStore) -> list[RoundReason]:
    """Return why each round ended. The log is read only for a draw whose board is gone."""
    lines = [each["line"] for each in game.rounds]
    if all(lines):
        return ["line"] * len(lines)
    if game.match and game.match.round_number == len(lines) and all(lines[:-1]):
        earlier: list[RoundReason] = ["line"] * (len(lines) - 1)
        return [*earlier, why_round_ended(game.match.round.board)]
    # Most of a long log is moves, which are not worth parsing.
    endings = [raw for raw in store.read_log(game.id, 0, game.version) if b'"round_ended"' in raw]
    return [
        event.reason
        for entry in codec.load_log(endings, 0, game.header)
        for event in entry.events
        if isinstance(event, RoundEnded)
    ]
