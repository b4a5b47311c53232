"""Draws a game in colour for `quatro play`, and reads the lines that the person types.

Names are only ever added as plain text, never as markup.
"""

import os
import select
import termios

from rich.text import Text

from quatro.rules import COLUMNS, ROWS
from quatro.views import schemas
from quatro.views.text.game import legal_columns_for, seat_line
from quatro.views.text.layout import LEGEND

STYLE = {
    "red": "bold white on red3",
    "green": "bold white on green4",
    "blue": "bold white on dodger_blue3",
    "yellow": "bold black on gold1",
}
MARK = {"red": "▲", "green": "●", "blue": "◆", "yellow": "★"}


def render_tile(tile: schemas.Tile, in_line: bool = False) -> Text:
    """Return a tile as coloured text, in brackets if it is part of the winning line."""
    face = f"{MARK.get(tile['color'], ' ')}{tile['code']:3}"
    return Text(f"[{face}]" if in_line else f" {face} ", STYLE.get(tile["color"], ""))


def render_board(columns: schemas.Board, line: schemas.Line | None = None) -> Text:
    """Return the board as a coloured grid, with the tiles of `line` marked."""
    marked = {(cell["column"], cell["row"]) for cell in line["cells"]} if line else set()
    text = Text("\n")
    for row in reversed(range(ROWS)):
        for column, stack in enumerate(columns):
            text.append("│", "dim")
            text.append(
                render_tile(stack[row], (column, row) in marked) if row < len(stack) else "      "
            )
        text.append("│\n", "dim")
    text.append("└" + "┴".join(f"── {column} ─" for column in range(COLUMNS)) + "┘\n")
    return text


def render_game(game: schemas.Game) -> Text:
    """Return the whole game as coloured text: the board, the seats and the viewer's hand."""
    text = render_board(game["board"])
    text.append(f"{LEGEND}\n", "dim")
    text.append(f"Round {game['round']} of {game['options']['rounds']}, {game['bag']} in the bag\n")
    for seat in game["seats"]:
        text.append(f"{seat_line(seat, game)}\n")
    for held in game["hand"]:
        fits = legal_columns_for(held, game)
        text.append("\n  ").append(render_tile(held))
        if game["phase"] == "place" and game["legal_moves"]:
            text.append(f" fits {' '.join(fits) or 'nowhere'}")
    return text


class Keyboard:
    """Reads typed lines with a timeout, so that a prompt can notice the game moving on."""

    def __init__(self) -> None:
        self._typed = b""

    def discard_typed(self) -> None:
        """Discard whatever has been typed at a terminal and not yet read.

        What a person typed before seeing the board is not meant as a move. Piped input is kept.
        """
        if os.isatty(0):
            termios.tcflush(0, termios.TCIFLUSH)
            self._typed = b""

    def read_line(self, seconds: float) -> str | None:
        """Return the next line of input, or None if nothing more is typed for `seconds`.

        Raises EOFError at the end of the input.
        """
        while b"\n" not in self._typed:
            if not select.select([0], [], [], seconds)[0]:
                return None
            chunk = os.read(0, 4096)
            if not chunk and not self._typed:
                raise EOFError
            self._typed += chunk or b"\n"
        line, _, self._typed = self._typed.partition(b"\n")
        return line.decode(errors="replace")
