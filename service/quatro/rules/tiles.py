"""The 44 tiles, with their codes, colours, numbers and actions.

A tile is an integer: its index in `CODE`. Stored games and seeded draws depend on that order.
"""

from collections.abc import Iterable
from typing import Literal, TypeAlias, get_args

Tile: TypeAlias = int
Color: TypeAlias = Literal["red", "green", "blue", "yellow"]
Action: TypeAlias = Literal["swap", "push", "minus_two"]

_TILE_LIST = """
    R0  R1P R1S R2  R2M R3P R3S R4  R4S R5  R5M
    G0M G1  G1S G2  G2S G3  G3P G4  G4M G5S G5P
    B0  B1  B1M B2S B2P B3  B3S B4P B4S B5  B5M
    Y0S Y1  Y1M Y2  Y2P Y3  Y3M Y4P Y4S Y5  Y5S
"""
CODE: tuple[str, ...] = tuple(_TILE_LIST.split())
TILES = range(len(CODE))

COLORS: tuple[Color, ...] = get_args(Color)
ACTIONS: tuple[Action, ...] = get_args(Action)

COLOR: tuple[Color, ...] = tuple(COLORS["RGBY".index(code[0])] for code in CODE)
NUMBER: tuple[int, ...] = tuple(int(code[1]) for code in CODE)
ACTION: tuple[Action | None, ...] = tuple(
    ACTIONS["SPM".index(code[2])] if code[2:] else None for code in CODE
)

_TILE_BY_CODE = {code: tile for tile, code in enumerate(CODE)}


def tile_of(code: str) -> Tile:
    """Return the tile with this code, in any letter case. Raise ValueError if there is none."""
    wanted = code.upper() if code.isascii() else code
    if wanted in _TILE_BY_CODE:
        return _TILE_BY_CODE[wanted]
    similar = [known for known in CODE if known[:2] == wanted[:2]]
    hint = (
        f"did you mean {join_words(similar, 'or')}?"
        if similar
        else "codes look like R2, G1S or B4P"
    )
    raise ValueError(f"There is no tile {code[:12]!r}; {hint}")


def tile_codes(tiles: Iterable[Tile]) -> list[str]:
    """Return the code of each tile, such as `R2` or `G1S`."""
    return [CODE[tile] for tile in tiles]


def join_words(items: Iterable[object], conjunction: str = "and") -> str:
    """Join items for a message, as in "a, b and c". No items at all give "nothing"."""
    *head, tail = [str(item) for item in items] or ["nothing"]
    return f"{', '.join(head)} {conjunction} {tail}" if head else tail
