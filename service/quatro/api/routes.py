"""Importing a resource's module declares its endpoints."""

from quatro.api import events, games, health, moves, rules, seats
from quatro.api.endpoint import ENDPOINTS

__all__ = ["ENDPOINTS", "events", "games", "health", "moves", "rules", "seats"]
