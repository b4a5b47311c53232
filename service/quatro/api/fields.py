"""Define marshmallow fields that take only the right type, and say what they got instead."""

import json
import re
import unicodedata
from collections.abc import Callable
from typing import Any, TypeVar, cast

from marshmallow import ValidationError, fields, validate

from quatro.errors import FaultMessage
from quatro.rules import CODE, COLUMNS, tile_of
from quatro.views import projection
from quatro.views.text.characters import JOINERS, flag_indexes, is_tag, is_visible
from quatro.views.text.layout import escape_unprintable

Value = TypeVar("Value")
Word = TypeVar("Word", bound=str)

MAX_NAME_LENGTH = 40

# A name may hold no character of these Unicode categories. Cn is not among them, because an
# unassigned character may simply be newer than this Python.
_UNPRINTABLE_CATEGORIES = ("Cc", "Cf", "Cs", "Co", "Zl", "Zp")
_TOKEN = re.compile(r"q[sp]_[\w-]{20,}")


def without_tokens(text: str) -> str:
    """Return a client's text for an error message, with any token in it replaced by a word."""
    return _TOKEN.sub("TOKEN", text[:200])


def describe_value(value: object) -> str:
    """Describe a client's value for an error message, briefly and in printable characters."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = without_tokens(json.dumps(value, ensure_ascii=False))
    shown = escape_unprintable(text[:40]) + ("…" if len(text) > 40 else "")
    return f"the text {shown}" if isinstance(value, str) else shown


class _SkipsValidators:
    """A mixin for a field whose validators exist only so that the spec shows its bounds.

    The field's `_deserialize` has already made the same checks, with better messages.
    """

    def _validate(self, value: Any) -> None:
        """Do nothing, in place of running the field's validators."""


class WholeNumber(_SkipsValidators, fields.Integer):
    """A field for a whole number from `minimum` to `maximum`."""

    def __init__(self, minimum: int, maximum: int) -> None:
        super().__init__(validate=validate.Range(minimum, maximum))
        self.minimum, self.maximum = minimum, maximum

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> int:
        """Return the value as an int, or raise ValidationError unless it is whole and in range."""
        # JSON does not tell 3 from 3.0, and some languages write every number the second way.
        if type(value) in (int, float) and self.minimum <= value <= self.maximum and value % 1 == 0:
            return int(value)
        wanted = f"a whole number from {self.minimum} to {self.maximum}"
        message = f"Give {wanted}, not {describe_value(value)}."
        raise ValidationError(FaultMessage(message, "range", least=self.minimum, most=self.maximum))


class Seconds(fields.Float):
    """A field for a number of seconds from 0 to `maximum`, which may have a fraction."""

    def __init__(self, maximum: int) -> None:
        super().__init__(validate=validate.Range(0, maximum))
        self.maximum = maximum

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> float:
        """Return the value as a float, or raise ValidationError if it is no number in range."""
        if type(value) in (int, float) and 0 <= value <= self.maximum:
            return float(value)
        message = f"Give seconds from 0 to {self.maximum}, not {describe_value(value)}."
        raise ValidationError(FaultMessage(message, "range", least=0, most=self.maximum))


class Flag(fields.Boolean):
    """A field for true or false, which takes nothing else in their place."""

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> bool:
        """Return the value if it is a bool, or else raise ValidationError."""
        if isinstance(value, bool):
            return value
        raise ValidationError(f"Give true or false, not {describe_value(value)}.")


class Choice(_SkipsValidators, fields.String):
    """A field for one of a few words, in any letter case."""

    def __init__(self, *choices: str) -> None:
        super().__init__(validate=validate.OneOf(choices))
        self.choices = choices

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        """Return the value in lower case, or raise ValidationError if it is not a choice."""
        if isinstance(value, str) and value.isascii() and value.lower() in self.choices:
            return value.lower()
        wanted = (
            " or ".join(self.choices)
            if len(self.choices) < 3
            else f"one of {', '.join(self.choices)}"
        )
        message = f"Give {wanted}, not {describe_value(value)}."
        raise ValidationError(FaultMessage(message, "choice", choices=list(self.choices)))


def one_of(choices: tuple[Word, ...]) -> fields.Field[Word]:
    """Return a field for one of these words, typed so that mypy knows which they are."""
    return cast(fields.Field[Word], Choice(*choices))


class Text(fields.String):
    """A field for text of `minimum` to `maximum` characters, which must pass any further checks."""

    def __init__(self, minimum: int, maximum: int, *checks: Callable[[str], object]) -> None:
        """Create the field. Each of `checks` raises ValidationError for text that it refuses."""
        super().__init__(validate=[validate.Length(minimum, maximum), *checks])
        self.minimum, self.maximum, self._has_checks = minimum, maximum, bool(checks)

    def _validate(self, value: Any) -> None:
        """Run the further checks, if there are any. `_deserialize` has checked the length."""
        if self._has_checks:
            super()._validate(value)

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        """Return the value, or raise ValidationError if it is not text of an allowed length."""
        if not isinstance(value, str):
            raise ValidationError(f"Give text, not {describe_value(value)}.")
        if not self.minimum <= len(value) <= self.maximum:
            message = f"Give {self.minimum} to {self.maximum} characters, not {len(value)}."
            raise ValidationError(
                FaultMessage(message, "length", least=self.minimum, most=self.maximum)
            )
        return value


def check_name(name: str) -> None:
    """Raise ValidationError if a name has an unprintable character, or no visible one."""
    inside_flags = flag_indexes(name)
    for index, character in enumerate(name):
        if index in inside_flags or character in JOINERS:
            continue
        if is_tag(character) or unicodedata.category(character) in _UNPRINTABLE_CATEGORIES:
            which = f"Character {index + 1}, U+{ord(character):04X},"
            raise ValidationError(
                FaultMessage(f"{which} is not printable; leave it out.", "unprintable")
            )
    if not any(map(is_visible, name)):
        raise ValidationError(
            FaultMessage("A name needs at least one visible character.", "unprintable")
        )


def shown_name() -> Text:
    """Return a field for a name in any script, which is a seat's name or a display name."""
    return Text(1, MAX_NAME_LENGTH, check_name)


class TileCode(fields.String):
    """A field for a tile, given as its code or as the Tile object that a Game gave."""

    def __init__(self) -> None:
        """Create the field, with a pattern for the spec that matches every code in any case."""
        super().__init__()
        endings = {color: [code[1:] for code in CODE if code[0] == color] for color in "RGBY"}
        alternatives = "|".join(f"{color}({'|'.join(rest)})" for color, rest in endings.items())
        pattern = "".join(f"[{c}{c.lower()}]" if c.isalpha() else c for c in alternatives)
        self.metadata = {"pattern": f"^({pattern})$", "x-code-of": "Tile"}

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        """Return the tile's canonical code, or raise ValidationError if there is no such tile.

        The other fields of a Tile object must agree with its code.
        """
        given = value if isinstance(value, dict) else {"code": value}
        if not isinstance(code := given.get("code"), str):
            wanted = 'a tile\'s code, such as "R2", or a Tile with its `code`'
            raise ValidationError(f"Give {wanted}, not {describe_value(value)}.")
        try:
            tile = projection.TILE_VIEWS[tile_of(without_tokens(code))]
        except ValueError as error:
            raise ValidationError(as_sentence(error)) from None
        if not isinstance(value, dict):
            return tile["code"]
        for name, expected in tile.items():
            sent = value.get(name, expected)
            if name != "code" and (sent.lower() if isinstance(sent, str) else sent) != expected:
                contrast = f"{describe_value(expected)}, not {describe_value(sent)}"
                fault = f"The {name} of {tile['code']} is {contrast}"
                raise ValidationError(f"{fault}; send the Tile unchanged, or its code alone.")
        return tile["code"]


class BoundedList(_SkipsValidators, fields.List[Any]):
    """A field for a list of `minimum` to `maximum` items."""

    def __init__(self, inner: fields.Field[Any], minimum: int, maximum: int) -> None:
        super().__init__(inner, validate=validate.Length(minimum, maximum))
        self.minimum, self.maximum = minimum, maximum

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> list[Any]:
        """Return the list with each item validated, or raise ValidationError."""
        self.check_length(value)
        return super()._deserialize(value, attr, data, **kwargs)

    def check_length(self, value: Any) -> None:
        """Raise ValidationError unless the value is a list of an allowed length."""
        if not isinstance(value, list):
            raise ValidationError(f"Give a list, not {describe_value(value)}.")
        if not self.minimum <= len(value) <= self.maximum:
            wanted = (
                self.minimum
                if self.minimum == self.maximum
                else f"{self.minimum} to {self.maximum}"
            )
            message = f"Give {wanted} items, not {len(value)}."
            raise ValidationError(
                FaultMessage(message, "length", least=self.minimum, most=self.maximum)
            )


def items(inner: fields.Field[Value], minimum: int, maximum: int) -> fields.Field[list[Value]]:
    """Return a field for a list of `minimum` to `maximum` items, each of which fits `inner`."""
    return cast(fields.Field[list[Value]], BoundedList(inner, minimum, maximum))


class _ColumnPair(BoundedList):
    """A field for two different columns, in either order."""

    def __init__(self) -> None:
        """Create a list field of exactly two columns."""
        super().__init__(column(), 2, 2)

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> list[Any]:
        """Return the two columns in ascending order, or raise ValidationError."""
        left, right = sorted(super()._deserialize(value, attr, data, **kwargs))
        if left == right:
            raise ValidationError(f"Give two different columns, not {left} twice.")
        return [left, right]


def column_pair() -> fields.Field[list[int]]:
    """Return a field for two different columns, which puts them in ascending order."""
    return cast(fields.Field[list[int]], _ColumnPair())


def column() -> WholeNumber:
    """Return a field for the number of one of the board's columns."""
    return WholeNumber(0, COLUMNS - 1)


def version() -> WholeNumber:
    """Return a field for a version number, where 0 stands for before the first version."""
    return WholeNumber(0, 2**31 - 1)


def past_version() -> WholeNumber:
    """Return a field for a version that a game can have had, which is 1 or more."""
    return WholeNumber(1, 2**31 - 1)


def board() -> fields.Field[list[list[str]]]:
    """Return a field for a board: a list of tile codes for each column."""
    # An overfull column gets past this, to be refused in the game's own words.
    return items(items(TileCode(), 0, len(CODE)), COLUMNS, COLUMNS)


def as_sentence(error: Exception) -> str:
    """Return an exception's message with a full stop added, unless it ends as a question."""
    return str(error) if str(error).endswith("?") else f"{error}."
