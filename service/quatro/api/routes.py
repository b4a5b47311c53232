"""Importing a resource's module declares its endpoints."""

from quatro.api.http.endpoint import ENDPOINTS
from quatro.api.resources import analysis, events, games, matchmaking, moves, players, rules, seats
from quatro.api.site import health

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
