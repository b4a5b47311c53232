"""The Redis and the processes that `quatro serve` looks after."""
