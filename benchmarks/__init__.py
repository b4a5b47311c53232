"""`make bench`. Every server here is one that the benchmark starts on loopback."""
