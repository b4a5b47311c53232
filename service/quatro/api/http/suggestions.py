"""What someone may have meant. A far-fetched guess misleads, so it is better to make none."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

CLOSE = 0.75  # one wrong letter in four
LEAST_STEM = 3


def closest(word: str, known: Iterable[str]) -> str | None:
    """The one that `word` misspells or cuts short."""
    word, known = word.lower(), list(known)
    begun = [name for name in known if len(word) >= LEAST_STEM and name.startswith(word)]
    return next(iter(get_close_matches(word, known, 1, CLOSE) or begun), None)


def routes_near(path: str, paths: Mapping[str, str]) -> list[str]:
    """`paths` has every endpoint's, by its name."""
    asked = path[:200].strip("/").split("/")
    routes = {route: route.strip("/").split("/") for route in paths.values()}
    for parts in (asked, ["v1", *asked]):
        begun = [route for route, its in routes.items() if _begins(its, parts)]
        if near := [route for route in begun if len(routes[route]) == len(parts)] or begun:
            return near
    # People guess a route from its method in the SDK, such as `join`.
    method = f".{asked[-1].lower()}"
    return [route for name, route in paths.items() if name.endswith(method) and "{" in route]


def _begins(route: list[str], asked: list[str]) -> bool:
    return len(asked) <= len(route) and all(
        part.startswith("{") or closest(word, [part])
        for part, word in zip(route, asked, strict=False)
    )
