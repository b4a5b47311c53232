"""A Game in colour. Names are only ever added as plain text, never as markup."""

from rich.text import Text

from quatro.rules import COLUMNS, ROWS
from quatro.views import schemas
from quatro.views.text.game import columns_for, seat_line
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


def table(game: schemas.Game) -> Text:
    drawn = board(game["board"])
    drawn.append(f"{LEGEND}\n", "dim")
    drawn.append(
        f"Round {game['round']} of {game['options']['rounds']}, {game['bag']} in the bag\n"
    )
    for seat in game["seats"]:
        drawn.append(f"{seat_line(seat, game)}\n")
    for held in game["hand"]:
        fits = columns_for(held, game)
        drawn.append("\n  ").append(tile(held))
        if game["phase"] == "place" and game["legal_moves"]:
            drawn.append(f" fits {' '.join(fits) or 'nowhere'}")
    return drawn
