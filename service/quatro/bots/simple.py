"""The `random`, `casual` and `careful` bots."""

from random import Random

from quatro.bots.lookahead import Risk, turns_in
from quatro.rules import Move, Sight
from quatro.rules.moves import legal_moves


def any_move(sight: Sight, random: Random) -> Move:
    return random.choice(legal_moves(sight.board, sight.hand, sight.owes_swap))


def casual(sight: Sight, random: Random) -> Move:
    """Wins if it can, and never looks at what it leaves."""
    wins = [turn for turn in turns_in(sight) if turn.wins]
    return random.choice(wins).first_move if wins else any_move(sight, random)


def careful(sight: Sight, random: Random) -> Move:
    """Wins if it can; else leaves the next player the least chance of holding a winning tile."""
    turns = turns_in(sight)
    if not turns:
        return any_move(sight, random)
    best = [turn for turn in turns if turn.wins]
    if not best:
        risk = Risk(sight.unseen_tiles(), sight.hand_sizes[sight.rivals()[0]])
        risks = [risk.after(turn) for turn in turns]
        least = min(risks)
        best = [turn for turn, chance in zip(turns, risks, strict=True) if chance == least]
    return random.choice(best).first_move
