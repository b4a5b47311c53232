"""Replays as files: reading them, checking them against the rules, and the positions in them."""

from quatro.replays.positions import position
from quatro.replays.verification import BadReplay

__all__ = ["BadReplay", "position"]
