"""Users' bots, each in a process of its own. The arena and `quatro bot` both ask them this way."""

from quatro.arena.entrants.entrant import Answer, CannotStart, Entrant, Forfeit, Question, Terms
from quatro.arena.entrants.names import entrant_named, is_program, level_named

__all__ = [
    "Answer",
    "CannotStart",
    "Entrant",
    "Forfeit",
    "Question",
    "Terms",
    "entrant_named",
    "is_program",
    "level_named",
]
