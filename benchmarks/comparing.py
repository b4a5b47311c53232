"""Comparisons with a floor or with another commit, printed as the tables in the docs."""

import os
from collections.abc import Iterable, Sequence
from statistics import median, quantiles

from tests.support import released

# If this names a commit, a benchmark that can do so prints a second table, to compare with it.
OTHER_COMMIT = os.environ.get("BENCH_AGAINST", "")


def other_commits_code() -> str | None:
    """Return a PYTHONPATH for the commit that BENCH_AGAINST names, or None if it is not set.

    That commit's internal names may differ, so drive it only through gunicorn, the CLI and HTTP.
    """
    return released.code(OTHER_COMMIT) if OTHER_COMMIT else None


def print_row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(*titles: str) -> None:
    """Print a blank line, and then the head of a Markdown table."""
    print()
    print_row(*titles)
    print("|---" * len(titles) + "|", flush=True)


def format_ratio(pairs: Iterable[tuple[float, float]]) -> tuple[str, str]:
    """Return two cells: the median of the pairs' ratios, first to second, and its quartiles."""
    low, middle, high = quantiles(first / second for first, second in pairs)
    return f"{middle:.2f}×", f"{low:.2f}-{high:.2f}"


def medians(pairs: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """Return the median of the pairs' first values, and that of their second values."""
    return median(first for first, _ in pairs), median(second for _, second in pairs)
