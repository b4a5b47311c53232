"""The `expert` bot: its own turn, the next player's best reply, and its chance after that.

It samples the next player's hand from what their play has revealed. Against each sample it
expects the safest reply, so it finds the threats that it can take and they cannot block.
"""

from random import Random
from typing import NamedTuple

from quatro.bots.belief import SAMPLES, HandSamples, holding_any
from quatro.bots.lookahead import Turn, turns_in
from quatro.bots.threats import (
    MINUS_TILES,
    PUSH_TILES,
    SWAP_TILES,
    Position,
    legal_drops,
    swap_columns,
    tile_set,
    tiles_in,
    to_position,
    winning_tiles,
)
from quatro.rules import EXCHANGES, SWAPS, Move, Sight, Tile

WORK = 12_000  # positions looked at for one move; a clock would make seeded games differ
MOST_SWAP_REPLIES = 42

# The chance of winning from a turn with no win in hand, and what adds to it. They were fitted once,
# by least squares, to 3,700 games against `careful`. That script was not kept, so they cannot be
# derived again from this repository: judge any change to them in the arena.
BASE = 0.74
PER_SWAP_TILE, PER_PUSH_TILE, PER_MINUS_TILE = 0.036, 0.012, 0.018
ANY_THREAT_LEFT, PER_THREAT_LEFT = -0.058, -0.04
RIVAL_SPENT_A_SWAP = 0.01

# Guesses at how often a threat lasts until our next turn: to order the search, and past one reply.
LASTS, LASTS_AFTER_MINUS_TWO, LASTS_PAST_OTHERS = 0.35, 0.7, 0.3


class Reply(NamedTuple):
    """The safest that a rival can do with one tile."""

    danger: int  # how many unseen tiles would win after it
    order: float
    tile: Tile
    leaves: list[int]  # the threats after each of its safest moves


def expert(sight: Sight, random: Random) -> Move:
    turns = turns_in(sight)
    if not turns:
        return EXCHANGES[min(sight.hand, key=lambda tile: _worth(1 << tile))]
    for turn in turns:
        if turn.wins:
            return turn.first_move
    random.shuffle(turns)
    return _Search(sight, random).best(turns).first_move


def _worth(tiles: int) -> float:
    return (
        PER_SWAP_TILE * (tiles & SWAP_TILES).bit_count()
        + PER_PUSH_TILE * (tiles & PUSH_TILES).bit_count()
        + PER_MINUS_TILE * (tiles & MINUS_TILES).bit_count()
    )


class _Option(NamedTuple):
    guess: float
    turn: Turn
    position: Position
    threats: int
    kept: int
    holders: list[int]
    survivors: int  # the samples in which the next player cannot win


class _Search:
    def __init__(self, sight: Sight, random: Random) -> None:
        self.random = random
        self.hand, self.unseen = tile_set(sight.hand), tile_set(sight.unseen_tiles())
        self.next, *self.later = (HandSamples(sight, rival, random) for rival in sight.rivals())
        self.share = 2 / (len(self.later) + 2)
        self.work = 0
        self.order = list(SWAPS)
        random.shuffle(self.order)

    def best(self, turns: list[Turn]) -> Turn:
        distinct = {(turn.board, turn.place and turn.place.tile): turn for turn in turns}
        options = sorted(map(self._option, distinct.values()), key=lambda option: -option.guess)
        best, most = options[0].turn, -1.0
        for option in options:
            if self.work >= WORK:
                break
            if (
                option.survivors.bit_count() / SAMPLES > most
                and (value := self._value(option)) > most
            ):
                best, most = option.turn, value
        return best

    def _option(self, turn: Turn) -> _Option:
        position = to_position(turn.board)
        left = winning_tiles(position)
        kept = self.hand & ~(1 << turn.place.tile) if turn.place else self.hand
        holders = self.next.after_minus_two if turn.takes_two else self.next.full_hand
        survivors = (1 << SAMPLES) - 1 ^ holding_any(holders, left & self.unseen)
        hope = BASE + _worth(kept)
        if left & kept:
            hope += (1 - hope) * (LASTS_AFTER_MINUS_TWO if turn.takes_two else LASTS)
        return _Option(hope * survivors.bit_count(), turn, position, left, kept, holders, survivors)

    def _value(self, option: _Option) -> float:
        hidden = self.unseen | option.kept  # as near as we can tell, from the next player's side
        candidates = tiles_in(self.unseen & ~option.threats)
        replies = [self._reply(option.position, tile, hidden) for tile in candidates]
        undecided, total = option.survivors, 0.0
        for reply in sorted(filter(None, replies)):
            if chosen := undecided & option.holders[reply.tile]:
                undecided ^= chosen
                chances = [self._chance(option, left, 1 << reply.tile) for left in reply.leaves]
                total += chosen.bit_count() * sum(chances) / len(chances)
        # In the rest, they can place nothing.
        return (total + undecided.bit_count() * self._chance(option, option.threats, 0)) / SAMPLES

    def _reply(self, position: Position, tile: Tile, hidden: int) -> Reply | None:
        hidden &= ~(1 << tile)
        afters = [after for _, after in legal_drops(position, tile)]
        if not afters:
            return None
        if SWAP_TILES >> tile & 1:
            leaves = []
            for index in range(MOST_SWAP_REPLIES):
                after = afters[(index + index // 21) % len(afters)]
                leaves.append(winning_tiles(swap_columns(after, self.order[index % 21])) & hidden)
                if not leaves[-1]:
                    break
            self.work += 2 * len(leaves)
            ways = 21 * len(afters) / len(leaves)
        else:
            leaves = [winning_tiles(after) & hidden for after in afters]
            self.work += len(leaves)
            ways = 1
        danger = min(left.bit_count() for left in leaves)
        safest = [left for left in leaves if left.bit_count() == danger]
        if MINUS_TILES >> tile & 1:
            return Reply(danger, -len(safest), tile, safest[:3])
        return Reply(3 * danger, -ways * len(safest), tile, safest[:3] if danger else [0])

    def _chance(self, option: _Option, left: int, played: int) -> float:
        """Of winning the round, once the next player has played a tile and left these threats."""
        kept, unseen = option.kept, self.unseen & ~played
        drawn = (left & unseen).bit_count() / max(1, unseen.bit_count())
        worth = _worth(kept)
        lasting = BASE + worth + RIVAL_SPENT_A_SWAP * bool(played & SWAP_TILES)
        if left and not self.later:
            lasting += ANY_THREAT_LEFT + PER_THREAT_LEFT * min(5, left.bit_count())
        if self.later:
            safe = 1 - holding_any(self.later[0].full_hand, left & unseen).bit_count() / SAMPLES
            lasting *= self.share
            return safe * (
                lasting + (1 - lasting) * LASTS_PAST_OTHERS / len(self.later) * bool(left & kept)
            )
        at_once = 1.0 if left & kept else drawn
        if played & MINUS_TILES:
            at_once = ((left & kept).bit_count() + drawn) / (kept.bit_count() + 1)
            lasting -= worth * 2 / 3
        return at_once + (1 - at_once) * lasting
