"""The three kinds of move, those that a hand allows, and why any other is illegal."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal, Protocol, TypeAlias

from quatro.rules.board import COLUMNS, ROWS, Board
from quatro.rules.tiles import ACTION, CODE, TILES, Tile, join_words, tile_codes, tile_of

IllegalMoveCode: TypeAlias = Literal[
    "invalid_request",
    "game_over",
    "wrong_phase",
    "tile_not_in_hand",
    "must_place",
    "column_full",
    "no_match",
]


class IllegalMove(Exception):
    """A move that the position does not allow. `code` and `params` are the API's."""

    def __init__(self, code: IllegalMoveCode, detail: str, **params: Any) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.params = params


class ImpossibleMove(IllegalMove, ValueError):
    """A move that no position allows: it names a tile or a column that does not exist."""

    def __init__(self, detail: str) -> None:
        super().__init__("invalid_request", detail)


@dataclass(frozen=True, slots=True, repr=False)
class Place:
    tile: Tile
    column: int

    def __repr__(self) -> str:
        return f"place {CODE[self.tile]} in column {self.column}"

    def to_dict(self) -> dict[str, Any]:
        return {"type": "place", "tile": CODE[self.tile], "column": self.column}


@dataclass(frozen=True, slots=True, repr=False)
class Swap:
    left: int
    right: int

    def __repr__(self) -> str:
        return f"swap columns {self.left} and {self.right}"

    def to_dict(self) -> dict[str, Any]:
        return {"type": "swap", "columns": [self.left, self.right]}


@dataclass(frozen=True, slots=True, repr=False)
class Exchange:
    tile: Tile

    def __repr__(self) -> str:
        return f"exchange {CODE[self.tile]}"

    def to_dict(self) -> dict[str, Any]:
        return {"type": "exchange", "tile": CODE[self.tile]}


Move: TypeAlias = Place | Swap | Exchange

PLACES = tuple(tuple(Place(tile, column) for column in range(COLUMNS)) for tile in TILES)
SWAPS = tuple(Swap(left, right) for left, right in combinations(range(COLUMNS), 2))
EXCHANGES = tuple(Exchange(tile) for tile in TILES)


def legal_moves(board: Board, hand: Iterable[Tile], owes_swap: bool = False) -> list[Move]:
    if owes_swap:
        return list(SWAPS)
    moves: list[Move] = [
        PLACES[tile][column] for tile in hand for column in board.legal_columns(tile)
    ]
    return moves or [EXCHANGES[tile] for tile in hand]


class SupportsModelDump(Protocol):
    def model_dump(self) -> dict[str, Any]: ...


ApiMove: TypeAlias = Mapping[str, Any] | SupportsModelDump
"""An entry of a Game's `legal_moves`, as parsed JSON or as the SDK's model."""


def as_mapping(shown: Mapping[str, Any] | SupportsModelDump) -> Mapping[str, Any]:
    """Something from the API, whether it came as parsed JSON or as the SDK's model."""
    return shown.model_dump() if hasattr(shown, "model_dump") else shown


def parse_move(move: ApiMove) -> Move:
    """Raises ValueError if it is malformed."""
    match as_mapping(move):
        case {"type": "place", "tile": str(code), "column": column}:
            return PLACES[tile_of(code)][_column(column)]
        case {"type": "swap", "columns": [one, other]} if one != other:
            return Swap(*sorted((_column(one), _column(other))))
        case {"type": "exchange", "tile": str(code)}:
            return EXCHANGES[tile_of(code)]
    raise ValueError(f"{move!r:.100} is not a place, a swap of two columns or an exchange")


def _column(column: object) -> int:
    if type(column) is not int or not 0 <= column < COLUMNS:
        raise ValueError(f"A column is a whole number from 0 to {COLUMNS - 1}, not {column!r:.20}")
    return column


# The refusals say what to do instead. Only the mover's own hand is ever named.


def swap_owed() -> IllegalMove:
    return IllegalMove("wrong_phase", "You placed a swap tile: now swap two columns", phase="swap")


def no_swap_owed(phase: str) -> IllegalMove:
    detail = f"A swap only follows a swap tile; {phase} a tile instead"
    return IllegalMove("wrong_phase", detail, phase=phase)


def not_in_hand(tile: Tile, hand: Sequence[Tile]) -> IllegalMove:
    if tile not in TILES:
        return ImpossibleMove(f"A tile is a whole number below {len(TILES)}, not {tile!r:.20}")
    detail = f"{CODE[tile]} is not in your hand; you hold {join_words(tile_codes(hand))}"
    return IllegalMove("tile_not_in_hand", detail, tile=CODE[tile], hand=tile_codes(hand))


def must_place(board: Board, hand: Sequence[Tile]) -> IllegalMove:
    detail = f"You may only exchange when no tile can be placed, and {_options(board, hand)}"
    return IllegalMove("must_place", detail, playable=_playable(board, hand))


def does_not_fit(board: Board, hand: Sequence[Tile], tile: Tile, column: int) -> IllegalMove:
    if column not in range(COLUMNS):
        return ImpossibleMove(f"The columns are 0 to {COLUMNS - 1}, not {column!r:.20}")
    if board.legal_columns(tile):
        instead = f"it fits {_columns(board, tile)}"
    elif board.takes_any(hand):
        instead = f"it fits nowhere, but {_options(board, hand)}"
    else:
        instead = "none of your tiles fits anywhere, so exchange one"
    facts = {
        "tile": CODE[tile],
        "column": column,
        "fits": list(board.legal_columns(tile)),
        "playable": _playable(board, hand),
    }
    if len(board.columns[column]) == ROWS and ACTION[tile] != "push":
        detail = f"Column {column} is full and {CODE[tile]} is not a push tile; {instead}"
        return IllegalMove("column_full", detail, **facts)
    touched = tile_codes(board.place(tile, column).around_top(column))
    verdict = {1: "does not match it", 2: "matches neither"}.get(len(touched), "matches none")
    detail = f"{CODE[tile]} would touch {join_words(touched)} in column {column} and {verdict}"
    return IllegalMove("no_match", f"{detail}; {instead}", touches=touched, **facts)


def _playable(board: Board, hand: Sequence[Tile]) -> list[dict[str, object]]:
    return [
        {"tile": CODE[t], "fits": list(board.legal_columns(t))}
        for t in hand
        if board.legal_columns(t)
    ]


def _columns(board: Board, tile: Tile) -> str:
    columns = board.legal_columns(tile)
    return f"column{'s' if len(columns) > 1 else ''} {join_words(columns)}"


def _options(board: Board, hand: Sequence[Tile]) -> str:
    return "; ".join(f"{CODE[t]} fits {_columns(board, t)}" for t in hand if board.legal_columns(t))
