"""how many games the ratings take to order two players, and what collusion gains"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from math import comb, exp, log
from random import Random
from statistics import median, quantiles

from quatro.bots.levels import RATED_LEVELS, levels_nearest_to
from quatro.ladder import ratings
from quatro.ladder.ratings import MIN_MOVES_TO_COUNT, SeatResult
from quatro.store.standing import LadderStanding

SHARES = (0.55, 0.65)  # of the games that the stronger of two wins
CHECKPOINTS = (10, 30, 100, 300, 1000)  # games of each player
DUELS, FIELDS = 100, 25
LEVELS = (-1.0, -0.5, 0.0, 0.5)  # strengths are log-odds
THROWN, CAREERS = 200, 400
BOT_GAMES = (10, 30, 100)
# The first one's score against the second, as the arena measured it.
SCORES = {("careful", "random"): 0.97, ("expert", "random"): 0.985, ("expert", "careful"): 0.833}

WON, LOST = SeatResult(won=True, out=False, moves=17), SeatResult(won=False, out=False, moves=17)


def lead_for(share: float) -> float:
    return log(share / (1 - share))


def rate(
    ladder: list[LadderStanding], seats: Sequence[int], finishes: Sequence[SeatResult]
) -> None:
    changes = ratings.rate_game(finishes, [ladder[player] for player in seats])
    for player, new in zip(seats, changes, strict=True):
        ladder[player] = new or ladder[player]


def season(strengths: Sequence[float], chance: Random) -> Iterator[tuple[int, list[float]]]:
    """The ratings at each checkpoint. Pairs are drawn by lot, as matchmaking ignores ratings."""
    ladder, players = [LadderStanding(name="")] * len(strengths), list(range(len(strengths)))
    for games in range(1, CHECKPOINTS[-1] + 1):
        chance.shuffle(players)
        for one, other in zip(players[::2], players[1::2], strict=True):
            wins = chance.random() < 1 / (1 + exp(strengths[other] - strengths[one]))
            rate(ladder, (one, other), (WON, LOST) if wins else (LOST, WON))
        if games in CHECKPOINTS:
            yield games, [standing.rating for standing in ladder]


def majority_is_right(share: float, games: int) -> float:
    """The exact chance for a plain count of wins, with a tie settled by lot."""

    def chance_of(wins: int) -> float:
        return exp(log(comb(games, wins)) + wins * log(share) + (games - wins) * log(1 - share))

    ahead = sum(map(chance_of, range(games // 2 + 1, games + 1)))
    return ahead + (0 if games % 2 else chance_of(games // 2) / 2)


def show(title: str, shares: Sequence[float]) -> None:
    print(f"  {title}: {', '.join(f'{share:.0%}' for share in shares)}", flush=True)


def head_to_head(share: float) -> None:
    chance, right = Random(0), Counter[int]()
    for _ in range(DUELS):
        for games, (weaker, stronger) in season([0, lead_for(share)], chance):
            right[games] += stronger > weaker
    show(f"{share:.0%}, head to head", [right[games] / DUELS for games in CHECKPOINTS])
    enough = next(games for games in count(1) if majority_is_right(share, games) >= 0.95)
    show(
        f"{share:.0%}, by counting wins (95% at {enough})",
        [majority_is_right(share, games) for games in CHECKPOINTS],
    )


def in_a_field() -> None:
    """At each level there is a player, and for each share one who scores that against them."""
    leads = [0, *map(lead_for, SHARES)]
    strengths = [level + lead for level in LEVELS for lead in leads]
    chance, right, best = Random(0), Counter[tuple[float, int]](), []
    for _ in range(FIELDS):
        for games, rated in season(strengths, chance):
            for weaker in range(0, len(strengths), len(leads)):
                for step, share in enumerate(SHARES, 1):
                    right[share, games] += rated[weaker + step] > rated[weaker]
        best.append(rated[-1])
    for share in SHARES:
        shares = [right[share, games] / (FIELDS * len(LEVELS)) for games in CHECKPOINTS]
        show(f"{share:.0%}, in a field of {len(strengths)}", shares)
    print(f"  the field's strongest player ends at {median(best):,.0f}")


def after_thrown_games(games: int) -> LadderStanding:
    """A newcomer beats fresh names, which leave as soon as that counts."""
    ladder = [LadderStanding(name="")] * (1 + games)
    for name in range(1, 1 + games):
        rate(ladder, (0, name), (WON, SeatResult(won=False, out=True, moves=MIN_MOVES_TO_COUNT)))
    return ladder[0]


def against_bots(
    standing: LadderStanding, strength: str, chance: Random
) -> Iterator[LadderStanding]:
    """After each game of a player as strong as that bot, against those that matchmaking gives."""
    for _ in range(BOT_GAMES[-1]):
        level = levels_nearest_to(standing.capped_rating)[0]
        score = SCORES.get((strength, level)) or 1 - SCORES.get((level, strength), 0.5)
        wins = chance.random() < score
        finishes = (WON, LOST) if wins else (LOST, WON)
        played, _ = ratings.rate_as_played(finishes, [standing, LadderStanding(name=level)])
        standing = ratings.with_bot_game(played, [None, level], "win" if wins else "loss")
        yield standing


def collusion(strength: str, thrown: int) -> None:
    def spread(found: list[float]) -> str:
        return f"{median(found):,.0f} ({quantiles(found, n=20)[-1]:,.0f})"

    chance, start = Random(0), after_thrown_games(thrown)
    careers = [list(against_bots(start, strength, chance)) for _ in range(CAREERS)]
    spreads = [spread([career[games - 1].rating for career in careers]) for games in BOT_GAMES]
    print(f"  {strength}, {thrown} thrown wins: {', '.join(spreads)}", flush=True)


def main() -> None:
    print(f"  ordered rightly after {', '.join(map(str, CHECKPOINTS))} games each")
    for share in SHARES:
        head_to_head(share)
    in_a_field()
    print(f"  the median rating (and the 95th percentile) after {BOT_GAMES} games against bots")
    for strength in RATED_LEVELS:
        for thrown in (0, THROWN):
            collusion(strength, thrown)
