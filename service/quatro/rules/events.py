"""The events that record what happens in a round and in a game, secrets included."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from inspect import get_annotations
from operator import itemgetter
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias, dataclass_transform

from quatro.rules.board import Board, Line
from quatro.rules.tiles import TILES, Tile

Reason: TypeAlias = Literal["line", "score", "draw", "forfeit", "abandoned"]
RoundReason: TypeAlias = Literal["line", "no_moves", "turn_limit"]


def why_round_ended(board: Board) -> RoundReason:
    """Return why a round that was played out ended on this board.

    A round without a line goes on while any tile off the board fits, unless its turns run out.
    """
    if board.has_line():
        return "line"
    return "turn_limit" if board.can_place_any(set(TILES) - set(board.tiles())) else "no_moves"


class Result(NamedTuple):
    """How a game ended: the seats that won, and why."""

    winners: list[int]
    reason: Reason


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Event(tuple[Any, ...]):
    """Something that happened, as a tuple of its type and then its fields. It is stored so too.

    A subclass declares its fields as a dataclass would. They can only be given by name, because
    most are whole numbers that no type checker could tell apart by position.
    """

    __slots__ = ()

    type: ClassVar[str]
    fields: ClassVar[tuple[str, ...]] = ()
    _values_in_order: ClassVar[itemgetter[tuple[Any, ...]]]

    def __init_subclass__(cls, type: str = "") -> None:
        """Record the subclass's type name, and make each field a property that reads the tuple."""
        cls.type = type or getattr(cls, "type", "")
        cls.fields = tuple(dict.fromkeys([*cls.fields, *get_annotations(cls)]))
        cls._values_in_order = itemgetter("type", *cls.fields)
        for index, name in enumerate(cls.fields, 1):
            setattr(cls, name, property(itemgetter(index)))

    def __new__(cls, **values: Any) -> Self:
        values["type"] = cls.type
        return tuple.__new__(cls, cls._values_in_order(values) if cls.fields else [cls.type])

    def __reduce__(self) -> tuple[Any, ...]:
        """Tell `pickle` and `copy` to rebuild the event with `restore`."""
        return self.restore, (tuple(self),)

    @classmethod
    def restore(cls, stored: Iterable[Any]) -> Self:
        """Rebuild an event from its type and its fields in order. Raise ValueError if too few.

        Further values are allowed, because a later release may have added fields.
        """
        event = tuple.__new__(cls, stored)
        if len(event) <= len(cls.fields):
            raise ValueError(f"A {cls.type} event has {len(cls.fields)} fields")
        return event


class RoundStarted(Event, type="round_started"):
    """A round began on this board. Rounds are numbered from 1."""

    number: int
    board: list[list[Tile]]


class TurnStarted(Event, type="turn_started"):
    """A seat's turn began."""

    seat: int


class Placed(Event, type="placed"):
    """A seat dropped a tile, which landed at this column and row."""

    seat: int
    tile: Tile
    column: int
    row: int
    pushed_out: Tile | None


class Swapped(Event, type="swapped"):
    """A seat exchanged two columns, after placing a swap tile."""

    seat: int
    columns: list[int]


class HandChanged(Event):
    """The base of the events in which tiles enter or leave a hand in secret.

    Only this seat may learn the tiles. Anyone else gets None for each.
    """

    seat: int
    tiles: Sequence[Tile | None]


class Drew(HandChanged, type="drew"):
    """A seat drew these tiles."""


class Exchanged(HandChanged, type="exchanged"):
    """A seat could place nothing, and put this tile into the bag."""


class Taken(HandChanged, type="taken"):
    """A minus two sent these tiles from the seat's hand into the bag."""


class Counted(Event, type="counted"):
    """A hand was laid face up at the end of a round, for the round's winner to score."""

    seat: int
    tiles: list[Tile]
    points: int


class RoundEnded(Event, type="round_ended"):
    """A round ended on this board. In a draw, `winner` and `line` are None."""

    winner: int | None
    points: int
    line: Line | None
    board: list[list[Tile]]

    @property
    def reason(self) -> RoundReason:
        """Return why the round ended. The board tells, so the log need not store it."""
        return "line" if self.line else why_round_ended(Board.from_columns(self.board))


class Finished(Event, type="finished"):
    """The game ended."""

    result: Result
