"""Positions written as text: columns between bars, bottom tile first."""

from quatro.rules import CODE, Draws, Round, Setup, parse_move


def columns(text):
    stacks = [stack.split() for stack in text.split("|")]
    return stacks + [[] for _ in range(7 - len(stacks))]


def setup(hands, board="", draws=""):
    return {
        "hands": [hand.split() for hand in hands.split("/")],
        "board": columns(board),
        "draws": draws.split(),
    }


def position(hands, board="", draws=""):
    chosen = Setup.from_dict(setup(hands, board, draws))
    return Round.deal(len(chosen.hands), 0, Draws("test"), setup=chosen)


def move(text):
    """`R2 3` places, `1 5` swaps, `R2` exchanges; in the API's shape."""
    first, *rest = text.split()
    if first.isdigit():
        return {"type": "swap", "columns": [int(first), int(rest[0])]}
    if rest:
        return {"type": "place", "tile": first, "column": int(rest[0])}
    return {"type": "exchange", "tile": first}


def play(state, moves):
    for text in filter(None, moves.split(",")):
        state.play(parse_move(move(text)))
    return state


def named(stacks):
    return [[CODE[tile] for tile in stack] for stack in stacks]


# A lone R0 beside these fits nowhere: every landing cell touches only other colours and numbers.
NO_RED = "G1|B3|Y2|G4|B5|Y3|G2"
# Y5 in column 6 fills this with no line, and leaves only R0 and R2.
NEARLY_DRAWN = (
    "G0M Y3 G1S R4 B3 B4S|B3S R5 B2S Y3M G1 G4M|Y1 B5M Y1M R4S Y4P B0|G4 Y2P R3S G5S R1S R2M|"
    "G2S R3P B4P G5P G3P B5|B2P B1 Y5S G3 Y4S Y2|Y0S G2 R5M B1M R1P"
)
# With the hands `G3P / Y2P`, two push tiles can go round in column 3 for ever, and make no line.
ENDLESS = (
    "Y5 R5M G2S Y4S G4M G1S|Y1M Y0S B3S Y3M G3 B0|B1 G1 B2S R5 Y5S R4S|B2P R3P R1P B4P G5P Y4P|"
    "R2M Y2 G2 B3 B1M G4|R0 B5M G5S G0M R3S R2|Y3 R1S B4S R4 B5 Y1"
)
