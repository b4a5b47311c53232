"""The `expert` bot, which looks at its own turn, the next player's reply and its chance then.

The bot samples the next player's hand from what their play has revealed. Against each sample it
expects the safest reply, so it finds the threats that it can use and they cannot block.

A threat is a tile that would win at once. Sets of tiles, and sets of samples, are integers with a
bit for each member.
"""

from random import Random
from typing import NamedTuple

from quatro.bots.belief import SAMPLE_COUNT, HandSamples, samples_holding_any
from quatro.bots.lookahead import Turn, legal_turns_for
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

# The search for one move stops after about this many positions. A time limit would make seeded
# games differ.
MAX_POSITIONS = 12_000
MAX_SWAP_REPLIES = 42  # The most drops and swaps that are tried for one of the rival's swap tiles.

# These are the chance of winning from a turn with no win in hand, and what adds to it. They were
# fitted once, by least squares, to 3,700 games against `careful`. That script was not kept, so they
# cannot be derived again from this repository: judge any change to them in the arena.
BASE_CHANCE = 0.74
PER_SWAP_TILE, PER_PUSH_TILE, PER_MINUS_TILE = 0.036, 0.012, 0.018
ANY_THREAT_LEFT, PER_THREAT_LEFT = -0.058, -0.04
RIVAL_SPENT_A_SWAP = 0.01

# These are guesses at how often a threat lasts until our next turn. The first two only order the
# search. The third applies when other players move after the reply.
THREAT_LASTS, THREAT_LASTS_AFTER_MINUS_TWO, THREAT_LASTS_PAST_OTHERS = 0.35, 0.7, 0.3


class Reply(NamedTuple):
    """The safest that a rival can do with one tile. Replies sort from the safest."""

    # How many of the tiles that the rival cannot see would then win. It is tripled unless the reply
    # is a minus two, which leaves us one tile instead of three.
    danger: int
    tiebreak: float  # This is lower when the tile has more safe moves.
    tile: Tile
    threat_sets: list[int]  # The threats left by up to three of its safest moves.


def choose_expert_move(sight: Sight, random: Random) -> Move:
    """Return a winning move if there is one, or else the move with the best chance by search.

    With nothing to place, exchange the least useful tile.
    """
    turns = legal_turns_for(sight)
    if not turns:
        return EXCHANGES[min(sight.hand, key=lambda tile: _action_bonus(1 << tile))]
    for turn in turns:
        if turn.wins:
            return turn.first_move
    random.shuffle(turns)
    return _Search(sight, random).best_turn(turns).first_move


def _action_bonus(tiles: int) -> float:
    """Return what holding this set of tiles adds to the chance of winning. Only actions count."""
    return (
        PER_SWAP_TILE * (tiles & SWAP_TILES).bit_count()
        + PER_PUSH_TILE * (tiles & PUSH_TILES).bit_count()
        + PER_MINUS_TILE * (tiles & MINUS_TILES).bit_count()
    )


class _Candidate(NamedTuple):
    """One of our possible turns, with what the search needs to know about it."""

    promise: float  # A rough score, by which the likeliest turns are searched first.
    turn: Turn
    position: Position  # The position after the turn.
    threats: int  # The tiles that would win in that position.
    kept: int  # The tiles left in our hand.
    holders: list[int]  # For each tile, the samples in which the next player then holds it.
    survivors: int  # The samples in which the next player cannot win at once.


class _Search:
    """The search for one move, against sampled hands of the rivals."""

    def __init__(self, sight: Sight, random: Random) -> None:
        """Sample each rival's hand, and shuffle the order in which their swaps will be tried."""
        self.random = random
        self.hand, self.unseen = tile_set(sight.hand), tile_set(sight.unseen_tiles())
        self.next_rival, *self.later_rivals = (
            HandSamples(sight, rival, random) for rival in sight.rivals()
        )
        # The chances were fitted for two players, so they are scaled down for more.
        self.crowd_factor = 2 / (len(self.later_rivals) + 2)
        self.positions_searched = 0
        self.swaps = list(SWAPS)
        random.shuffle(self.swaps)

    def best_turn(self, turns: list[Turn]) -> Turn:
        """Return the turn most likely to win, of those searched within `MAX_POSITIONS`."""
        distinct = {(turn.board, turn.place and turn.place.tile): turn for turn in turns}
        candidates = sorted(
            map(self._make_candidate, distinct.values()), key=lambda candidate: -candidate.promise
        )
        best, best_chance = candidates[0].turn, -1.0
        for candidate in candidates:
            if self.positions_searched >= MAX_POSITIONS:
                break
            if candidate.survivors.bit_count() / SAMPLE_COUNT <= best_chance:
                continue  # Winning every sample that it survives would still not be enough.
            chance = self._win_chance(candidate)
            if chance > best_chance:
                best, best_chance = candidate.turn, chance
        return best

    def _make_candidate(self, turn: Turn) -> _Candidate:
        """Work out what a turn leaves on the board and in our hand, and give it a rough score."""
        position = to_position(turn.board)
        threats = winning_tiles(position)
        kept = self.hand & ~(1 << turn.place.tile) if turn.place else self.hand
        holders = (
            self.next_rival.after_minus_two if turn.plays_minus_two else self.next_rival.full_hand
        )
        survivors = (1 << SAMPLE_COUNT) - 1 ^ samples_holding_any(holders, threats & self.unseen)
        rough_chance = BASE_CHANCE + _action_bonus(kept)
        if threats & kept:
            rough_chance += (1 - rough_chance) * (
                THREAT_LASTS_AFTER_MINUS_TWO if turn.plays_minus_two else THREAT_LASTS
            )
        return _Candidate(
            rough_chance * survivors.bit_count(), turn, position, threats, kept, holders, survivors
        )

    def _win_chance(self, candidate: _Candidate) -> float:
        """Estimate our chance of winning the round if we play this candidate.

        It is the mean over the next player's sampled hands, each of which makes its safest reply.
        """
        # These are the tiles that the next player cannot see, as near as we can tell.
        hidden = self.unseen | candidate.kept
        non_winners = tiles_in(self.unseen & ~candidate.threats)
        replies = [self._safest_reply(candidate.position, tile, hidden) for tile in non_winners]
        undecided, total = candidate.survivors, 0.0
        for reply in sorted(filter(None, replies)):
            if chosen := undecided & candidate.holders[reply.tile]:
                undecided ^= chosen
                chances = [
                    self._win_chance_after_reply(candidate, threats, 1 << reply.tile)
                    for threats in reply.threat_sets
                ]
                total += chosen.bit_count() * sum(chances) / len(chances)
        # In the samples that are still undecided, the next player can place nothing.
        chance_if_stuck = self._win_chance_after_reply(candidate, candidate.threats, 0)
        return (total + undecided.bit_count() * chance_if_stuck) / SAMPLE_COUNT

    def _safest_reply(self, position: Position, tile: Tile, hidden: int) -> Reply | None:
        """Return the rival's safest use of `tile` in this position, or None if it fits nowhere.

        The safest move leaves the fewest threats among `hidden`, the tiles that the rival cannot
        see. For a swap tile, only some of the moves are tried.
        """
        hidden &= ~(1 << tile)
        positions = [after for _, after in legal_drops(position, tile)]
        if not positions:
            return None
        if SWAP_TILES >> tile & 1:
            threat_sets = []
            # Go through the 21 swaps in turn, and vary the drop that each one follows.
            for index in range(MAX_SWAP_REPLIES):
                after = positions[(index + index // 21) % len(positions)]
                threat_sets.append(
                    winning_tiles(swap_columns(after, self.swaps[index % 21])) & hidden
                )
                if not threat_sets[-1]:
                    break
            self.positions_searched += 2 * len(threat_sets)
            ways = 21 * len(positions) / len(threat_sets)
        else:
            threat_sets = [winning_tiles(after) & hidden for after in positions]
            self.positions_searched += len(threat_sets)
            ways = 1
        danger = min(threats.bit_count() for threats in threat_sets)
        safest = [threats for threats in threat_sets if threats.bit_count() == danger]
        if MINUS_TILES >> tile & 1:
            return Reply(danger, -len(safest), tile, safest[:3])
        return Reply(3 * danger, -ways * len(safest), tile, safest[:3] if danger else [0])

    def _win_chance_after_reply(self, candidate: _Candidate, threats: int, played: int) -> float:
        """Estimate our chance of winning the round once the next player has replied.

        `played` is the set of the one tile that they placed, or 0 if they placed none. `threats` is
        the set of tiles that would then win.
        """
        kept, unseen = candidate.kept, self.unseen & ~played
        draws_a_threat = (threats & unseen).bit_count() / max(1, unseen.bit_count())
        bonus = _action_bonus(kept)
        later_chance = BASE_CHANCE + bonus + RIVAL_SPENT_A_SWAP * bool(played & SWAP_TILES)
        if self.later_rivals:
            # Others move before we do, and the first of them may hold one of the threats.
            lost = samples_holding_any(self.later_rivals[0].full_hand, threats & unseen)
            later_chance *= self.crowd_factor
            if threats & kept:
                others = len(self.later_rivals)
                later_chance += (1 - later_chance) * THREAT_LASTS_PAST_OTHERS / others
            return (1 - lost.bit_count() / SAMPLE_COUNT) * later_chance
        if threats:
            later_chance += ANY_THREAT_LEFT + PER_THREAT_LEFT * min(5, threats.bit_count())
        at_once = 1.0 if threats & kept else draws_a_threat
        if played & MINUS_TILES:
            at_once = ((threats & kept).bit_count() + draws_a_threat) / (kept.bit_count() + 1)
            later_chance -= bonus * 2 / 3
        return at_once + (1 - at_once) * later_chance
