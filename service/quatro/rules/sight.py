"""What one seat knows of a round, and how to sample a full state from that for a search."""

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
    """What one seat knows of the current round: the board, its own hand, and what is public."""

    seat: int  # The seat that sees this.
    turn: int  # The seat to move.
    board: Board
    hand: tuple[Tile, ...]
    hand_sizes: tuple[int, ...]  # How many tiles each seat holds.
    out: frozenset[int] = frozenset()
    owes_swap: bool = False
    events: Sequence[Event] = ()  # This round's events, with None for each hidden tile.

    @staticmethod
    def of(game: Any, events: Iterable[Any] = ()) -> Sight:
        """Build a sight from the API's Game and its events, as the SDK's models or parsed JSON.

        Raise ValueError unless the game is being played, and is shown as one of its seats sees it.
        """
        view = as_mapping(game)
        if view["status"] != "playing" or view["you"] is None:
            raise ValueError("This needs a game that is being played, as one of its seats sees it")
        return Sight(
            seat=view["you"],
            turn=view["turn"],
            board=Board.from_columns(map(_parse_tiles, view["board"])),
            hand=tuple(_parse_tiles(view["hand"])),
            hand_sizes=tuple(seat["tiles"] for seat in view["seats"]),
            out=frozenset(seat["seat"] for seat in view["seats"] if seat["out"]),
            owes_swap=view["phase"] == "swap",
            events=_parse_round_events(events),
        )

    def _repr_svg_(self) -> str:
        """Return the picture that a notebook shows."""
        return self.picture()

    def picture(self) -> str:
        """Return an SVG picture of the board, the last move and the hand."""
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
        """Return the tiles that are in the bag or in another seat's hand."""
        return sorted(set(TILES).difference(self.board.tiles(), self.hand))

    def rivals(self) -> list[int]:
        """Return the other seats that are still in, in the order in which they play after this."""
        count = len(self.hand_sizes)
        after = ((self.seat + step) % count for step in range(1, count))
        return [seat for seat in after if seat not in self.out]

    def sample(self, random: Random | None = None) -> Round:
        """Return one state that the round could be in, with the unseen tiles dealt at random."""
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


def _parse_round_events(events: Iterable[Any]) -> list[Event]:
    """Convert the API's events to those of the rules, from the start of the latest round.

    Raise ValueError if there are events of a round, but they do not go back to its start.
    """
    parsed: list[Event] = []
    for view in reversed(list(events)):
        if event := _parse_event(as_mapping(view)):
            parsed.append(event)
        if isinstance(event, RoundStarted):
            return parsed[::-1]
    if parsed:
        raise ValueError("The events must go back to the start of the round")
    return []


def _parse_event(view: Mapping[str, Any]) -> Event | None:
    """Convert one of the API's events to the rules'. Return None for a kind that a sight omits."""
    match view["type"]:
        case "round_started":
            return RoundStarted(number=view["round"], board=[*map(_parse_tiles, view["board"])])
        case "turn_started":
            return TurnStarted(seat=view["seat"])
        case "placed":
            return Placed(
                seat=view["seat"],
                tile=tile_of(view["tile"]["code"]),
                column=view["column"],
                row=view["row"],
                pushed_out=tile_of(view["pushed_out"]["code"]) if view["pushed_out"] else None,
            )
        case "swapped":
            return Swapped(seat=view["seat"], columns=list(view["columns"]))
        case kind if kind in _HAND_CHANGES:
            hidden = [None] * view["count"]
            tiles = _parse_tiles(view["tiles"]) if view["tiles"] else hidden
            return _HAND_CHANGES[kind](seat=view["seat"], tiles=tiles)
    return None


def _parse_tiles(views: Iterable[Mapping[str, Any]]) -> list[Tile]:
    """Convert the API's tile objects to the rules' tiles."""
    return [tile_of(tile["code"]) for tile in views]
