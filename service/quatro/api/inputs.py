"""Declare request bodies and queries, so that one class validates, types and documents each."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, ClassVar, TypeVar, overload

import orjson
from marshmallow import Schema, ValidationError, fields

from quatro.api.fields import BoundedList, Choice, Seconds, describe_value, one_of, without_tokens
from quatro.errors import FaultMessage, Refusal, field_fault_for
from quatro.views.text.layout import escape_unprintable

Value = TypeVar("Value")
InputType = TypeVar("InputType", bound="Input")

DEFAULT_WAIT_SECONDS = 25
MAX_WAIT_SECONDS = 55
MAX_UNKNOWN_FIELDS = 20  # A refusal names no more unknown fields than this.
MIN_SIMILARITY = 0.75  # A word counts as a misspelling with up to one wrong letter in four.
MIN_PREFIX_LENGTH = 3  # A shorter word is not taken for the start of a name.
MISSING = "This field is required."

_SCHEMAS: dict[type[Input], type[InputSchema]] = {}


@dataclass(frozen=True)
class _DeclaredField:
    """One field of an Input: its marshmallow field, and its value when it is left out."""

    field: fields.Field[Any]
    default: object = None


class Input:
    """The base of a validated body or query, with an attribute for each field.

    Declare each field with `required` or `optional`. Requests can share an instance, so never
    change one.
    """

    declared: ClassVar[dict[str, _DeclaredField]] = {}
    # A retry may add these fields or leave them out, and still be the same request.
    ignored_in_retries: ClassVar[tuple[str, ...]] = ()
    # This names a response's schema whose objects can be sent as this body, unchanged.
    also_accepts: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        """Collect a subclass's fields with those of its bases, and set each to its default."""
        own = {
            name: value for name, value in vars(cls).items() if isinstance(value, _DeclaredField)
        }
        bases = [base.declared for base in cls.__bases__ if issubclass(base, Input)]
        cls.declared = {name: field for group in (*bases, own) for name, field in group.items()}
        for name, declared in own.items():
            setattr(cls, name, declared.default)

    def __init__(self, loaded: Mapping[str, Any]) -> None:
        """Set an attribute for each value that the schema loaded. The rest keep their defaults."""
        self.loaded = loaded
        for name, value in loaded.items():
            field = self.declared[name].field
            setattr(self, name, field.kind(value) if type(field) is _Nested else value)

    def check(self) -> None:
        """Check the fields against each other, and raise marshmallow's ValidationError if wrong.

        Subclasses override this. It runs once each field is valid by itself.
        """

    def fingerprint(self) -> bytes:
        """Return the fields as canonical JSON, which a retry of the request must repeat.

        Stored receipts hold a hash of this, so no release may change its form.
        """
        given = {k: v for k, v in self.loaded.items() if k not in self.ignored_in_retries}
        return orjson.dumps(given, option=orjson.OPT_SORT_KEYS)


def required(field: fields.Field[Value], description: str, example: object = None) -> Value:
    """Declare a field of an Input that the client must send.

    The return type is that of the attribute on an instance, for mypy's sake.
    """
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
    """Declare a field of an Input that the client may leave out, and that is then `default`.

    Sending null is the same as leaving the field out.
    """
    field.allow_none = True
    return _declare(field, description, example, default)


def _declare(
    field: fields.Field[Any], description: str, example: object, default: object = None
) -> _DeclaredField:
    """Give a field its description, its example and its message for when it is missing.

    Returns the field paired with its default, for `Input` to collect.
    """
    examples = {} if example is None else {"examples": [example]}
    field.metadata = {"description": description, **examples, **field.metadata}
    choices = f" Give one of {', '.join(field.choices)}." if isinstance(field, Choice) else ""
    missing = f"{MISSING} {description}{choices}"
    field.error_messages.update(required=missing, null=missing)
    return _DeclaredField(field, default)


class _Nested(fields.Nested):
    """A field that holds another Input."""

    def __init__(self, kind: type[Input]) -> None:
        """Create a field whose value the Input class `kind` validates."""
        super().__init__(schema_class_for(kind))
        self.kind = kind

    def _deserialize(self, *arguments: Any, **options: Any) -> Any:
        """Load the nested object's fields, run its Input's `check`, and return the fields."""
        loaded = super()._deserialize(*arguments, **options)
        self.kind(loaded).check()
        return loaded


def nested(kind: type[InputType]) -> fields.Field[InputType]:
    """Return a field for an object that the given Input class validates."""
    return _Nested(kind)


class _SeparateItems(BoundedList):
    """A field for a list whose length is checked, and whose items are left as they came."""

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> list[Any]:
        """Return the list as it is, or raise ValidationError if it is none of an allowed length."""
        self.check_length(value)
        return list(value)


def separate_items(kind: type[Input], minimum: int, maximum: int) -> fields.Field[list[Any]]:
    """Return a field for a list of such objects, each of which the view must validate by itself."""
    return _SeparateItems(_Nested(kind), minimum, maximum)


class Query(Input):
    """The base of every route's query, with the one parameter that any URL may hold."""

    format = optional(one_of(("json", "text")), "Ask for `text` to read the answer at a terminal.")


class TimedQuery(Query):
    """The query of a route that can wait, which adds the `timeout`."""

    timeout = optional(
        Seconds(MAX_WAIT_SECONDS),
        "The most seconds to wait, 25 by default. After that, the answer is the present state.",
        default=DEFAULT_WAIT_SECONDS,
    )


class InputSchema(Schema):
    """The marshmallow schema of an Input.

    It refuses an unknown field by name, and reads null in an optional field as its absence.
    """

    kind: ClassVar[type[Input]]

    def __init__(self, elsewhere: Mapping[str, str] | None = None, **options: Any) -> None:
        """Create the schema.

        `elsewhere` maps the route's other fields to where they belong, such as "the body", for the
        message about an unknown field.
        """
        super().__init__(**options)
        self._elsewhere = elsewhere or {}
        self._required = {name for name, field in self.fields.items() if field.required}

    def load(self, data: Any, **options: Any) -> Any:
        """Validate a dict and return its loaded values, taking null as a field left out."""
        if not isinstance(data, dict):
            raise ValidationError(f"Give an object, not {describe_value(data)}.")
        known = self.fields
        if not data.keys() <= known.keys() or None in data.values():
            data = self._without_nulls_or_unsafe_names(data)
        # This is a speed trick. Valid data needs only its fields' checks, and most of the time of
        # marshmallow's own `load` goes into collecting the errors.
        if self._required <= data.keys() <= known.keys():
            try:
                return {name: known[name].deserialize(value) for name, value in data.items()}
            except ValidationError:
                pass
        return super().load(data, **options)

    def _without_nulls_or_unsafe_names(self, data: dict[str, Any]) -> dict[str, Any]:
        """Return the data without its null optional fields, and with unknown names safe to show.

        Only the first few unknown fields are kept, with their names cut short and no values.
        """
        known = self.fields
        unknown = [name for name in data if name not in known][:MAX_UNKNOWN_FIELDS]
        given = [n for n in known if n in data and (data[n] is not None or known[n].required)]
        return {
            **{name: data[name] for name in given},
            **{escape_unprintable(without_tokens(n)[:60]): 0 for n in unknown},
        }

    def handle_error(self, error: ValidationError, data: Any, *, many: bool, **kwargs: Any) -> None:
        """Replace marshmallow's message for each unknown field with one that gives advice."""
        if isinstance(error.messages, dict) and isinstance(data, dict):
            for name, messages in error.messages.items():
                if messages == [self.error_messages["unknown"]]:
                    error.messages[name] = [self._unknown_field_fault(name)]

    def _unknown_field_fault(self, name: str) -> FaultMessage:
        """Return the message for an unknown field, saying where it belongs or what was meant."""
        choices = list(self.fields)
        if name in self._elsewhere:
            hint = f"it belongs in {self._elsewhere[name]}."
        elif near := closest_match(name, choices):
            hint, choices = f"did you mean `{near}`?", [near]
        else:
            hint = f"the known ones are {', '.join(choices)}." if choices else "send none."
        return FaultMessage(f"Unknown field; {hint}", "unknown", choices=choices)

    def read(self, data: Mapping[str, Any]) -> Input:
        """Validate the data and return it as an Input, or raise a Refusal that lists its faults."""
        try:
            validated = self.kind(self.load(data))
            validated.check()
            return validated
        except ValidationError as error:
            messages_by_field = error.normalized_messages()  # type: ignore[no-untyped-call]
            # A misspelt field comes first, because it explains the one that is missing.
            unknown_first = sorted(
                messages_by_field.items(), key=lambda pair: pair[0] in self.fields
            )
            faults = {name: _flatten_messages(messages) for name, messages in unknown_first}
            raise Refusal.for_invalid_fields(faults) from None


def schema_class_for(kind: type[Input]) -> type[InputSchema]:
    """Return the marshmallow schema class for an Input class, making it on first use.

    An Input always gets the same class, because apispec names a component after it.
    """
    if kind not in _SCHEMAS:
        own = {name: declared.field for name, declared in kind.declared.items()}
        members = {**own, "kind": kind, "__doc__": kind.__doc__}
        _SCHEMAS[kind] = type(kind.__name__, (InputSchema,), members)
    return _SCHEMAS[kind]


def _flatten_messages(messages: Mapping[Any, Any] | Sequence[str], path: str = "") -> list[str]:
    """Flatten marshmallow's nested error messages into a list, each prefixed with its path."""
    if not isinstance(messages, Mapping):
        return [_fault_at_path(message, path) for message in messages]
    steps = {key: f"[{key}]" if isinstance(key, int) else f".{key}" for key in messages}
    steps["_schema"] = ""
    return [
        text
        for key, inner in messages.items()
        for text in _flatten_messages(inner, path + steps[key])
    ]


def _fault_at_path(message: str, path: str) -> FaultMessage:
    """Return an error message as a Fault, prefixed with the path of the value that it is about."""
    fault = FaultMessage(message, "missing") if message.startswith(MISSING) else message
    text = f"{path.removeprefix('.')}: {message}" if path else message
    return FaultMessage(text, **field_fault_for(fault, path))


def closest_match(word: str, known: Iterable[str]) -> str | None:
    """Return the known word that `word` misspells or cuts short, or None if none is close.

    A far-fetched guess would mislead more than no guess.
    """
    word, known = word.lower(), list(known)
    completions = [
        name for name in known if len(word) >= MIN_PREFIX_LENGTH and name.startswith(word)
    ]
    return next(iter(get_close_matches(word, known, 1, MIN_SIMILARITY) or completions), None)
