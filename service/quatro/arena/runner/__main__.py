"""`python -m quatro.arena.runner SOURCE FUNCTION` answers questions until its input ends.

This module stays bare, because a name in it would hide a pickled class of the bot's.
"""

import argparse

from quatro.arena.runner import serve

if __name__ == "__main__":  # a bot's pool of processes imports this again
    parser = argparse.ArgumentParser()
    parser.add_argument("source")
    parser.add_argument("function")
    parser.add_argument("--repeatable", action="store_true")
    parser.add_argument("--spins", action="store_true")
    parser.add_argument("--terminal", type=int)
    serve(**vars(parser.parse_args()))
