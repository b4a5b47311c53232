"""The terminal of `quatro play`: a game in colour, and the lines that are typed.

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


def tile(shown: schemas.Tile, in_line: bool = False) -> Text:
    face = f"{MARK.get(shown['color'], ' ')}{shown['code']:3}"
    return Text(f"[{face}]" if in_line else f" {face} ", STYLE.get(shown["color"], ""))


def board(columns: schemas.Board, line: schemas.Line | None = None) -> Text:
    marked = {(cell["column"], cell["row"]) for cell in line["cells"]} if line else set()
    drawn = Text("\n")
    for row in reversed(range(ROWS)):
        for column, stack in enumerate(columns):
            drawn.append("│", "dim")
            drawn.append(
                tile(stack[row], (column, row) in marked) if row < len(stack) else "      "
            )
        drawn.append("│\n", "dim")
    drawn.append("└" + "┴".join(f"── {column} ─" for column in range(COLUMNS)) + "┘\n")
    return drawn


def render_game(game: schemas.Game) -> Text:
    drawn = board(game["board"])
    drawn.append(f"{LEGEND}\n", "dim")
    drawn.append(
        f"Round {game['round']} of {game['options']['rounds']}, {game['bag']} in the bag\n"
    )
    for seat in game["seats"]:
        drawn.append(f"{seat_line(seat, game)}\n")
    for held in game["hand"]:
        fits = legal_columns_for(held, game)
        drawn.append("\n  ").append(tile(held))
        if game["phase"] == "place" and game["legal_moves"]:
            drawn.append(f" fits {' '.join(fits) or 'nowhere'}")
    return drawn


class Keyboard:
    """Reads lines with a timeout, so that a prompt can notice the game moving on."""

    def __init__(self) -> None:
        self._typed = b""

    def forget(self) -> None:
        """What a person typed before they saw the board is no move. A script's lines are kept."""
        if os.isatty(0):
            termios.tcflush(0, termios.TCIFLUSH)
            self._typed = b""

    def line(self, seconds: float) -> str | None:
        """None if no whole line comes in time. Raises EOFError at the end of the input."""
        while b"\n" not in self._typed:
            if not select.select([0], [], [], seconds)[0]:
                return None
            more = os.read(0, 4096)
            if not more and not self._typed:
                raise EOFError
            self._typed += more or b"\n"
        line, _, self._typed = self._typed.partition(b"\n")
        return line.decode(errors="replace")
