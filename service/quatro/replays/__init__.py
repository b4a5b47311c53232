"""Reads replay files, checks them against the rules, and recovers the positions in them."""

from quatro.replays.positions import position
from quatro.replays.verification import BadReplay

__all__ = ["BadReplay", "position"]
