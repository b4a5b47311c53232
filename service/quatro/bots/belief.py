"""What a rival's play says about their hand.

Each of their tiles is a slot, with the set of tiles that it cannot be. Which slot a played tile
came from is unknown, so a belief is a few such hands, each with a weight.
"""

from collections import defaultdict
from random import Random
from typing import TypeAlias

from quatro.bots.threats import tile_set, tiles_in, to_position, winning_tiles
from quatro.rules import EMPTY, TILES, Board, Sight, Tile
from quatro.rules.events import Drew, Exchanged, Placed, RoundStarted, Swapped, Taken, TurnStarted

Hands: TypeAlias = dict[tuple[int, ...], float]

SAMPLES = 1024
MOST_HANDS = 12
DOUBT = 0.04  # the share of samples that assume nothing: people do overlook wins


def infer(sight: Sight, rival: int) -> Hands:
    hands: Hands = {(): 1.0}
    board, turn = EMPTY, None
    for event in sight.events:
        match event:
            case RoundStarted():
                hands, board = {(): 1.0}, Board.from_columns(event.board)
            case TurnStarted():
                turn = event.seat
            case Swapped():
                board = board.swap(*event.columns)
            case Placed():
                if event.seat == rival:
                    # They did not win, so they held nothing that would have.
                    hands = _ruling_out(
                        _without(hands, event.tile), winning_tiles(to_position(board))
                    )
                if event.pushed_out is not None:
                    hands = _ruling_out(hands, 1 << event.pushed_out)
                board = board.place(event.tile, event.column)
            case Drew() if event.seat == rival:
                unknown = (0,) * len(event.tiles)
                hands = {slots + unknown: weight for slots, weight in hands.items()}
            case Exchanged() | Taken() if event.seat == rival:
                if isinstance(event, Exchanged) and turn == rival:
                    hands = _ruling_out(
                        hands, tile_set(tile for tile in TILES if board.legal_columns(tile))
                    )
                for _ in event.tiles:
                    hands = _without(hands, None)
            case Exchanged() | Taken() if event.seat == sight.seat:
                # These went to the bag after the rival's draws.
                ours = (tile for tile in event.tiles if tile is not None)
                hands = _ruling_out(hands, tile_set(ours))
    size = sight.hand_sizes[rival]
    return {slots: w for slots, w in hands.items() if len(slots) == size} or {(0,) * size: 1.0}


def _ruling_out(hands: Hands, tiles: int) -> Hands:
    narrowed: Hands = defaultdict(float)
    for slots, weight in hands.items():
        narrowed[tuple(slot | tiles for slot in slots)] += weight
    return narrowed


def _without(hands: Hands, tile: Tile | None) -> Hands:
    fewer: Hands = defaultdict(float)
    for slots, weight in hands.items():
        for index, slot in enumerate(slots):
            ruled_out = tile is not None and slot >> tile & 1
            fewer[slots[:index] + slots[index + 1 :]] += weight * (DOUBT if ruled_out else 1)
    likeliest = sorted(fewer.items(), key=lambda pair: -pair[1])[:MOST_HANDS]
    total = sum(weight for _, weight in likeliest)
    return {slots: weight / total for slots, weight in likeliest}


class HandSamples:
    """Sampled hands. For each tile, the samples that hold it are the bits of one integer."""

    def __init__(self, sight: Sight, rival: int, random: Random) -> None:
        unseen, size = tile_set(sight.unseen_tiles()), sight.hand_sizes[rival]
        hands = {slots: (1 - DOUBT) * weight for slots, weight in infer(sight, rival).items()}
        hands[(0,) * size] = hands.get((0,) * size, 0) + DOUBT
        self.full_hand = [0] * len(TILES)
        self.after_minus_two = [0] * len(TILES)
        pools: dict[int, list[Tile]] = {}
        for sample, slots in enumerate(
            random.choices(list(hands), list(hands.values()), k=SAMPLES)
        ):
            hand: list[Tile] = []
            for slot in slots:
                if slot not in pools:
                    allowed = unseen & ~slot
                    pools[slot] = list(tiles_in(allowed if allowed.bit_count() >= size else unseen))
                pool = pools[slot]
                while (tile := pool[int(random.random() * len(pool))]) in hand:
                    continue
                hand.append(tile)
                self.full_hand[tile] |= 1 << sample
            if hand:
                self.after_minus_two[hand[sample % size]] |= 1 << sample


def holding_any(holders: list[int], tiles: int) -> int:
    samples = 0
    for tile in tiles_in(tiles):
        samples |= holders[tile]
    return samples
