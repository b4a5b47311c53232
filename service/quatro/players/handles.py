"""This module makes a player's handle, which is their unique `name`, from a name in any script."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import count

MAX_STEM_LENGTH = 24  # This leaves room for a number within a handle's 30 characters.

# Unicode's name for é, ø or ł says which plain letter it is built on.
_BASE_LETTER = re.compile(r"LATIN \w+ (?:LETTER|LIGATURE) (?:DOTLESS )?([A-Z]{1,2})\b")


def handles_for(display_name: str) -> Iterator[str]:
    """Yield handles for a name without end, such as `jose-garcia` and then `jose-garcia-2`.

    A name with too few Latin letters or digits gives `player`, `player-2` and so on.
    """
    letters = map(_plain_letter, unicodedata.normalize("NFKC", display_name).casefold())
    stem = "-".join(re.findall("[a-z0-9]+", "".join(letters)))[:MAX_STEM_LENGTH].rstrip("-")
    stem = stem if len(stem) >= 2 else "player"
    yield stem
    yield from (f"{stem}-{number}" for number in count(2))


def _plain_letter(character: str) -> str:
    """Return a Latin letter without its accent, nothing for an apostrophe, or else the same."""
    if character in "'’" or unicodedata.combining(character):
        return ""
    found = _BASE_LETTER.match(unicodedata.name(character, ""))
    return found[1].lower() if found else {"ð": "d", "þ": "th"}.get(character, character)
