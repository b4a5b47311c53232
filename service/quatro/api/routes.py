"""Importing a resource's module declares its endpoints."""

from quatro.api import analysis, events, games, health, matchmaking, moves, players, rules, seats
from quatro.api.endpoint import ENDPOINTS

__all__ = [
    "ENDPOINTS",
    "analysis",
    "events",
    "games",
    "health",
    "matchmaking",
    "moves",
    "players",
    "rules",
    "seats",
]
