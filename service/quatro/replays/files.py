"""Reads replay files, which hold either one replay in any layout, or many with one on each line."""

import io
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any, NamedTuple, cast

from quatro.errors import CommandError
from quatro.views.text.layout import escape_unprintable


class ParsedReplay(NamedTuple):
    """A replay that has been parsed from JSON but not verified, and the line that it came from."""

    document: dict[str, Any]
    line: int | None = None  # This is None if the replay is the whole file.


def read_replays(source: str) -> Iterator[ParsedReplay]:
    """Yield the replays in a file, or in standard input if `source` is "-".

    This yields at least one replay, or raises CommandError. A file of many replays is read a line
    at a time.
    """
    name = "Standard input" if source == "-" else escape_unprintable(source)
    if source == "-" and sys.stdin is None:
        raise CommandError(f"{name} is closed; pipe a replay in, or name its file")
    try:
        with nullcontext(sys.stdin.buffer) if source == "-" else open(source, "rb") as file:
            yield from _parse_lines(read_lines(cast(io.BufferedReader, file)), name)
    except UnicodeDecodeError as error:
        raise _encoding_error(name, error.encoding) from None
    except OSError as error:
        raise CommandError(f"Cannot read {name}: {error.strerror}") from None


def _parse_lines(lines: Iterator[str], name: str) -> Iterator[ParsedReplay]:
    """Yield the replays in these lines, which are one JSON document or else one replay each.

    `name` is what error messages call the file.
    """
    head, first_two = [], []
    for line in lines:
        head.append(line)
        if line.strip():
            first_two.append(line)
        if len(first_two) == 2:
            break
    # One replay among the first two lines is enough, so that a damaged first line is reported like
    # any other line.
    if len(first_two) < 2 or not any(map(_is_replay, first_two)):
        yield ParsedReplay(parse_replay("".join(chain(head, lines)), name))
        return
    for number, line in numbered_nonblank_lines(chain(head, lines)):
        yield ParsedReplay(parse_replay(line, f"{name}, line {number},", is_line=True), number)


def detect_encoding(file: io.BufferedReader) -> str:
    """Return the text encoding of a JSON file, judged by its first bytes, which stay unread."""
    return json.detect_encoding(file.peek(4))


def read_lines(file: io.BufferedReader) -> Iterator[str]:
    """Return an iterator over a file's decoded lines, with their line endings.

    Bytes that are not UTF-8 are kept as surrogates, so that `parse_replay` can name their line.
    """
    return io.TextIOWrapper(file, detect_encoding(file), errors="surrogateescape", newline="")


def numbered_nonblank_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Return the lines that are not blank, each with its line number from 1."""
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def _is_replay(line: str) -> bool:
    """Return True if this line by itself parses as a replay."""
    try:
        parse_replay(line, "")
    except CommandError:
        return False
    return True


def parse_replay(text: str, name: str, is_line: bool = False) -> dict[str, Any]:
    """Parse JSON text that should be a replay, or raise a CommandError that says what is wrong.

    This does not verify the replay. `name` is what the error calls the text, and `is_line` says
    that the text is one line of a file of many.
    """
    try:
        # Encoding the text refuses any surrogate. Decoding it drops a byte-order mark, which files
        # that were joined keep in the middle.
        document = json.loads(text.encode().decode("utf-8-sig"), parse_float=_parse_number)
    except UnicodeError:
        raise _encoding_error(name, "utf-8") from None
    except json.JSONDecodeError as error:
        raise CommandError(f"{name} is not JSON: {_describe_json_error(error, is_line)}") from None
    except ValueError:
        raise CommandError(f"{name} is not a replay: a number has thousands of digits") from None
    except RecursionError:
        raise CommandError(f"{name} is not a replay: it is nested too deeply") from None
    if isinstance(document, list) and document:
        raise CommandError(f"{name} is not a replay but a list; put each replay on its own line")
    if not isinstance(document, dict) or "seed" not in document:
        raise CommandError(f"{name} is not a replay; get one from /v1/games/ID/replay")
    return document


def _encoding_error(name: str, encoding: str) -> CommandError:
    """Return the error for a file whose bytes are not valid in its encoding."""
    return CommandError(f"{name} is not {encoding.upper()}; save the replay as UTF-8")


def _describe_json_error(error: json.JSONDecodeError, is_line: bool) -> str:
    """Explain a JSON syntax error to the user, with a hint at its likely cause."""
    if not error.doc.strip():
        return "it is empty"
    cause = f"{error.msg}: column {error.pos + 1}" if is_line else str(error)
    if error.msg == "Extra data":
        return f"{cause}; in a file of many replays, each takes one line"
    if is_line and not error.doc.endswith("\n"):
        return f"{cause}; the file seems to be cut short"
    return cause


def _parse_number(text: str) -> float:
    """Parse a JSON float, and return an int if it is whole, because some tools save 3 as 3.0."""
    return int(number) if (number := float(text)).is_integer() else number
