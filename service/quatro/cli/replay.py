"""`quatro replay`: check replays, and tell their stories."""

import argparse
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from quatro.cli import position
from quatro.errors import CommandError
from quatro.replays import verification
from quatro.replays.files import Found, read_replays
from quatro.replays.positions import log_of
from quatro.store.keys import GAME_ID
from quatro.views import advice, schemas
from quatro.views.projection import encode_json
from quatro.views.text import layout
from quatro.views.text.advice import review_text
from quatro.views.text.story import Narrator
from quatro_sdk import Quatro, QuatroError


def run(arguments: argparse.Namespace) -> int:
    if arguments.bot is not None and arguments.position is None:
        raise CommandError("--bot needs --position VERSION; --review lists those worth asking")
    if arguments.json and not arguments.review:
        raise CommandError("--json goes with --review")
    replays = _read(arguments.source)
    first = _on_line(replays, arguments.line) if arguments.line else next(replays)
    if first.line is None or arguments.line:
        _check_one(first, arguments)
    elif arguments.position is not None:
        raise CommandError("This file has many replays; choose one with --line N")
    else:
        _check_many(chain([first], replays), arguments)
    return 0


def _on_line(replays: Iterable[Found], line: int) -> Found:
    for found in replays:
        if (found.line or 1) == line:
            return found
    raise CommandError(f"There is no replay on line {line}")


def _check_one(found: Found, arguments: argparse.Namespace) -> None:
    steps = _verify(found)
    if arguments.commitment and arguments.commitment.lower() != found.document["commitment"]:
        raise CommandError("This replay is refused at commitment: it is not the one that you gave")
    if arguments.position is None:
        _tell(found, steps, arguments)
    else:
        position.show(found.document, steps, arguments)


def _check_many(replays: Iterable[Found], arguments: argparse.Namespace) -> None:
    """All are verified. A commitment belongs to one game, so it picks the one to tell."""
    verified = told = 0
    for found in replays:
        steps, document = _verify(found), found.document
        verified += 1
        if arguments.commitment and arguments.commitment.lower() != document["commitment"]:
            continue
        told += 1
        if arguments.json:
            _tell(found, steps, arguments)
        elif arguments.quiet and not (arguments.review or arguments.commitment):
            print(f"Line {found.line}: {_narrator(steps).describe_result(document['result'])}")
        else:
            print(f"Line {found.line}:")
            _tell(found, steps, arguments)
            print()
    if not told:
        raise CommandError(f"None of these {verified} replays has the commitment that you gave")
    if not arguments.json:
        print(f"Verified: every move of all {verified} replays follows the rules.")


def _verify(found: Found) -> list[verification.Step]:
    try:
        return verification.verify(found.document)
    except verification.BadReplay as fault:
        subject = f"The replay on line {found.line}" if found.line else "This replay"
        raise CommandError(
            f"{subject} is refused at {layout.escape_unprintable(str(fault))}"
        ) from None


def _narrator(steps: list[verification.Step]) -> Narrator:
    return Narrator(steps[0].view["seats"] if steps else ())


def _tell(found: Found, steps: list[verification.Step], arguments: argparse.Namespace) -> None:
    document, narrator = found.document, _narrator(steps)
    if arguments.json:
        for review in _reviews(document, steps):
            print(encode_json(review).decode())
        return
    if arguments.review:
        source = [arguments.source, *(["--line", str(found.line)] if found.line else [])]
        for review in _reviews(document, steps):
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


def _print_story(steps: list[verification.Step], narrator: Narrator) -> None:
    for events, game, *_ in steps:
        print(layout.join_lines(narrator.describe_events(events)), end="")
        if events[-1]["type"] == "turn_started" and any(game["board"]):
            print("", *layout.board_view_lines(game["board"]), "", sep="\n")


def _reviews(document: dict[str, Any], steps: list[verification.Step]) -> Iterator[schemas.Review]:
    if steps:
        game, log = steps[-1].view, log_of(document, steps)
        for number in range(1, (game["round"] or 0) + 1):
            yield advice.review_round(len(game["seats"]), log, number)


def _read(source: str) -> Iterator[Found]:
    url = re.fullmatch(
        r"(https?://.+)/(?:v1/games|#/game|#/replay)/(\w+)(/replay)?/?(\?.*)?", source
    )
    if url or (GAME_ID.fullmatch(source) and not Path(source).exists()):
        try:
            with Quatro(url[1] if url else None, retries=2) as client:
                replay = client.games.replay(url[2] if url else source)
            return iter([Found(replay.model_dump(mode="json"))])
        except (QuatroError, ValueError) as error:
            raise CommandError(layout.escape_unprintable(str(error))) from None
        except OverflowError:
            raise CommandError("The URL's port is out of range") from None
    if "://" in source:
        raise CommandError("A replay's URL looks like http://localhost:8000/v1/games/ID/replay")
    return read_replays(source)
