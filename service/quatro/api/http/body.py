"""Bytes as people send them, turned into plain data for a schema."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote_to_bytes

import orjson
from marshmallow import Schema, fields

from quatro.api.http import charsets, multipart
from quatro.api.http.fields import quoted
from quatro.errors import Code, Refusal

# No valid request comes near these. They keep a body from holding up a worker.
MOST_DEPTH = 8
MOST_FIELDS = 200
MOST_ESCAPES = 8000

_FORM = re.compile(r"[^\s={}\[\]\"'<]+(\[\])?=")
_NUMBER = re.compile(r"-?([0-9]{0,18}\.)?[0-9]{1,18}")
_FLAGS = {"true": True, "1": True, "on": True, "yes": True}
_FLAGS |= {"false": False, "0": False, "off": False, "no": False}


def parse(raw: bytes, content_type: str, schema: Schema) -> dict[str, Any]:
    if content_type.lower().startswith("multipart/form-data") and raw.startswith(b"--"):
        return from_pairs(multipart.pairs_in(raw, content_type), schema)
    charset = charsets.marked_in(raw) or charsets.declared_in(content_type)
    text = charsets.decode(raw, charset, "The body").removeprefix("\ufeff").strip()
    if not text or _FORM.match(text):
        return from_pairs(_form(text, charset), schema)
    return _json(text)


def split(form: str, code: Code) -> list[tuple[str, str]]:
    try:
        return _unescaped(form, "utf-8", code)
    except UnicodeError:
        raise Refusal(code, "A %-escape is not UTF-8; encode text as UTF-8") from None


def _form(text: str, charset: str | None) -> list[tuple[str, str]]:
    for codec in filter(None, ("utf_8", charsets.for_escapes(charset))):
        with suppress(UnicodeError):
            return _unescaped(text, codec, Code.MALFORMED_BODY)
    raise _malformed(f"A %-escape is not UTF-8; {charsets.advice(charset)}")


def _unescaped(form: str, codec: str, code: Code) -> list[tuple[str, str]]:
    if form.count("&") >= MOST_FIELDS:
        raise Refusal(code, f"There are more than {MOST_FIELDS} fields")
    if form.count("%") > MOST_ESCAPES:
        raise Refusal(code, f"There are more than {MOST_ESCAPES} %-escapes")

    def unescape(text: str) -> str:
        # Not urllib's `unquote`, which is slow where ASCII and other characters alternate.
        return unquote_to_bytes(text.encode(codec)).decode(codec) if "%" in text else text

    pairs = (pair.partition("=") for pair in form.replace("+", " ").split("&") if pair)
    return [(unescape(name), unescape(value)) for name, _, value in pairs]


def from_pairs(pairs: Iterable[tuple[str, str]], schema: Schema) -> dict[str, Any]:
    """A form has only text, so give each value the type that its field wants."""
    data: dict[str, Any] = {}
    for name, text in pairs:
        name = name.removesuffix("[]")  # as jQuery and PHP write a list
        field = schema.fields.get(name)
        nested = isinstance(field, fields.Nested) or isinstance(
            getattr(field, "inner", 0), fields.List
        )
        if nested and text:
            raise Refusal.of_fields(
                {name: ["A form cannot hold this; send the whole body as JSON."]}
            )
        if isinstance(field, fields.List):
            items, words = data.setdefault(name, []), text.replace(",", " ").split()
            if len(items) + len(words) > MOST_FIELDS:
                raise Refusal.of_fields({name: ["This list has too many items."]})
            items += [_typed(word, field.inner) for word in words]
        elif data.setdefault(name, value := _typed(text, field)) != value and field:
            raise Refusal.of_fields({name: ["Give this field only once."]})
    return data


def _typed(text: str, field: object) -> Any:
    if isinstance(field, fields.Number) and _NUMBER.fullmatch(digits := text.strip()):
        return float(digits) if "." in digits else int(digits)
    if isinstance(field, fields.Boolean):
        return _FLAGS.get(text.lower(), text or None)
    return text if isinstance(field, fields.String) else text or None


def _json(text: str) -> dict[str, Any]:
    try:
        data = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        fault = f"The body is not JSON: {error.msg} at line {error.lineno}, column {error.colno}"
        raise _malformed(f'{fault}. Send {{"field": "value"}}, or a form: field=value') from None
    if data is None:
        return {}
    if not isinstance(data, dict):
        raise _malformed(f"The body must be a JSON object, not {quoted(data)}")
    _check_depth(data)
    try:
        json.loads(text, object_pairs_hook=_refuse_repeats, parse_int=len, parse_float=len)
    except RecursionError:  # in a value that orjson dropped for a later one of the same name
        raise _too_deep() from None
    return data


def _check_depth(data: dict[str, Any]) -> None:
    level: list[Any] = [data]
    for _ in range(MOST_DEPTH):
        level = [
            inner
            for item in level
            if item and type(item) in (dict, list)
            for inner in (item.values() if type(item) is dict else item)
        ]
    if level:
        raise _too_deep()


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    seen = set()
    for name, _ in pairs:
        if name in seen:
            raise _malformed(f"The body names one field twice: {quoted(name)}")
        seen.add(name)


def _too_deep() -> Refusal:
    return _malformed(f"The body is nested more than {MOST_DEPTH} deep")


def _malformed(detail: str) -> Refusal:
    return Refusal(Code.MALFORMED_BODY, detail)
