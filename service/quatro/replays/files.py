"""Reading a file of one replay in any layout, or of many, one a line."""

import codecs
import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from typing import IO, Any, NamedTuple

from quatro.errors import CommandError
from quatro.views.text.layout import printable


class Found(NamedTuple):
    document: dict[str, Any]
    line: int | None = None  # None if it is the only one


def replays_in(source: str) -> Iterator[Found]:
    """At least one, or a CommandError. A file of many is read a line at a time."""
    name = "Standard input" if source == "-" else printable(source)
    if source == "-" and sys.stdin is None:
        raise CommandError(f"{name} is closed; pipe a replay in, or name its file")
    try:
        with nullcontext(sys.stdin.buffer) if source == "-" else open(source, "rb") as file:
            yield from _replays(_lines(file, name), name)
    except OSError as error:
        raise CommandError(f"Cannot read {name}: {error.strerror}") from None


def _replays(lines: Iterator[str], name: str) -> Iterator[Found]:
    start, filled = [], []
    for line in lines:
        start.append(line)
        if line.strip():
            filled.append(line)
        if len(filled) == 2:
            break
    # Either of the two will do, so that a damaged first line is named like any other.
    if len(filled) < 2 or not any(map(_is_replay, filled)):
        yield Found(_parse("".join(chain(start, lines)), name))
        return
    for number, line in enumerate(chain(start, lines), 1):
        if line.strip():
            yield Found(_parse(line, f"{name}, line {number},", is_line=True), number)


def _lines(file: IO[bytes], name: str) -> Iterator[str]:
    head = file.read(4)
    decoder = codecs.getincrementaldecoder(json.detect_encoding(head))("surrogatepass")
    read, number, rest = 0, 1, ""
    for chunk in chain([head], file, [b""]):
        read += len(chunk)
        try:
            *whole, rest = (rest + decoder.decode(chunk, final=not chunk)).split("\n")
        except UnicodeDecodeError as error:
            place = f"byte {read - len(error.object) + error.start} (line {number})"
            fault = f"{name} is not {error.encoding.upper()} at {place}"
            raise CommandError(f"{fault}; save the replay as UTF-8") from None
        number += len(whole)
        yield from (f"{line}\n" for line in whole)
    yield rest


def _is_replay(line: str) -> bool:
    try:
        _parse(line, "")
    except CommandError:
        return False
    return True


def _parse(text: str, name: str, is_line: bool = False) -> dict[str, Any]:
    try:  # files that were joined keep their byte order marks
        document = json.loads(text.removeprefix("\ufeff"), parse_float=_number)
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
