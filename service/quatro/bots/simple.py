"""The `random`, `casual` and `careful` bots."""

from random import Random

from quatro.bots.lookahead import RiskEstimator, legal_turns_for
from quatro.rules import Move, Sight
from quatro.rules.moves import legal_moves


def choose_random_move(sight: Sight, random: Random) -> Move:
    """Return any legal move, each being equally likely."""
    return random.choice(legal_moves(sight.board, sight.hand, sight.owes_swap))


def choose_casual_move(sight: Sight, random: Random) -> Move:
    """Return a winning move if there is one, or else a random move, whatever that leaves."""
    wins = [turn for turn in legal_turns_for(sight) if turn.wins]
    return random.choice(wins).first_move if wins else choose_random_move(sight, random)


def choose_careful_move(sight: Sight, random: Random) -> Move:
    """Return a winning move if there is one, or else the safest move.

    The safest leaves the next player the least chance of holding a tile that wins at once.
    """
    turns = legal_turns_for(sight)
    if not turns:
        return choose_random_move(sight, random)
    best = [turn for turn in turns if turn.wins]
    if not best:
        estimator = RiskEstimator(sight.unseen_tiles(), sight.hand_sizes[sight.rivals()[0]])
        risks = [estimator.risk_after(turn) for turn in turns]
        lowest = min(risks)
        best = [turn for turn, risk in zip(turns, risks, strict=True) if risk == lowest]
    return random.choice(best).first_move
