"""Why a move is illegal, and what to do instead. Only the mover's own hand is ever named."""

from collections.abc import Sequence

from quatro.rules.board import COLUMNS, ROWS, Board
from quatro.rules.moves import IllegalMove, ImpossibleMove
from quatro.rules.tiles import ACTION, CODE, TILES, Tile, codes, listed


def swap_owed() -> IllegalMove:
    return IllegalMove("wrong_phase", "You placed a swap tile: now swap two columns", phase="swap")


def no_swap_owed(phase: str) -> IllegalMove:
    detail = f"A swap only follows a swap tile; {phase} a tile instead"
    return IllegalMove("wrong_phase", detail, phase=phase)


def not_in_hand(tile: Tile, hand: Sequence[Tile]) -> IllegalMove:
    if tile not in TILES:
        return ImpossibleMove(f"A tile is a whole number below {len(TILES)}, not {tile!r:.20}")
    detail = f"{CODE[tile]} is not in your hand; you hold {listed(codes(hand))}"
    return IllegalMove("tile_not_in_hand", detail, tile=CODE[tile], hand=codes(hand))


def must_place(board: Board, hand: Sequence[Tile]) -> IllegalMove:
    detail = f"You may only exchange when no tile can be placed, and {_options(board, hand)}"
    return IllegalMove("must_place", detail, playable=_playable(board, hand))


def does_not_fit(board: Board, hand: Sequence[Tile], tile: Tile, column: int) -> IllegalMove:
    if column not in range(COLUMNS):
        return ImpossibleMove(f"The columns are 0 to {COLUMNS - 1}, not {column!r:.20}")
    if board.fits(tile):
        instead = f"it fits {_columns(board, tile)}"
    elif board.takes_any(hand):
        instead = f"it fits nowhere, but {_options(board, hand)}"
    else:
        instead = "none of your tiles fits anywhere, so exchange one"
    facts = {
        "tile": CODE[tile],
        "column": column,
        "fits": list(board.fits(tile)),
        "playable": _playable(board, hand),
    }
    if len(board.columns[column]) == ROWS and ACTION[tile] != "push":
        detail = f"Column {column} is full and {CODE[tile]} is not a push tile; {instead}"
        return IllegalMove("column_full", detail, **facts)
    touched = codes(board.place(tile, column).around_top(column))
    verdict = {1: "does not match it", 2: "matches neither"}.get(len(touched), "matches none")
    detail = f"{CODE[tile]} would touch {listed(touched)} in column {column} and {verdict}"
    return IllegalMove("no_match", f"{detail}; {instead}", touches=touched, **facts)


def _playable(board: Board, hand: Sequence[Tile]) -> list[dict[str, object]]:
    return [{"tile": CODE[t], "fits": list(board.fits(t))} for t in hand if board.fits(t)]


def _columns(board: Board, tile: Tile) -> str:
    columns = board.fits(tile)
    return f"column{'s' if len(columns) > 1 else ''} {listed(columns)}"


def _options(board: Board, hand: Sequence[Tile]) -> str:
    return "; ".join(f"{CODE[t]} fits {_columns(board, t)}" for t in hand if board.fits(t))
