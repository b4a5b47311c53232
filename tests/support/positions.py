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
