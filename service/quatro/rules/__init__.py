"""The rules of UNO Quatro: pure, and standard library only."""

from quatro.rules.board import COLUMNS, ROWS, Board, Line
from quatro.rules.chance import Chance, Draws
from quatro.rules.match import Match, Result, Scoring, Terms
from quatro.rules.moves import Exchange, IllegalMove, Move, Place, Swap, parse_move
from quatro.rules.round import HAND_SIZE, MAX_TURNS, Event, Phase, Round
from quatro.rules.setup import Setup
from quatro.rules.tiles import ACTION, CODE, COLOR, NUMBER, TILES, Tile, tile_of

__all__ = [
    "ACTION",
    "CODE",
    "COLOR",
    "COLUMNS",
    "HAND_SIZE",
    "MAX_TURNS",
    "NUMBER",
    "ROWS",
    "TILES",
    "Board",
    "Chance",
    "Draws",
    "Event",
    "Exchange",
    "IllegalMove",
    "Line",
    "Match",
    "Move",
    "Phase",
    "Place",
    "Result",
    "Round",
    "Scoring",
    "Setup",
    "Swap",
    "Terms",
    "Tile",
    "parse_move",
    "tile_of",
]
