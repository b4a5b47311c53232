"""Run the benchmarks that the arguments name, or all of them."""

import sys
from importlib import import_module

PARTS = (
    "rules",
    "move",
    "batch",
    "features",
    "peer",
    "packing",
    "growth",
    "history",
    "ratings",
    "relay",
    "waiters",
    "promptness",
    "idle",
    "webhooks",
    "fairness",
    "scale",
    "tournament",
    "arena",
    "sprt",
    "environment",
)

if unknown := set(sys.argv[1:]).difference(PARTS):
    sys.exit(f"There is no benchmark {unknown.pop()}; choose from {', '.join(PARTS)}")
for part in sys.argv[1:] or PARTS:
    module = import_module(f"benchmarks.{part}")
    summary = (module.__doc__ or "").partition("\n")[0]
    print(f"\n{part}: {summary}", flush=True)
    module.main()
