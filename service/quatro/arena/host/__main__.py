"""`python -m quatro.arena.host SOURCE FUNCTION` answers questions until its input ends."""

import argparse

from quatro.arena.host.hosting import serve

if __name__ == "__main__":  # a bot's pool of processes imports this again
    parser = argparse.ArgumentParser()
    parser.add_argument("source")
    parser.add_argument("function")
    parser.add_argument("--repeatable", action="store_true")
    parser.add_argument("--lingers", action="store_true")
    parser.add_argument("--terminal", type=int)
    serve(**vars(parser.parse_args()))
