"""The policy that train.py saved, as a bot: quatro arena examples/learning/bot.py random"""

from policy import Policy

import quatro.env
from quatro.rules import Move
from quatro_sdk import Game, run_bot

POLICY = Policy.load()


def choose(game: Game) -> Move:
    observation = quatro.env.observe(game)
    action = POLICY.best(observation)
    return quatro.env.move(game, action)


if __name__ == "__main__":
    print(run_bot(choose, name="Learning Lena", bots=["casual"]).result)
