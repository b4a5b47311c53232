"""The rules of UNO Quatro. This package does no I/O, and uses only the standard library."""

from quatro.rules.board import COLUMNS, EMPTY, ROWS, Board, Line
from quatro.rules.deal import Chance, Draws, Setup, commitment
from quatro.rules.events import Event, Result
from quatro.rules.moves import (
    EXCHANGES,
    PLACES,
    SWAPS,
    Exchange,
    IllegalMove,
    Move,
    Place,
    Swap,
    parse_move,
)
from quatro.rules.round import HAND_SIZE, MAX_TURNS, Phase, Round
from quatro.rules.score import MAX_ROUNDS, Match, MatchOptions, Scoring, choose_opener
from quatro.rules.sight import Sight
from quatro.rules.tiles import ACTION, CODE, COLOR, NUMBER, TILES, Tile, tile_of

__all__ = [
    "ACTION",
    "CODE",
    "COLOR",
    "COLUMNS",
    "EMPTY",
    "EXCHANGES",
    "HAND_SIZE",
    "MAX_ROUNDS",
    "MAX_TURNS",
    "NUMBER",
    "PLACES",
    "ROWS",
    "SWAPS",
    "TILES",
    "Board",
    "Chance",
    "Draws",
    "Event",
    "Exchange",
    "IllegalMove",
    "Line",
    "Match",
    "MatchOptions",
    "Move",
    "Phase",
    "Place",
    "Result",
    "Round",
    "Scoring",
    "Setup",
    "Sight",
    "Swap",
    "Tile",
    "choose_opener",
    "commitment",
    "parse_move",
    "tile_of",
]
