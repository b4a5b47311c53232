"""marshmallow fields that take only the right type, and say what they got instead."""

import unicodedata
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import orjson
from marshmallow import Schema, ValidationError, fields, pre_load, validate

from quatro.refusal import Refusal
from quatro.render.text import printable
from quatro.rules import CODE, COLUMNS, tile_of

MOST_UNKNOWN = 20

_BLANK = "\u200c\u200d\u115f\u1160\u3164\uffa0\u2800"  # joiners, Hangul fillers, empty Braille


def quoted(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = orjson.dumps(value).decode()
    shown = printable(text[:40]) + "…" * (len(text) > 40)
    return f"the text {shown}" if isinstance(value, str) else shown


def described(description: str, example: Any = None, required: bool = False) -> dict[str, Any]:
    """A field's arguments. An optional field may be null."""
    metadata: dict[str, Any] = {"description": description} if description else {}
    if example is not None:
        metadata["examples"] = [example]
    missing = f"This field is required. {description}".strip()
    messages = {"required": missing, "null": missing if description else "This may not be null."}
    return {
        "required": required,
        "allow_none": not required,
        "metadata": metadata,
        "error_messages": messages,
    }


class Whole(fields.Integer):
    def __init__(self, least: int, most: int, **options: Any) -> None:
        super().__init__(validate=validate.Range(least, most), **options)
        self.least, self.most = least, most

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> int:
        # JSON does not tell 3 from 3.0, and some languages write every number the second way.
        if type(value) in (int, float) and self.least <= value <= self.most and value % 1 == 0:
            return int(value)
        raise ValidationError(
            f"Give a whole number from {self.least} to {self.most}, not {quoted(value)}."
        )


class Seconds(fields.Float):
    def __init__(self, most: int, **options: Any) -> None:
        super().__init__(validate=validate.Range(0, most), **options)
        self.most = most

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> float:
        if type(value) in (int, float) and 0 <= value <= self.most:
            return float(value)
        raise ValidationError(f"Give seconds from 0 to {self.most}, not {quoted(value)}.")


class Flag(fields.Boolean):
    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> bool:
        if isinstance(value, bool):
            return value
        raise ValidationError(f"Give true or false, not {quoted(value)}.")


class Choice(fields.String):
    def __init__(self, *choices: str, **options: Any) -> None:
        super().__init__(validate=validate.OneOf(choices), **options)
        self.choices = choices

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        if isinstance(value, str) and value in self.choices:
            return value
        wanted = (
            " or ".join(self.choices)
            if len(self.choices) < 3
            else f"one of {', '.join(self.choices)}"
        )
        raise ValidationError(f"Give {wanted}, not {quoted(value)}.")


class Text(fields.String):
    def __init__(self, least: int, most: int, *checks: Any, **options: Any) -> None:
        super().__init__(validate=[validate.Length(least, most), *checks], **options)
        self.least, self.most = least, most

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        if not isinstance(value, str):
            raise ValidationError(f"Give text, not {quoted(value)}.")
        if not self.least <= len(value) <= self.most:
            raise ValidationError(f"Give {self.least} to {self.most} characters, not {len(value)}.")
        return value


def check_name(name: str) -> None:
    for position, character in enumerate(name, 1):
        # Joiners spell Persian and emoji. Unassigned characters may be newer than this Python.
        kind = unicodedata.category(character)
        if kind in ("Cc", "Cf", "Cs", "Co", "Zl", "Zp") and character not in "\u200c\u200d":
            code = f"U+{ord(character):04X}"
            raise ValidationError(f"Character {position}, {code}, is not printable; leave it out.")
    if all(character.isspace() or character in _BLANK for character in name):
        raise ValidationError("A name needs at least one visible character.")


class TileCode(fields.String):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        endings = {color: [code[1:] for code in CODE if code[0] == color] for color in "RGBY"}
        either = "|".join(f"{color}({'|'.join(rest)})" for color, rest in endings.items())
        pattern = "".join(f"[{c}{c.lower()}]" if c.isalpha() else c for c in either)
        self.metadata = {**self.metadata, "pattern": f"^({pattern})$", "x-code-of": "Tile"}

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        if not isinstance(value, str):
            raise ValidationError(f'Give a tile\'s code, such as "R2", not {quoted(value)}.')
        try:
            return CODE[tile_of(value)]
        except ValueError as error:
            raise ValidationError(sentence(error)) from None


class Items(fields.List[Any]):
    def __init__(self, inner: fields.Field[Any], least: int, most: int, **options: Any) -> None:
        super().__init__(inner, validate=validate.Length(least, most), **options)
        self.least, self.most = least, most

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> list[Any]:
        if not isinstance(value, list):
            raise ValidationError(f"Give a list, not {quoted(value)}.")
        if not self.least <= len(value) <= self.most:
            wanted = self.least if self.least == self.most else f"{self.least} to {self.most}"
            raise ValidationError(f"Give {wanted} items, not {len(value)}.")
        return super()._deserialize(value, attr, data, **kwargs)


def column(**options: Any) -> Whole:
    return Whole(0, COLUMNS - 1, **options)


def board(**options: Any) -> Items:
    # An overfull column gets past this, to be refused in the game's own words.
    return Items(Items(TileCode(), 0, len(CODE)), COLUMNS, COLUMNS, **options)


def sentence(error: Exception) -> str:
    return str(error) if str(error).endswith("?") else f"{error}."


class RequestSchema(Schema):
    """Refuses an unknown field by name, and reads null in an optional one as its absence."""

    def __init__(self, elsewhere: Mapping[str, str] | None = None, **options: Any) -> None:
        """`elsewhere` says where the route's other fields belong."""
        super().__init__(**options)
        self._elsewhere = elsewhere or {}

    @pre_load
    def tidy(self, data: Any, **_: Any) -> Any:
        if not isinstance(data, dict):
            raise ValidationError(f"Give an object, not {quoted(data)}.")
        known = self.fields
        unknown = [name for name in data if name not in known][:MOST_UNKNOWN]
        given = [n for n in known if n in data and (data[n] is not None or known[n].required)]
        return {**{name: data[name] for name in given}, **{printable(n[:60]): 0 for n in unknown}}

    def handle_error(self, error: ValidationError, data: Any, *, many: bool, **kwargs: Any) -> None:
        if isinstance(error.messages, dict) and isinstance(data, dict):
            for name, messages in error.messages.items():
                if messages == [self.error_messages["unknown"]]:
                    error.messages[name] = [f"Unknown field; {self._hint(name)}"]

    def _hint(self, name: str) -> str:
        if name in self._elsewhere:
            return f"it belongs in {self._elsewhere[name]}."
        if near := get_close_matches(name.lower(), self.fields, 1, 0.5):
            return f"did you mean `{near[0]}`?"
        return f"the known ones are {', '.join(self.fields)}." if self.fields else "send none."

    def read(self, data: Mapping[str, Any]) -> dict[str, Any]:
        try:
            loaded: dict[str, Any] = self.load(data)
        except ValidationError as error:
            faults = {name: _flatten(found) for name, found in error.messages_dict.items()}
            raise Refusal.of_fields(faults) from None
        return loaded


def _flatten(found: Mapping[Any, Any] | Sequence[str], path: str = "") -> list[str]:
    if not isinstance(found, Mapping):
        return [f"{path.removeprefix('.')}: {message}" if path else message for message in found]
    steps = {key: f"[{key}]" if isinstance(key, int) else f".{key}" for key in found}
    steps["_schema"] = ""
    return [text for key, inner in found.items() for text in _flatten(inner, path + steps[key])]
