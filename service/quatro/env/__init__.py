"""Offers one round as a PettingZoo environment, and the same encoding for a Game from the API."""

try:
    import pettingzoo  # noqa: F401 - pettingzoo brings gymnasium and numpy with it
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(
        f"quatro.env needs the extra `rl`, and {missing.name} is not installed."
        " In Quatro's folder, run: pip install -e '.[rl]'",
        name=missing.name,
    ) from None

from quatro.env.encoding import MOVES, Observation, Parts, move, observe, unpack
from quatro.env.environment import QuatroEnv, env

__all__ = ["MOVES", "Observation", "Parts", "QuatroEnv", "env", "move", "observe", "unpack"]
