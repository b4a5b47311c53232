"""Describes each legal action by the board that it would leave, using only the observation.

The description counts stretches of four cells by what is in them. It does not say which are
good or bad: the network learns that from wins and losses.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from quatro.env import MOVES, Observation, unpack
from quatro.rules import ACTION, COLOR, COLUMNS, NUMBER, ROWS, TILES, Move, Place, Swap

Floats: TypeAlias = NDArray[np.float32]


def stretches() -> Floats:
    """One row for each of the 69 places where a line can be, with a 1 on its four cells."""
    rows = []
    for column, row in np.ndindex(COLUMNS, ROWS):
        for across, up in ((1, 0), (0, 1), (1, 1), (1, -1)):
            if column + 3 * across < COLUMNS and 0 <= row + 3 * up < ROWS:
                cells = np.zeros((COLUMNS, ROWS), np.float32)
                cells[column + across * np.arange(4), row + up * np.arange(4)] = 1
                rows.append(cells.ravel())
    return np.array(rows)


def one_hot(values: tuple[object, ...], choices: tuple[object, ...]) -> Floats:
    return np.array([[value == choice for choice in choices] for value in values], np.float32)


STRETCHES = stretches()
# A trait is a colour or a number. They are in the order of the observation's cells.
TRAITS = np.hstack(
    [one_hot(COLOR, ("red", "green", "blue", "yellow")), one_hot(NUMBER, (0, 1, 2, 3, 4, 5))]
)
IS_NUMBER = np.arange(TRAITS.shape[1]) >= 4
POWERS = one_hot(ACTION, ("swap", "push", "minus_two"))
KINDS = 5 * 2 * 2 * 2 * 2  # of stretch: 0 to 4 alike, and the four questions in `count_stretches`
FEATURES = KINDS + POWERS.shape[1]


def describe(observation: Observation) -> tuple[NDArray[np.intp], Floats]:
    """The legal actions, and a row of features for each."""
    parts = unpack(observation["observation"])
    actions = np.flatnonzero(observation["action_mask"])
    board = parts.board[..., : TRAITS.shape[1]].astype(np.float32)
    boards = np.repeat(board[None], len(actions), axis=0)
    played = np.zeros((len(actions), len(TILES)), np.float32)
    for index, action in enumerate(actions):
        move = MOVES[action]
        make(move, boards[index])
        if not isinstance(move, Swap):
            played[index, move.tile] = 1
    held = (parts.hand - played) @ TRAITS > 0
    features = np.hstack([np.log1p(count_stretches(boards, held)), played @ POWERS])
    return actions, features


def make(move: Move, board: Floats) -> None:
    """Changes the board in place. An exchange leaves it as it is."""
    if isinstance(move, Swap):
        board[[move.left, move.right]] = board[[move.right, move.left]]
    elif isinstance(move, Place):
        column = board[move.column]
        height = np.count_nonzero(column) // 2  # a tile has two traits
        if height and ACTION[move.tile] == "push":
            column[:-1] = column[1:]
            height -= 1
        column[height] = TRAITS[move.tile]


def count_stretches(boards: Floats, held: NDArray[np.bool_]) -> Floats:
    """For each board, how many pairs of a stretch and a trait there are of each kind."""
    count = len(boards)
    filled = boards.any(axis=3)
    landings = np.arange(ROWS) == filled.sum(axis=2, keepdims=True)
    alike = STRETCHES @ boards.reshape(count, COLUMNS * ROWS, -1)
    is_unmixed = alike == STRETCHES @ filled.reshape(count, -1, 1)
    is_in_reach = STRETCHES @ landings.reshape(count, -1, 1) > 0
    kinds = alike.astype(np.intp)
    for answer in (is_unmixed, is_in_reach, held[:, None], IS_NUMBER):
        kinds = 2 * kinds + answer
    return np.array([np.bincount(kind.ravel(), minlength=KINDS) for kind in kinds], np.float32)
