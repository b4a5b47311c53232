"""Names some positions for two seats, so that a client's tests can reach a situation at once.

In each one, seat 0's first legal move brings about the situation that it is named after.
"""

from typing import Literal, TypeAlias

from quatro.rules.deal import Setup

Scenario: TypeAlias = Literal["win", "swap", "push", "minus_two", "exchange", "draw"]


def _position(*, hands: str, board: str, draws: str = "") -> Setup:
    """Build a setup from tile codes, with a bar between two hands or two columns."""
    return Setup.from_dict(
        {
            "hands": [hand.split() for hand in hands.split("|")],
            "board": [column.split() for column in board.split("|")],
            "draws": draws.split(),
        }
    )


SCENARIOS: dict[Scenario, Setup] = {
    "win": _position(hands="R2 G1 B3|Y5 G3 B0", board="|R0|R4|R5|||"),
    "swap": _position(hands="R1S G2 B3|Y5 G3 B0", board="R0|||G4||Y2|"),
    "push": _position(hands="R3P G2 B1|Y5 G3 B0", board="Y1 R0|||G4|||"),
    "minus_two": _position(hands="R2M G1 B3|Y5 G3 B0", board="R0|||G4|||"),
    # Neither hand fits, and nor does the tile that is drawn, so both seats have to exchange.
    "exchange": _position(hands="R0 R4 Y5|R5 R4S Y0S", board="G1|B3|G2|B1|G3|B2S|G1S", draws="R5M"),
    # Y5 fills the last cell, and no push tile is left to make room.
    "draw": _position(
        hands="Y5|R0",
        board="G0M Y3 G1S R4 B3 B4S|B3S R5 B2S Y3M G1 G4M|Y1 B5M Y1M R4S Y4P B0|"
        "G4 Y2P R3S G5S R1S R2M|G2S R3P B4P G5P G3P B5|B2P B1 Y5S G3 Y4S Y2|Y0S G2 R5M B1M R1P",
    ),
}
