"""Simulate how many games the ratings take to order two players, and what collusion gains."""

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

WIN_SHARES = (0.55, 0.65)  # The stronger of two players wins this share of their games.
CHECKPOINTS = (10, 30, 100, 300, 1000)  # Ratings are compared after this many games each.
HEAD_TO_HEAD_SEASONS, FIELD_SEASONS = 100, 25
STRENGTHS = (-1.0, -0.5, 0.0, 0.5)  # A strength is in log-odds.
THROWN_GAMES, CAREERS = 200, 400
BOT_GAMES = (10, 30, 100)
# Each is the first bot's score against the second, as the arena measured it.
BOT_SCORES = {
    ("careful", "random"): 0.97,
    ("expert", "random"): 0.985,
    ("expert", "careful"): 0.833,
}

WON, LOST = SeatResult(won=True, out=False, moves=17), SeatResult(won=False, out=False, moves=17)


def log_odds(share: float) -> float:
    """Return the lead in strength with which a player wins this share of their games."""
    return log(share / (1 - share))


def update_ratings(
    ladder: list[LadderStanding], seats: Sequence[int], results: Sequence[SeatResult]
) -> None:
    """Rate one game, and update `ladder` in place. `seats` has its players' indexes in `ladder`."""
    changes = ratings.rate_game(results, [ladder[player] for player in seats])
    for player, new in zip(seats, changes, strict=True):
        ladder[player] = new or ladder[player]


def simulate_season(
    strengths: Sequence[float], random: Random
) -> Iterator[tuple[int, list[float]]]:
    """Simulate games among players, and yield (games each, all ratings) at every checkpoint.

    Pairs are drawn by lot, because matchmaking ignores ratings.
    """
    ladder, players = [LadderStanding(name="")] * len(strengths), list(range(len(strengths)))
    for games in range(1, CHECKPOINTS[-1] + 1):
        random.shuffle(players)
        for one, other in zip(players[::2], players[1::2], strict=True):
            wins = random.random() < 1 / (1 + exp(strengths[other] - strengths[one]))
            update_ratings(ladder, (one, other), (WON, LOST) if wins else (LOST, WON))
        if games in CHECKPOINTS:
            yield games, [standing.rating for standing in ladder]


def chance_of_majority(share: float, games: int) -> float:
    """Return the exact chance that a player with this win rate wins most of `games` games.

    A tie is settled by lot.
    """

    def chance_of_exactly(wins: int) -> float:
        return exp(log(comb(games, wins)) + wins * log(share) + (games - wins) * log(1 - share))

    ahead = sum(map(chance_of_exactly, range(games // 2 + 1, games + 1)))
    return ahead + (0 if games % 2 else chance_of_exactly(games // 2) / 2)


def print_shares(title: str, shares: Sequence[float]) -> None:
    """Print the title and the shares, as percentages, on one line."""
    print(f"  {title}: {', '.join(f'{share:.0%}' for share in shares)}", flush=True)


def measure_head_to_head(share: float) -> None:
    """Print how often ratings, and a count of wins, order two players who meet only each other.

    The stronger player wins `share` of the games.
    """
    random, right = Random(0), Counter[int]()
    for _ in range(HEAD_TO_HEAD_SEASONS):
        for games, (weaker, stronger) in simulate_season([0, log_odds(share)], random):
            right[games] += stronger > weaker
    print_shares(
        f"{share:.0%}, head to head", [right[games] / HEAD_TO_HEAD_SEASONS for games in CHECKPOINTS]
    )
    enough = next(games for games in count(1) if chance_of_majority(share, games) >= 0.95)
    print_shares(
        f"{share:.0%}, by counting wins (95% at {enough})",
        [chance_of_majority(share, games) for games in CHECKPOINTS],
    )


def measure_field() -> None:
    """Print how often the ratings order two players rightly, among a field of others.

    The field has a player of each of STRENGTHS, and for each of WIN_SHARES another who wins that
    share against them.
    """
    leads = [0, *map(log_odds, WIN_SHARES)]
    strengths = [level + lead for level in STRENGTHS for lead in leads]
    random, right, best = Random(0), Counter[tuple[float, int]](), []
    for _ in range(FIELD_SEASONS):
        for games, rated in simulate_season(strengths, random):
            for weaker in range(0, len(strengths), len(leads)):
                for step, share in enumerate(WIN_SHARES, 1):
                    right[share, games] += rated[weaker + step] > rated[weaker]
        best.append(rated[-1])
    for share in WIN_SHARES:
        shares = [right[share, games] / (FIELD_SEASONS * len(STRENGTHS)) for games in CHECKPOINTS]
        print_shares(f"{share:.0%}, in a field of {len(strengths)}", shares)
    print(f"  the field's strongest player ends at {median(best):,.0f}")


def standing_after_thrown_games(games: int) -> LadderStanding:
    """Return a newcomer's standing after `games` wins against new accounts that throw the game.

    Each opponent leaves as soon as the game has enough moves to count.
    """
    ladder = [LadderStanding(name="")] * (1 + games)
    for name in range(1, 1 + games):
        update_ratings(
            ladder, (0, name), (WON, SeatResult(won=False, out=True, moves=MIN_MOVES_TO_COUNT))
        )
    return ladder[0]


def play_against_bots(
    standing: LadderStanding, strength: str, random: Random
) -> Iterator[LadderStanding]:
    """Simulate games against the bots that matchmaking gives, and yield the standing after each.

    The player is as strong as the bot whose level is `strength`.
    """
    for _ in range(BOT_GAMES[-1]):
        level = levels_nearest_to(standing.capped_rating)[0]
        score = BOT_SCORES.get((strength, level)) or 1 - BOT_SCORES.get((level, strength), 0.5)
        wins = random.random() < score
        results = (WON, LOST) if wins else (LOST, WON)
        played, _ = ratings.rate_as_played(results, [standing, LadderStanding(name=level)])
        standing = ratings.with_bot_game(played, [None, level], "win" if wins else "loss")
        yield standing


def measure_collusion(strength: str, thrown: int) -> None:
    """Print the ratings that games against bots lead to, for a player with `thrown` thrown wins.

    The player is as strong as the bot whose level is `strength`.
    """

    def format_spread(values: list[float]) -> str:
        """Return the median as text, with the 95th percentile in brackets."""
        return f"{median(values):,.0f} ({quantiles(values, n=20)[-1]:,.0f})"

    random, start = Random(0), standing_after_thrown_games(thrown)
    careers = [list(play_against_bots(start, strength, random)) for _ in range(CAREERS)]
    spreads = [
        format_spread([career[games - 1].rating for career in careers]) for games in BOT_GAMES
    ]
    print(f"  {strength}, {thrown} thrown wins: {', '.join(spreads)}", flush=True)


def main() -> None:
    print(f"  ordered rightly after {', '.join(map(str, CHECKPOINTS))} games each")
    for share in WIN_SHARES:
        measure_head_to_head(share)
    measure_field()
    print(f"  the median rating (and the 95th percentile) after {BOT_GAMES} games against bots")
    for strength in RATED_LEVELS:
        for thrown in (0, THROWN_GAMES):
            measure_collusion(strength, thrown)
