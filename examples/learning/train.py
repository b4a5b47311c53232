"""Trains a policy by playing it against itself (REINFORCE), until it beats random play."""

import argparse
import os
import sys
import time

# The matrices are too small to gain from threads. NumPy reads this as it is imported.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
from features import Floats, describe
from pettingzoo import AECEnv
from policy import WEIGHTS, Policy

import quatro.env

BATCH = 20  # games for each update
LESSON = 1000  # games between two checks
CHECK = 1000  # games against random play
RATE = 0.01
DISCOUNT = 0.5  # a round is won or lost by its last few moves


class Adam:
    """Climbs a gradient, with a step size for each weight (Kingma and Ba, 2015)."""

    def __init__(self, weights: list[Floats]) -> None:
        self.weights = weights
        self.means = [np.zeros_like(array) for array in weights]
        self.squares = [np.zeros_like(array) for array in weights]
        self.steps = 0

    def climb(self, gradients: list[Floats]) -> None:
        self.steps += 1
        rate = RATE * (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        layers = zip(self.weights, gradients, self.means, self.squares, strict=True)
        for array, gradient, mean, square in layers:
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            array += rate * mean / (np.sqrt(square) + 1e-8)


def play_itself(
    env: AECEnv, policy: Policy, random: np.random.Generator
) -> list[tuple[Floats, Floats]]:
    """For each move of one game: its choices' features, and which way their scores should go."""
    env.reset()
    moves: dict[str, list[tuple[Floats, Floats]]] = {agent: [] for agent in env.agents}
    lessons = []
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        if terminated or truncated:
            for age, (features, slopes) in enumerate(reversed(moves[agent])):
                lessons.append((features, slopes * reward * DISCOUNT**age))
            env.step(None)
            continue
        actions, features = describe(observation)
        scores = policy.scores(features)
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        chosen = random.choice(len(actions), p=chances)
        # The slope of the chosen action's log-chance, with respect to each score.
        slopes = -chances
        slopes[chosen] += 1
        moves[agent].append((features, slopes))
        env.step(actions[chosen])
    return lessons


def score_against_random(env: AECEnv, policy: Policy, random: np.random.Generator) -> float:
    """The share of games won, in each seat by turns. A draw counts as half."""
    total = 0.0
    for game in range(CHECK):
        env.reset()
        learner = env.agents[game % 2]
        for agent in env.agent_iter():
            observation, reward, terminated, truncated, _ = env.last()
            if terminated or truncated:
                total += (reward + 1) / 2 if agent == learner else 0
                env.step(None)
            elif agent == learner:
                env.step(policy.best(observation))
            else:
                env.step(random.choice(np.flatnonzero(observation["action_mask"])))
    return total / CHECK


def train(target: float, most_games: int, seed: int) -> bool:
    """Saves the weights at each check. Returns whether they reached the target."""
    started = time.process_time()
    random = np.random.default_rng(seed)
    env = quatro.env.env(players=2)
    env.reset(seed=seed)
    policy = Policy.untrained(random)
    adam = Adam([policy.inner, policy.outer])
    for games in range(LESSON, most_games + LESSON, LESSON):
        for _ in range(LESSON // BATCH):
            lessons = [lesson for _ in range(BATCH) for lesson in play_itself(env, policy, random)]
            features, slopes = map(np.concatenate, zip(*lessons, strict=True))
            adam.climb(policy.gradients(features, slopes))
        policy.save()
        score = score_against_random(env, policy, random)
        seconds = time.process_time() - started
        print(f"{games:6,} games, {seconds:3.0f} s: {score:.1%} against random", flush=True)
        if score >= target:
            return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", type=float, default=0.95, help="the score at which to stop")
    parser.add_argument("--games", type=int, default=10_000, help="give up after this many")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not 0 < options.target <= 1 or options.games < 1 or options.seed < 0:
        parser.error("--target is a share such as 0.9, --games 1 or more, and --seed 0 or more")
    reached = train(options.target, options.games, options.seed)
    print(f"The weights are in {WEIGHTS}")
    if not reached:
        sys.exit(f"They did not reach {options.target:.1%}: try more --games or a lower --target")


if __name__ == "__main__":
    main()
