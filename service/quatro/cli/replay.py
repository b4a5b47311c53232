"""`quatro replay` checks replays against the rules, and prints their stories or reviews."""

import argparse
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from quatro.cli import position
from quatro.errors import CommandError
from quatro.replays import verification
from quatro.replays.files import ParsedReplay, read_replays
from quatro.replays.positions import build_log
from quatro.store.keys import GAME_ID
from quatro.views import advice, schemas
from quatro.views.projection import encode_json
from quatro.views.text import layout
from quatro.views.text.advice import review_text
from quatro.views.text.story import Narrator
from quatro_sdk import Quatro, QuatroError


def run(arguments: argparse.Namespace) -> int:
    """Verify and print the replays that the arguments name, and return the exit status."""
    if arguments.bot is not None and arguments.position is None:
        raise CommandError("--bot needs --position VERSION; --review lists those worth asking")
    if arguments.json and not arguments.review:
        raise CommandError("--json goes with --review")
    replays = _load_replays(arguments.source)
    first = _find_on_line(replays, arguments.line) if arguments.line else next(replays)
    if first.line is None or arguments.line:
        _verify_and_print_one(first, arguments)
    elif arguments.position is not None:
        raise CommandError("This file has many replays; choose one with --line N")
    else:
        _verify_and_print_all(chain([first], replays), arguments)
    return 0


def _find_on_line(replays: Iterable[ParsedReplay], line: int) -> ParsedReplay:
    """Return the replay on this line of the file, or raise CommandError if there is none."""
    for parsed in replays:
        if (parsed.line or 1) == line:
            return parsed
    raise CommandError(f"There is no replay on line {line}")


def _verify_and_print_one(parsed: ParsedReplay, arguments: argparse.Namespace) -> None:
    """Verify one replay and any `--commitment`, and then print the replay or its `--position`."""
    steps = _verify(parsed)
    if arguments.commitment and arguments.commitment.lower() != parsed.document["commitment"]:
        raise CommandError("This replay is refused at commitment: it is not the one that you gave")
    if arguments.position is None:
        _print_replay(parsed, steps, arguments)
    else:
        position.show_position(parsed.document, steps, arguments)


def _verify_and_print_all(replays: Iterable[ParsedReplay], arguments: argparse.Namespace) -> None:
    """Verify every replay of a file, and print each one.

    A commitment belongs to one game, so with `--commitment` only that game is printed.
    """
    verified = printed = 0
    for parsed in replays:
        steps, document = _verify(parsed), parsed.document
        verified += 1
        if arguments.commitment and arguments.commitment.lower() != document["commitment"]:
            continue
        printed += 1
        if arguments.json:
            _print_replay(parsed, steps, arguments)
        elif arguments.quiet and not (arguments.review or arguments.commitment):
            print(
                f"Line {parsed.line}: {_create_narrator(steps).describe_result(document['result'])}"
            )
        else:
            print(f"Line {parsed.line}:")
            _print_replay(parsed, steps, arguments)
            print()
    if not printed:
        raise CommandError(f"None of these {verified} replays has the commitment that you gave")
    if not arguments.json:
        print(f"Verified: every move of all {verified} replays follows the rules.")


def _verify(parsed: ParsedReplay) -> list[verification.ReplayStep]:
    """Verify a replay and return its steps, or raise a CommandError that says where it is wrong."""
    try:
        return verification.verify(parsed.document)
    except verification.BadReplay as fault:
        subject = f"The replay on line {parsed.line}" if parsed.line else "This replay"
        raise CommandError(
            f"{subject} is refused at {layout.escape_unprintable(str(fault))}"
        ) from None


def _create_narrator(steps: list[verification.ReplayStep]) -> Narrator:
    """Return a Narrator that knows the names of the replay's seats."""
    return Narrator(steps[0].view["seats"] if steps else ())


def _print_replay(
    parsed: ParsedReplay, steps: list[verification.ReplayStep], arguments: argparse.Namespace
) -> None:
    """Print a verified replay's story or review, as the flags ask, and then its verdict.

    With `--json`, only the review is printed.
    """
    document, narrator = parsed.document, _create_narrator(steps)
    if arguments.json:
        for review in _review_rounds(document, steps):
            print(encode_json(review).decode())
        return
    if arguments.review:
        source = [arguments.source, *(["--line", str(parsed.line)] if parsed.line else [])]
        for review in _review_rounds(document, steps):
            print(review_text(review, narrator, source))
    elif not arguments.quiet:
        _print_story(steps, narrator)
    fairness = (
        "It is a custom game, so there is no commitment to check."
        if document["custom"]
        else f"Its seed matches the commitment {document['commitment']}."
    )
    print(f"Verified: every move follows the rules. {fairness}")
    print(narrator.describe_result(document["result"]))


def _print_story(steps: list[verification.ReplayStep], narrator: Narrator) -> None:
    """Print a game's events as sentences, with the board after each turn."""
    for events, game, *_ in steps:
        print(layout.join_lines(narrator.describe_events(events)), end="")
        if events[-1]["type"] == "turn_started" and any(game["board"]):
            print("", *layout.board_view_lines(game["board"]), "", sep="\n")


def _review_rounds(
    document: dict[str, Any], steps: list[verification.ReplayStep]
) -> Iterator[schemas.Review]:
    """Yield the review of each round of a verified replay."""
    if steps:
        game, log = steps[-1].view, build_log(document, steps)
        for number in range(1, (game["round"] or 0) + 1):
            yield advice.review_round(len(game["seats"]), log, number)


def _load_replays(source: str) -> Iterator[ParsedReplay]:
    """Return the replays from a game's URL or id, from a file, or from standard input for "-"."""
    url = re.fullmatch(
        r"(https?://.+)/(?:v1/games|#/game|#/replay)/(\w+)(/replay)?/?(\?.*)?", source
    )
    if url or (GAME_ID.fullmatch(source) and not Path(source).exists()):
        if url:
            _check_port(url[1])
        try:
            with Quatro(url[1] if url else None, retries=2) as client:
                replay = client.games.replay(url[2] if url else source)
            return iter([ParsedReplay(replay.model_dump(mode="json"))])
        except (QuatroError, ValueError) as error:
            raise CommandError(layout.escape_unprintable(str(error))) from None
        except OverflowError:
            raise CommandError("QUATRO_URL's port is out of range") from None
    if "://" in source:
        raise CommandError("A replay's URL looks like http://localhost:8000/v1/games/ID/replay")
    return read_replays(source)


def _check_port(url: str) -> None:
    """Raise CommandError if a URL's port is bad. A socket's error for that varies by Python."""
    try:
        _ = urlsplit(url).port
    except ValueError:
        raise CommandError("The URL's host is malformed, or its port is out of range") from None
