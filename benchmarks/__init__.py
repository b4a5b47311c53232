"""The benchmarks that `make bench` runs.

Every server here is one that a benchmark starts on loopback. A `launch` parameter is a
`tests.support.servers.Launcher`, which starts processes and kills them at the end.
"""
