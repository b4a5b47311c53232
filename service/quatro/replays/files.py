"""Reading a file of one replay in any layout, or of many, one a line, such as an arena's."""

import io
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any, NamedTuple, cast

from quatro.errors import CommandError
from quatro.views.text.layout import escape_unprintable


class Found(NamedTuple):
    document: dict[str, Any]
    line: int | None = None  # None if it is the only one


def read_replays(source: str) -> Iterator[Found]:
    """At least one, or a CommandError. A file of many is read a line at a time."""
    name = "Standard input" if source == "-" else escape_unprintable(source)
    if source == "-" and sys.stdin is None:
        raise CommandError(f"{name} is closed; pipe a replay in, or name its file")
    try:
        with nullcontext(sys.stdin.buffer) if source == "-" else open(source, "rb") as file:
            yield from _replays(lines_of(cast(io.BufferedReader, file)), name)
    except UnicodeDecodeError as error:
        raise _undecodable(name, error.encoding) from None
    except OSError as error:
        raise CommandError(f"Cannot read {name}: {error.strerror}") from None


def _replays(lines: Iterator[str], name: str) -> Iterator[Found]:
    start, first_two = [], []
    for line in lines:
        start.append(line)
        if line.strip():
            first_two.append(line)
        if len(first_two) == 2:
            break
    # Either of the two will do, so that a damaged first line is named like any other.
    if len(first_two) < 2 or not any(map(_is_replay, first_two)):
        yield Found(parse("".join(chain(start, lines)), name))
        return
    for number, line in filled(chain(start, lines)):
        yield Found(parse(line, f"{name}, line {number},", is_line=True), number)


def encoding_of(file: io.BufferedReader) -> str:
    return json.detect_encoding(file.peek(4))


def lines_of(file: io.BufferedReader) -> Iterator[str]:
    """Bytes that are not UTF-8 are kept as surrogates, so that `parse` can name their line."""
    return io.TextIOWrapper(file, encoding_of(file), errors="surrogateescape", newline="")


def filled(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with its number."""
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def _is_replay(line: str) -> bool:
    try:
        parse(line, "")
    except CommandError:
        return False
    return True


def parse(text: str, name: str, is_line: bool = False) -> dict[str, Any]:
    try:
        # To encode refuses a surrogate. Files that were joined keep their byte-order marks.
        document = json.loads(text.encode().decode("utf-8-sig"), parse_float=_number)
    except UnicodeError:
        raise _undecodable(name, "utf-8") from None
    except json.JSONDecodeError as error:
        raise CommandError(f"{name} is not JSON: {_cause(error, is_line)}") from None
    except ValueError:
        raise CommandError(f"{name} is not a replay: a number has thousands of digits") from None
    except RecursionError:
        raise CommandError(f"{name} is not a replay: it is nested too deeply") from None
    if isinstance(document, list) and document:
        raise CommandError(f"{name} is not a replay but a list; put each replay on its own line")
    if not isinstance(document, dict) or "seed" not in document:
        raise CommandError(f"{name} is not a replay; get one from /v1/games/ID/replay")
    return document


def _undecodable(name: str, encoding: str) -> CommandError:
    return CommandError(f"{name} is not {encoding.upper()}; save the replay as UTF-8")


def _cause(error: json.JSONDecodeError, is_line: bool) -> str:
    if not error.doc.strip():
        return "it is empty"
    cause = f"{error.msg}: column {error.pos + 1}" if is_line else str(error)
    if error.msg == "Extra data":
        return f"{cause}; in a file of many replays, each takes one line"
    if is_line and not error.doc.endswith("\n"):
        return f"{cause}; the file seems to be cut short"
    return cause


def _number(text: str) -> float:
    """Some tools save 3 as 3.0."""
    return int(number) if (number := float(text)).is_integer() else number
