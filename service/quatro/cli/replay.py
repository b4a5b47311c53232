"""`quatro replay`: check a replay, and tell its story."""

import argparse
import io
import json
import re
import sys
from pathlib import Path
from typing import Any

from quatro.cli import CommandError
from quatro.games import advice
from quatro.render import text
from quatro.render.advice import review_text
from quatro.render.story import Narrator
from quatro.store.keys import GAME_ID
from quatro.table import verification, views
from quatro_sdk import Quatro, QuatroError


def run(arguments: argparse.Namespace) -> int:
    document = _read(arguments.source)
    try:
        steps = verification.verify(document)
    except verification.BadReplay as fault:
        raise CommandError(f"This replay is refused at {text.printable(str(fault))}") from None
    if arguments.commitment and arguments.commitment.lower() != document["commitment"]:
        raise CommandError("This replay is refused at commitment: it is not the one that you gave")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # its charset may lack a name's letters
    narrator = Narrator(steps[0].game["seats"] if steps else ())
    if arguments.review:
        _print_reviews(steps, document["moves"], narrator)
    elif not arguments.quiet:
        _print_story(steps, narrator)
    fairness = (
        "It is a custom game, so there is no commitment to check."
        if document["custom"]
        else f"Its seed matches the commitment {document['commitment']}."
    )
    print(f"Verified: every move follows the rules. {fairness}")
    print(narrator.verdict(document["result"]))
    return 0


def _print_story(steps: list[verification.Step], narrator: Narrator) -> None:
    for events, game, _ in steps:
        print(text.page(narrator.story(events)), end="")
        if events[-1]["type"] == "turn_started" and any(game["board"]):
            print("", *text.grid(game["board"]), "", sep="\n")


def _print_reviews(
    steps: list[verification.Step], moves: list[views.ReplayStep], narrator: Narrator
) -> None:
    if not steps:
        return
    game = steps[-1].game
    # The replay's own versions, which also count joins and restarted clocks.
    versions = [0, *(move["version"] for move in moves)]
    log = [step.entry._replace(version=v) for step, v in zip(steps, versions, strict=True)]
    for number in range(1, (game["round"] or 0) + 1):
        review = advice.review(len(game["seats"]), log, number)
        print(review_text(review, narrator))


def _number(text: str) -> float:
    """Some tools save 3 as 3.0."""
    return int(number) if (number := float(text)).is_integer() else number


def _read(source: str) -> Any:
    url = re.fullmatch(
        r"(https?://.+)/(?:v1/games|#/game|#/replay)/(\w+)(/replay)?/?(\?.*)?", source
    )
    if url or (GAME_ID.fullmatch(source) and not Path(source).exists()):
        try:
            with Quatro(url[1] if url else None, retries=2) as client:
                return client.games.replay(url[2] if url else source).model_dump(mode="json")
        except (QuatroError, ValueError) as error:
            raise CommandError(text.printable(str(error))) from None
        except OverflowError:
            raise CommandError("The URL's port is out of range") from None
    if "://" in source:
        raise CommandError("A replay's URL looks like http://localhost:8000/v1/games/ID/replay")
    return _read_file(source)


def _read_file(source: str) -> Any:
    name = "Standard input" if source == "-" else text.printable(source)
    if source == "-" and sys.stdin is None:
        raise CommandError(f"{name} is closed; pipe a replay in, or name its file")
    try:
        raw = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
        document = json.loads(raw, parse_float=_number)
    except OSError as error:
        raise CommandError(f"Cannot read {name}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        fault = f"{name} is not {error.encoding.upper()} at byte {error.start}"
        raise CommandError(f"{fault}; save the replay as UTF-8") from None
    except json.JSONDecodeError as error:
        cause = error if error.doc.strip() else "it is empty"
        raise CommandError(f"{name} is not JSON: {cause}") from None
    except ValueError:
        raise CommandError(f"{name} is not a replay: a number has thousands of digits") from None
    except RecursionError:
        raise CommandError(f"{name} is not a replay: it is nested too deeply") from None
    if not isinstance(document, dict) or "seed" not in document:
        raise CommandError(f"{name} is not a replay; get one from /v1/games/ID/replay")
    return document
