"""What one seat knows of a round, and the way from there to a state that can be searched."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from quatro.rules.board import Board
from quatro.rules.events import (
    Drew,
    Event,
    Exchanged,
    Placed,
    RoundStarted,
    Swapped,
    Taken,
    TurnStarted,
)
from quatro.rules.moves import as_mapping
from quatro.rules.round import Round
from quatro.rules.tiles import TILES, Tile, tile_of

_HAND_CHANGES = {kind.type: kind for kind in (Drew, Exchanged, Taken)}


@dataclass(frozen=True, repr=False)
class Sight:
    seat: int
    turn: int
    board: Board
    hand: tuple[Tile, ...]
    hand_sizes: tuple[int, ...]  # of every seat's hand
    out: frozenset[int] = frozenset()
    owes_swap: bool = False
    events: Sequence[Event] = ()  # of this round, with None for each hidden tile

    @staticmethod
    def of(game: Any, events: Iterable[Any] = ()) -> Sight:
        """From a Game that is being played and its events, as the SDK's models or parsed JSON."""
        view = as_mapping(game)
        if view["status"] != "playing" or view["you"] is None:
            raise ValueError("This needs a game that is being played, as one of its seats sees it")
        return Sight(
            seat=view["you"],
            turn=view["turn"],
            board=Board.from_columns(map(_tiles, view["board"])),
            hand=tuple(_tiles(view["hand"])),
            hand_sizes=tuple(seat["tiles"] for seat in view["seats"]),
            out=frozenset(seat["seat"] for seat in view["seats"] if seat["out"]),
            owes_swap=view["phase"] == "swap",
            events=_of_this_round(events),
        )

    def _repr_svg_(self) -> str:
        """How a notebook shows a sight: with its hand, and the last move on the board."""
        last: list[tuple[int, int]] = []
        swapped: list[int] = []
        for event in self.events:
            if isinstance(event, Placed):
                last, swapped = [(event.column, event.row)], []
            elif isinstance(event, Swapped):
                left, right = swapped = event.columns
                # The tile that was just dropped moves with its column.
                moved = {left: right, right: left}
                last = [(moved.get(column, column), row) for column, row in last]
        return self.board.picture(last=last, swapped=swapped, hand=self.hand)

    def unseen_tiles(self) -> list[Tile]:
        """The tiles that are in the bag or in another hand."""
        return sorted(set(TILES).difference(self.board.tiles(), self.hand))

    def rivals(self) -> list[int]:
        """The other seats that are still in, in the order of their turns."""
        count = len(self.hand_sizes)
        after = ((self.seat + step) % count for step in range(1, count))
        return [seat for seat in after if seat not in self.out]

    def sample(self, random: Random | None = None) -> Round:
        """One way the round could be: the unseen tiles are dealt at random."""
        random = random or Random()
        unseen = self.unseen_tiles()
        random.shuffle(unseen)
        hands = [
            list(self.hand) if seat == self.seat else [unseen.pop() for _ in range(size)]
            for seat, size in enumerate(self.hand_sizes)
        ]
        return Round(
            board=self.board,
            hands=hands,
            bag=sorted(unseen),
            turn=self.turn,
            chance=random.randrange,
            out=self.out,
            owes_swap=self.owes_swap,
        )


def _of_this_round(events: Iterable[Any]) -> list[Event]:
    """The API's events as those of the rules, from the last round's start."""
    found: list[Event] = []
    for shown in reversed(list(events)):
        if event := _event(as_mapping(shown)):
            found.append(event)
        if isinstance(event, RoundStarted):
            return found[::-1]
    if found:
        raise ValueError("The events must go back to the start of the round")
    return []


def _event(shown: Mapping[str, Any]) -> Event | None:
    match shown["type"]:
        case "round_started":
            return RoundStarted(number=shown["round"], board=[*map(_tiles, shown["board"])])
        case "turn_started":
            return TurnStarted(seat=shown["seat"])
        case "placed":
            return Placed(
                seat=shown["seat"],
                tile=tile_of(shown["tile"]["code"]),
                column=shown["column"],
                row=shown["row"],
                pushed_out=tile_of(shown["pushed_out"]["code"]) if shown["pushed_out"] else None,
            )
        case "swapped":
            return Swapped(seat=shown["seat"], columns=list(shown["columns"]))
        case kind if kind in _HAND_CHANGES:
            hidden = [None] * shown["count"]
            tiles = _tiles(shown["tiles"]) if shown["tiles"] else hidden
            return _HAND_CHANGES[kind](seat=shown["seat"], tiles=tiles)
    return None


def _tiles(shown: Iterable[Mapping[str, Any]]) -> list[Tile]:
    return [tile_of(tile["code"]) for tile in shown]
