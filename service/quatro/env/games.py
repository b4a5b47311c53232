"""The environment's encoding for a Game from the API, so that a trained policy can play there."""

from collections.abc import Mapping
from typing import Any, SupportsIndex

from quatro.env.actions import move_of
from quatro.env.observations import Observation, encode
from quatro.rules import Move, Sight, parse_move
from quatro.rules.moves import HasDump


def observe(game: Mapping[str, Any] | HasDump) -> Observation:
    """What the environment would show this seat. The Game is the SDK's model or parsed JSON."""
    view = _parsed(game)
    if view["you"] is None or view["round"] is None:
        raise ValueError("This needs a game that has begun, as one of its seats sees it")
    over = view["status"] != "playing"
    if over:
        # Sight.of takes only a game in play, but a learner wants its last observation too.
        view = {**view, "status": "playing", "turn": view["you"]}
    return encode(Sight.of(view), over)


def move(game: Mapping[str, Any] | HasDump, action: SupportsIndex) -> Move:
    """The move for `choose` to return. Raises ValueError if the action's mask is 0."""
    chosen = move_of(action)
    legal = [parse_move(entry) for entry in _parsed(game)["legal_moves"]]
    if chosen not in legal:
        why = "its action_mask is 0" if legal else "it is not your turn"
        raise ValueError(f"Action {action} ({chosen!r}) is not legal: {why}")
    return chosen


def _parsed(game: Mapping[str, Any] | HasDump) -> Mapping[str, Any]:
    return game if isinstance(game, Mapping) else game.model_dump()
