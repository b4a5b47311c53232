import random

from quatro_sdk import Game, Move, run_bot


def choose(game: Game) -> Move:
    return random.choice(game.legal_moves)


if __name__ == "__main__":
    print(run_bot(choose, name="Random Rita", bots=["careful"]).result)
