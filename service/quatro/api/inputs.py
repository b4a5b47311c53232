"""Bodies and queries. One declaration validates them, types them and writes their spec."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, ClassVar, TypeVar, overload

import orjson
from marshmallow import Schema, ValidationError, fields

from quatro.api.fields import Choice, Seconds, one_of, quoted
from quatro.errors import FaultMessage, Refusal, field_fault_for
from quatro.views.text.layout import escape_unprintable

Value = TypeVar("Value")
Kind = TypeVar("Kind", bound="Input")

WAIT_SECONDS, MOST_WAIT_SECONDS = 25, 55
MOST_UNKNOWN = 20
CLOSE = 0.75  # one wrong letter in four
LEAST_STEM = 3
MISSING = "This field is required."

_SCHEMAS: dict[type[Input], type[InputSchema]] = {}


@dataclass(frozen=True)
class _Declared:
    field: fields.Field[Any]
    default: object = None


class Input:
    """Declare each field with `required` or `optional`. Instances are shared: never change one."""

    declared: ClassVar[dict[str, _Declared]] = {}
    same_without: ClassVar[tuple[str, ...]] = ()  # fields that a retry may add or leave out
    fits: ClassVar[str] = ""  # the schema of an answer that can be sent as this body, unchanged

    def __init_subclass__(cls) -> None:
        own = {name: value for name, value in vars(cls).items() if isinstance(value, _Declared)}
        bases = [base.declared for base in cls.__bases__ if issubclass(base, Input)]
        cls.declared = {name: field for group in (*bases, own) for name, field in group.items()}
        for name, declared in own.items():
            setattr(cls, name, declared.default)

    def __init__(self, loaded: Mapping[str, Any]) -> None:
        self.loaded = loaded
        for name, value in loaded.items():
            field = self.declared[name].field
            setattr(self, name, field.kind(value) if type(field) is _Nested else value)

    def check(self) -> None:
        """Runs once each field is right by itself. Raises marshmallow's ValidationError."""

    def fingerprint(self) -> bytes:
        """What a retry must repeat. Receipts hold its hash, so it cannot change in a release."""
        given = {k: v for k, v in self.loaded.items() if k not in self.same_without}
        return orjson.dumps(given, option=orjson.OPT_SORT_KEYS)


def required(field: fields.Field[Value], description: str, example: object = None) -> Value:
    field.required = True
    return _declare(field, description, example)  # type: ignore[return-value]


@overload
def optional(
    field: fields.Field[Value], description: str, *, example: object = None
) -> Value | None: ...
@overload
def optional(field: fields.Field[Value], description: str, *, default: Value) -> Value: ...
def optional(
    field: fields.Field[Any], description: str, *, example: object = None, default: object = None
) -> object:
    """Null is the same as leaving it out."""
    field.allow_none = True
    return _declare(field, description, example, default)


def _declare(
    field: fields.Field[Any], description: str, example: object, default: object = None
) -> _Declared:
    examples = {} if example is None else {"examples": [example]}
    field.metadata = {"description": description, **examples, **field.metadata}
    choices = f" Give one of {', '.join(field.choices)}." if isinstance(field, Choice) else ""
    missing = f"{MISSING} {description}{choices}"
    field.error_messages.update(required=missing, null=missing)
    return _Declared(field, default)


class _Nested(fields.Nested):
    def __init__(self, kind: type[Input]) -> None:
        super().__init__(schema_class_for(kind))
        self.kind = kind

    def _deserialize(self, *arguments: Any, **options: Any) -> Any:
        loaded = super()._deserialize(*arguments, **options)
        self.kind(loaded).check()
        return loaded


def nested(kind: type[Kind]) -> fields.Field[Kind]:
    return _Nested(kind)


class Query(Input):
    """What every route's URL may hold."""

    format = optional(one_of(("json", "text")), "Ask for `text` to read the answer at a terminal.")


class TimedQuery(Query):
    timeout = optional(
        Seconds(MOST_WAIT_SECONDS),
        "The most seconds to wait, 25 by default. After that, the answer is the present state.",
        default=WAIT_SECONDS,
    )


class InputSchema(Schema):
    """Refuses an unknown field by name, and reads null in an optional one as its absence."""

    kind: ClassVar[type[Input]]

    def __init__(self, elsewhere: Mapping[str, str] | None = None, **options: Any) -> None:
        """`elsewhere` says where the route's other fields belong."""
        super().__init__(**options)
        self._elsewhere = elsewhere or {}

    def load(self, data: Any, **options: Any) -> Any:
        if not isinstance(data, dict):
            raise ValidationError(f"Give an object, not {quoted(data)}.")
        is_tidy = data.keys() <= self.fields.keys() and None not in data.values()
        return super().load(data if is_tidy else self._tidied(data), **options)

    def _tidied(self, data: dict[str, Any]) -> dict[str, Any]:
        known = self.fields
        unknown = [name for name in data if name not in known][:MOST_UNKNOWN]
        given = [n for n in known if n in data and (data[n] is not None or known[n].required)]
        return {
            **{name: data[name] for name in given},
            **{escape_unprintable(n[:60]): 0 for n in unknown},
        }

    def handle_error(self, error: ValidationError, data: Any, *, many: bool, **kwargs: Any) -> None:
        if isinstance(error.messages, dict) and isinstance(data, dict):
            for name, messages in error.messages.items():
                if messages == [self.error_messages["unknown"]]:
                    error.messages[name] = [self._unknown(name)]

    def _unknown(self, name: str) -> FaultMessage:
        choices = list(self.fields)
        if name in self._elsewhere:
            hint = f"it belongs in {self._elsewhere[name]}."
        elif near := closest(name, choices):
            hint, choices = f"did you mean `{near}`?", [near]
        else:
            hint = f"the known ones are {', '.join(choices)}." if choices else "send none."
        return FaultMessage(f"Unknown field; {hint}", "unknown", choices=choices)

    def read(self, data: Mapping[str, Any]) -> Input:
        try:
            given = self.kind(self.load(data))
            given.check()
            return given
        except ValidationError as error:
            found = error.normalized_messages()  # type: ignore[no-untyped-call]
            # A misspelt field comes first, because it explains the one that is missing.
            named = sorted(found.items(), key=lambda pair: pair[0] in self.fields)
            faults = {name: _flatten(messages) for name, messages in named}
            raise Refusal.for_invalid_fields(faults) from None


def schema_class_for(kind: type[Input]) -> type[InputSchema]:
    """Always the same class, because apispec names a component after it."""
    if kind not in _SCHEMAS:
        own = {name: declared.field for name, declared in kind.declared.items()}
        members = {**own, "kind": kind, "__doc__": kind.__doc__}
        _SCHEMAS[kind] = type(kind.__name__, (InputSchema,), members)
    return _SCHEMAS[kind]


def _flatten(found: Mapping[Any, Any] | Sequence[str], path: str = "") -> list[str]:
    if not isinstance(found, Mapping):
        return [_placed(message, path) for message in found]
    steps = {key: f"[{key}]" if isinstance(key, int) else f".{key}" for key in found}
    steps["_schema"] = ""
    return [text for key, inner in found.items() for text in _flatten(inner, path + steps[key])]


def _placed(message: str, path: str) -> FaultMessage:
    known = FaultMessage(message, "missing") if message.startswith(MISSING) else message
    text = f"{path.removeprefix('.')}: {message}" if path else message
    return FaultMessage(text, **field_fault_for(known, path))


def closest(word: str, known: Iterable[str]) -> str | None:
    """The one that `word` misspells or cuts short. A far-fetched guess would mislead."""
    word, known = word.lower(), list(known)
    begun = [name for name in known if len(word) >= LEAST_STEM and name.startswith(word)]
    return next(iter(get_close_matches(word, known, 1, CLOSE) or begun), None)
