"""Compare random play in the learning environment with PettingZoo's connect_four_v3."""

import time
from random import Random
from statistics import median, quantiles

import numpy as np
import pettingzoo

import quatro.env

TRIALS = 21
MIN_TRIAL_STEPS = 1000  # A trial takes this many steps, and then finishes its last game.


def steps_a_second(env: pettingzoo.AECEnv, seed: int) -> float:
    """Play random games in a learner's loop, and return the steps for each second of CPU time.

    The time includes resets. A finished agent's step is timed but not counted.
    """
    random, steps, started = Random(seed), 0, time.process_time()
    while steps < MIN_TRIAL_STEPS:
        env.reset(seed=random.getrandbits(32))
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(random.choice(np.flatnonzero(observation["action_mask"]).tolist()))
                steps += 1
    return steps / (time.process_time() - started)


def compare(label: str, env: pettingzoo.AECEnv, other: pettingzoo.AECEnv) -> None:
    """Print the two environments' speeds, and the ratio of the first to the second."""
    # Short trials alternate, so that a busy moment of the machine slows both alike.
    trials = [(steps_a_second(env, seed), steps_a_second(other, seed)) for seed in range(TRIALS)]
    ours, theirs = map(median, zip(*trials, strict=True))
    low, middle, high = quantiles(one / another for one, another in trials)
    print(
        f"  {label}: {ours:,.0f} steps a second against {theirs:,.0f}:"
        f" {middle:.2f}x (quartiles {low:.2f} and {high:.2f})"
    )


def main() -> None:
    connect_four = pettingzoo.make("aec", "classic/connect_four_v3")
    for players in (2, 3, 4):
        compare(f"{players} players, in the same wrappers", quatro.env.env(players), connect_four)
    compare("2 players, both unwrapped", quatro.env.env().unwrapped, connect_four.unwrapped)
