"""marshmallow fields that take only the right type, and say what they got instead."""

import json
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

# Not Cn: an unassigned character may be newer than this Python.
_UNPRINTABLE = ("Cc", "Cf", "Cs", "Co", "Zl", "Zp")


def quoted(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = json.dumps(value, ensure_ascii=False)
    shown = escape_unprintable(text[:40]) + "…" * (len(text) > 40)
    return f"the text {shown}" if isinstance(value, str) else shown


class _ChecksItself:
    """Its validators are there for the spec. `_deserialize` has said the same in better words."""

    def _validate(self, value: Any) -> None:
        pass


class Whole(_ChecksItself, fields.Integer):
    def __init__(self, least: int, most: int) -> None:
        super().__init__(validate=validate.Range(least, most))
        self.least, self.most = least, most

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> int:
        # JSON does not tell 3 from 3.0, and some languages write every number the second way.
        if type(value) in (int, float) and self.least <= value <= self.most and value % 1 == 0:
            return int(value)
        message = f"Give a whole number from {self.least} to {self.most}, not {quoted(value)}."
        raise ValidationError(FaultMessage(message, "range", least=self.least, most=self.most))


class Seconds(fields.Float):
    def __init__(self, most: int) -> None:
        super().__init__(validate=validate.Range(0, most))
        self.most = most

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> float:
        if type(value) in (int, float) and 0 <= value <= self.most:
            return float(value)
        message = f"Give seconds from 0 to {self.most}, not {quoted(value)}."
        raise ValidationError(FaultMessage(message, "range", least=0, most=self.most))


class Flag(fields.Boolean):
    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> bool:
        if isinstance(value, bool):
            return value
        raise ValidationError(f"Give true or false, not {quoted(value)}.")


class Choice(_ChecksItself, fields.String):
    def __init__(self, *choices: str) -> None:
        super().__init__(validate=validate.OneOf(choices))
        self.choices = choices

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        if isinstance(value, str) and value.isascii() and value.lower() in self.choices:
            return value.lower()
        wanted = (
            " or ".join(self.choices)
            if len(self.choices) < 3
            else f"one of {', '.join(self.choices)}"
        )
        message = f"Give {wanted}, not {quoted(value)}."
        raise ValidationError(FaultMessage(message, "choice", choices=list(self.choices)))


def one_of(choices: tuple[Word, ...]) -> fields.Field[Word]:
    return cast(fields.Field[Word], Choice(*choices))


class Text(fields.String):
    def __init__(self, least: int, most: int, *checks: Callable[[str], object]) -> None:
        super().__init__(validate=[validate.Length(least, most), *checks])
        self.least, self.most = least, most

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        if not isinstance(value, str):
            raise ValidationError(f"Give text, not {quoted(value)}.")
        if not self.least <= len(value) <= self.most:
            message = f"Give {self.least} to {self.most} characters, not {len(value)}."
            raise ValidationError(FaultMessage(message, "length", least=self.least, most=self.most))
        return value


def check_name(name: str) -> None:
    flags = flag_indexes(name)
    for index, character in enumerate(name):
        if index in flags or character in JOINERS:
            continue
        if is_tag(character) or unicodedata.category(character) in _UNPRINTABLE:
            which = f"Character {index + 1}, U+{ord(character):04X},"
            raise ValidationError(
                FaultMessage(f"{which} is not printable; leave it out.", "unprintable")
            )
    if not any(map(is_visible, name)):
        raise ValidationError(
            FaultMessage("A name needs at least one visible character.", "unprintable")
        )


class TileCode(fields.String):
    """A code, or the Tile object that a Game gave."""

    def __init__(self) -> None:
        super().__init__()
        endings = {color: [code[1:] for code in CODE if code[0] == color] for color in "RGBY"}
        either = "|".join(f"{color}({'|'.join(rest)})" for color, rest in endings.items())
        pattern = "".join(f"[{c}{c.lower()}]" if c.isalpha() else c for c in either)
        self.metadata = {"pattern": f"^({pattern})$", "x-code-of": "Tile"}

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        given = value if isinstance(value, dict) else {"code": value}
        if not isinstance(code := given.get("code"), str):
            wanted = 'a tile\'s code, such as "R2", or a Tile with its `code`'
            raise ValidationError(f"Give {wanted}, not {quoted(value)}.")
        try:
            tile = projection.TILE_VIEWS[tile_of(code)]
        except ValueError as error:
            raise ValidationError(sentence(error)) from None
        for name, right in tile.items() if given is value else ():
            told = given.get(name, right)
            if name != "code" and (told.lower() if isinstance(told, str) else told) != right:
                fault = f"The {name} of {tile['code']} is {quoted(right)}, not {quoted(told)}"
                raise ValidationError(f"{fault}; send the Tile unchanged, or its code alone.")
        return tile["code"]


class _Items(_ChecksItself, fields.List[Any]):
    def __init__(self, inner: fields.Field[Any], least: int, most: int) -> None:
        super().__init__(inner, validate=validate.Length(least, most))
        self.least, self.most = least, most

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> list[Any]:
        if not isinstance(value, list):
            raise ValidationError(f"Give a list, not {quoted(value)}.")
        if not self.least <= len(value) <= self.most:
            wanted = self.least if self.least == self.most else f"{self.least} to {self.most}"
            message = f"Give {wanted} items, not {len(value)}."
            raise ValidationError(FaultMessage(message, "length", least=self.least, most=self.most))
        return super()._deserialize(value, attr, data, **kwargs)


def items(inner: fields.Field[Value], least: int, most: int) -> fields.Field[list[Value]]:
    return cast(fields.Field[list[Value]], _Items(inner, least, most))


class _ColumnPair(_Items):
    """Two different columns, which it puts in order."""

    def __init__(self) -> None:
        super().__init__(column(), 2, 2)

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> list[Any]:
        left, right = sorted(super()._deserialize(value, attr, data, **kwargs))
        if left == right:
            raise ValidationError(f"Give two different columns, not {left} twice.")
        return [left, right]


def column_pair() -> fields.Field[list[int]]:
    return cast(fields.Field[list[int]], _ColumnPair())


def column() -> Whole:
    return Whole(0, COLUMNS - 1)


def version() -> Whole:
    return Whole(0, 2**31 - 1)


def past_version() -> Whole:
    return Whole(1, 2**31 - 1)


def board() -> fields.Field[list[list[str]]]:
    # An overfull column gets past this, to be refused in the game's own words.
    return items(items(TileCode(), 0, len(CODE)), COLUMNS, COLUMNS)


def sentence(error: Exception) -> str:
    return str(error) if str(error).endswith("?") else f"{error}."
