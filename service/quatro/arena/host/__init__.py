"""The process of a Python bot. Nothing of the arena's is in it, only what the bot is told."""

import signal

SHOW_STACK = signal.SIGUSR2  # it then prints where it is
