"""The three kinds of move, which of them a hand allows, and the errors for illegal ones."""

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
    """A move that the position does not allow. The API passes on its `code` and `params`."""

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
    """The move that drops a tile into a column."""

    tile: Tile
    column: int

    def __repr__(self) -> str:
        return f"place {CODE[self.tile]} in column {self.column}"

    def to_dict(self) -> dict[str, Any]:
        """Return the move as the API shows it."""
        return {"type": "place", "tile": CODE[self.tile], "column": self.column}


@dataclass(frozen=True, slots=True, repr=False)
class Swap:
    """The move that exchanges two columns, after a swap tile. `left` is the lower number."""

    left: int
    right: int

    def __repr__(self) -> str:
        return f"swap columns {self.left} and {self.right}"

    def to_dict(self) -> dict[str, Any]:
        """Return the move as the API shows it."""
        return {"type": "swap", "columns": [self.left, self.right]}


@dataclass(frozen=True, slots=True, repr=False)
class Exchange:
    """The move that puts a tile into the bag and draws one, when nothing can be placed."""

    tile: Tile

    def __repr__(self) -> str:
        return f"exchange {CODE[self.tile]}"

    def to_dict(self) -> dict[str, Any]:
        """Return the move as the API shows it."""
        return {"type": "exchange", "tile": CODE[self.tile]}


Move: TypeAlias = Place | Swap | Exchange

# Every possible move is built once. Look one up as PLACES[tile][column] or EXCHANGES[tile].
PLACES = tuple(tuple(Place(tile, column) for column in range(COLUMNS)) for tile in TILES)
SWAPS = tuple(Swap(left, right) for left, right in combinations(range(COLUMNS), 2))
EXCHANGES = tuple(Exchange(tile) for tile in TILES)


def legal_moves(board: Board, hand: Iterable[Tile], owes_swap: bool = False) -> list[Move]:
    """Return the moves that a hand allows on this board.

    They are the swaps if a swap is owed, or else the placements, or else the exchanges.
    """
    if owes_swap:
        return list(SWAPS)
    moves: list[Move] = [
        PLACES[tile][column] for tile in hand for column in board.legal_columns(tile)
    ]
    return moves or [EXCHANGES[tile] for tile in hand]


class SupportsModelDump(Protocol):
    """An object that can turn itself into a dict, as the SDK's models do."""

    def model_dump(self) -> dict[str, Any]: ...


ApiMove: TypeAlias = Mapping[str, Any] | SupportsModelDump
"""An entry of a Game's `legal_moves`, as parsed JSON or as the SDK's model."""


def as_mapping(value: Mapping[str, Any] | SupportsModelDump) -> Mapping[str, Any]:
    """Return a value from the API as a mapping, whether it is parsed JSON or the SDK's model."""
    return value.model_dump() if hasattr(value, "model_dump") else value


def parse_move(move: ApiMove) -> Move:
    """Convert a move from the API's form to the rules'. Raise ValueError if it is malformed."""
    match as_mapping(move):
        case {"type": "place", "tile": str(code), "column": column}:
            return PLACES[tile_of(code)][_parse_column(column)]
        case {"type": "swap", "columns": [one, other]} if one != other:
            return Swap(*sorted((_parse_column(one), _parse_column(other))))
        case {"type": "exchange", "tile": str(code)}:
            return EXCHANGES[tile_of(code)]
    raise ValueError(f"{move!r:.100} is not a place, a swap of two columns or an exchange")


def _parse_column(column: object) -> int:
    """Return the value as a column number. Raise ValueError unless it is an int from 0 to 6."""
    if type(column) is not int or not 0 <= column < COLUMNS:
        raise ValueError(f"A column is a whole number from 0 to {COLUMNS - 1}, not {column!r:.20}")
    return column


# These errors say what to do instead. They never name any hand but the mover's own.


def swap_owed_error() -> IllegalMove:
    """Return the error for placing or exchanging a tile while a swap is owed."""
    return IllegalMove("wrong_phase", "You placed a swap tile: now swap two columns", phase="swap")


def no_swap_owed_error(phase: str) -> IllegalMove:
    """Return the error for a swap that does not follow a swap tile."""
    detail = f"A swap only follows a swap tile; {phase} a tile instead"
    return IllegalMove("wrong_phase", detail, phase=phase)


def not_in_hand_error(tile: Tile, hand: Sequence[Tile]) -> IllegalMove:
    """Return the error for playing a tile that the mover does not hold, or that does not exist."""
    if tile not in TILES:
        return ImpossibleMove(f"A tile is a whole number below {len(TILES)}, not {tile!r:.20}")
    detail = f"{CODE[tile]} is not in your hand; you hold {join_words(tile_codes(hand))}"
    return IllegalMove("tile_not_in_hand", detail, tile=CODE[tile], hand=tile_codes(hand))


def must_place_error(board: Board, hand: Sequence[Tile]) -> IllegalMove:
    """Return the error for an exchange by a mover who could place a tile."""
    detail = (
        f"You may only exchange when no tile can be placed, and {_describe_playable(board, hand)}"
    )
    return IllegalMove("must_place", detail, playable=_playable_tiles(board, hand))


def does_not_fit_error(board: Board, hand: Sequence[Tile], tile: Tile, column: int) -> IllegalMove:
    """Return the error that says why `tile` cannot go in `column`, and what to play instead."""
    if column not in range(COLUMNS):
        return ImpossibleMove(f"The columns are 0 to {COLUMNS - 1}, not {column!r:.20}")
    if board.legal_columns(tile):
        advice = f"it fits {_describe_columns(board, tile)}"
    elif board.can_place_any(hand):
        advice = f"it fits nowhere, but {_describe_playable(board, hand)}"
    else:
        advice = "none of your tiles fits anywhere, so exchange one"
    params = {
        "tile": CODE[tile],
        "column": column,
        "fits": list(board.legal_columns(tile)),
        "playable": _playable_tiles(board, hand),
    }
    if len(board.columns[column]) == ROWS and ACTION[tile] != "push":
        detail = f"Column {column} is full and {CODE[tile]} is not a push tile; {advice}"
        return IllegalMove("column_full", detail, **params)
    touched = tile_codes(board.place(tile, column).neighbours_of_top(column))
    verdict = {1: "does not match it", 2: "matches neither"}.get(len(touched), "matches none")
    detail = f"{CODE[tile]} would touch {join_words(touched)} in column {column} and {verdict}"
    return IllegalMove("no_match", f"{detail}; {advice}", touches=touched, **params)


def _playable_tiles(board: Board, hand: Sequence[Tile]) -> list[dict[str, object]]:
    """Return the code and the legal columns of each tile in the hand that can be placed."""
    return [
        {"tile": CODE[tile], "fits": list(board.legal_columns(tile))}
        for tile in hand
        if board.legal_columns(tile)
    ]


def _describe_columns(board: Board, tile: Tile) -> str:
    """Return the columns that a tile fits, in words such as "columns 1, 2 and 5"."""
    columns = board.legal_columns(tile)
    return f"column{'s' if len(columns) > 1 else ''} {join_words(columns)}"


def _describe_playable(board: Board, hand: Sequence[Tile]) -> str:
    """Return where each playable tile fits, as in "R2 fits column 1; G3 fits columns 0 and 4"."""
    return "; ".join(
        f"{CODE[tile]} fits {_describe_columns(board, tile)}"
        for tile in hand
        if board.legal_columns(tile)
    )
