"""`python -m quatro.arena.runner SOURCE FUNCTION` answers questions until its input ends.

This module defines as few names as it can, because a name here would hide a class of the same name
that the bot has pickled.
"""

import argparse

from quatro.arena.runner import serve

# A bot's own pool of processes imports this module again, and must not run it.
if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("source")
    parser.add_argument("function")
    parser.add_argument("--repeatable", action="store_true")
    parser.add_argument("--busy-wait", action="store_true")
    parser.add_argument("--terminal", type=int)
    serve(**vars(parser.parse_args()))
