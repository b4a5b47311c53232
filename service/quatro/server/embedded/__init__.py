"""Runs the embedded Redis and the child processes that `quatro serve` looks after."""
