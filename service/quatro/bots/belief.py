"""Infers what a rival may hold from how they have played.

Each of the rival's tiles is a slot, which is the set of tiles that it cannot be. Which slot a
played tile came from is unknown, so a belief is a few such hands, each with a weight.
"""

from collections import defaultdict
from random import Random
from typing import TypeAlias

from quatro.bots.threats import tile_set, tiles_in, to_position, winning_tiles
from quatro.rules import EMPTY, TILES, Board, Sight, Tile
from quatro.rules.events import Drew, Exchanged, Placed, RoundStarted, Swapped, Taken, TurnStarted

Belief: TypeAlias = dict[tuple[int, ...], float]  # The weight of each possible hand of slots.

SAMPLE_COUNT = 1024
MAX_HANDS = 12
# The share of samples that assume nothing, because people do overlook wins.
DOUBT = 0.04


def infer_hands(sight: Sight, rival: int) -> Belief:
    """Return the hands that a rival may hold, with their weights, from this round's events.

    If the events do not account for the size of the rival's hand, nothing is ruled out.
    """
    hands: Belief = {(): 1.0}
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
                    # The rival did not win, so they held no tile that would have won.
                    hands = _rule_out(
                        _remove_slot(hands, event.tile), winning_tiles(to_position(board))
                    )
                if event.pushed_out is not None:
                    hands = _rule_out(hands, 1 << event.pushed_out)
                board = board.place(event.tile, event.column)
            case Drew() if event.seat == rival:
                unknown = (0,) * len(event.tiles)
                hands = {slots + unknown: weight for slots, weight in hands.items()}
            case Exchanged() | Taken() if event.seat == rival:
                if isinstance(event, Exchanged) and turn == rival:
                    hands = _rule_out(
                        hands, tile_set(tile for tile in TILES if board.legal_columns(tile))
                    )
                for _ in event.tiles:
                    hands = _remove_slot(hands, None)
            case Exchanged() | Taken() if event.seat == sight.seat:
                # Our tiles went into the bag after the rival's draws, so the rival cannot hold
                # them.
                ours = (tile for tile in event.tiles if tile is not None)
                hands = _rule_out(hands, tile_set(ours))
    size = sight.hand_sizes[rival]
    return {slots: weight for slots, weight in hands.items() if len(slots) == size} or {
        (0,) * size: 1.0
    }


def _rule_out(hands: Belief, tiles: int) -> Belief:
    """Return the belief with this set of tiles ruled out of every slot of every hand."""
    narrowed: Belief = defaultdict(float)
    for slots, weight in hands.items():
        narrowed[tuple(slot | tiles for slot in slots)] += weight
    return narrowed


def _remove_slot(hands: Belief, tile: Tile | None) -> Belief:
    """Return the belief after the rival has parted with `tile`, or an unknown tile if None.

    Any slot may have held it, but one that had ruled it out is unlikely to. Only the `MAX_HANDS`
    likeliest hands are kept, and their weights add up to 1.
    """
    shorter: Belief = defaultdict(float)
    for slots, weight in hands.items():
        for index, slot in enumerate(slots):
            ruled_out = tile is not None and slot >> tile & 1
            shorter[slots[:index] + slots[index + 1 :]] += weight * (DOUBT if ruled_out else 1)
    likeliest = sorted(shorter.items(), key=lambda pair: -pair[1])[:MAX_HANDS]
    total = sum(weight for _, weight in likeliest)
    return {slots: weight / total for slots, weight in likeliest}


class HandSamples:
    """Hands that one rival may hold, sampled at random from what their play has revealed.

    `full_hand[tile]` is an integer with a bit for each sample that holds the tile.
    `after_minus_two` is the same for the one tile of each sample that a minus two would leave.
    """

    def __init__(self, sight: Sight, rival: int, random: Random) -> None:
        """Draw `SAMPLE_COUNT` hands for the seat `rival`, from the tiles that we cannot see."""
        unseen, size = tile_set(sight.unseen_tiles()), sight.hand_sizes[rival]
        hands = {slots: (1 - DOUBT) * weight for slots, weight in infer_hands(sight, rival).items()}
        hands[(0,) * size] = hands.get((0,) * size, 0) + DOUBT
        self.full_hand = [0] * len(TILES)
        self.after_minus_two = [0] * len(TILES)
        pools: dict[int, list[Tile]] = {}
        for sample, slots in enumerate(
            random.choices(list(hands), list(hands.values()), k=SAMPLE_COUNT)
        ):
            hand: list[Tile] = []
            for slot in slots:
                if slot not in pools:
                    allowed = unseen & ~slot
                    pools[slot] = list(tiles_in(allowed if allowed.bit_count() >= size else unseen))
                pool = pools[slot]
                while (tile := pool[int(random.random() * len(pool))]) in hand:
                    pass  # A hand cannot hold a tile twice, so draw again.
                hand.append(tile)
                self.full_hand[tile] |= 1 << sample
            if hand:
                self.after_minus_two[hand[sample % size]] |= 1 << sample


def samples_holding_any(holders: list[int], tiles: int) -> int:
    """Return a bit for each sampled hand that holds at least one tile of the set `tiles`.

    `holders` has each tile's samples, as `HandSamples.full_hand` does.
    """
    samples = 0
    for tile in tiles_in(tiles):
        samples |= holders[tile]
    return samples
