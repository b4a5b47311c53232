"""Bytes as people send them, turned into plain data for a schema."""

import codecs
import json
import re
from collections.abc import Iterable
from io import BytesIO
from typing import Any
from urllib.parse import parse_qsl

import orjson
from marshmallow import Schema, fields
from werkzeug.formparser import FormDataParser
from werkzeug.http import parse_options_header

from quatro.api.http.fields import quoted
from quatro.refusal import Code, Refusal

MOST_DEPTH = 8

_FORM = re.compile(r"[^\s={}\[\]\"'<]+(\[\])?=")
_NUMBER = re.compile(r"-?([0-9]{0,18}\.)?[0-9]{1,18}")
_FLAGS = {"true": True, "1": True, "on": True, "yes": True}
_FLAGS |= {"false": False, "0": False, "off": False, "no": False}
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def parse(raw: bytes, content_type: str, schema: Schema) -> dict[str, Any]:
    if content_type.lower().startswith("multipart/form-data") and raw.startswith(b"--"):
        return from_pairs(_multipart(raw, content_type), schema)
    encoding = next((name for mark, name in _MARKS if raw.startswith(mark)), "utf-8-sig")
    try:
        text = raw.decode(encoding).strip()
    except UnicodeDecodeError as error:
        raise _malformed(f"The body is not UTF-8 at byte {error.start}") from None
    if not text or _FORM.match(text):
        return from_pairs(split(text, Code.MALFORMED_BODY), schema)
    return _json(text)


def split(form: str, code: Code) -> list[tuple[str, str]]:
    try:
        return parse_qsl(form, keep_blank_values=True, errors="strict", max_num_fields=200)
    except UnicodeError:
        raise Refusal(code, "A %-escape is not UTF-8; encode text as UTF-8") from None
    except ValueError:
        raise Refusal(code, "There are more than 200 fields") from None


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
            items = [_typed(item, field.inner) for item in text.replace(",", " ").split()]
            data[name] = data.get(name, []) + items
        elif data.setdefault(name, value := _typed(text, field)) != value and field:
            raise Refusal.of_fields({name: ["Give this field only once."]})
    return data


def _typed(text: str, field: object) -> Any:
    if isinstance(field, fields.Number) and _NUMBER.fullmatch(text.strip()):
        return float(text) if "." in text else int(text)
    if isinstance(field, fields.Boolean):
        return _FLAGS.get(text.lower(), text or None)
    return text if isinstance(field, fields.String) else text or None


def _multipart(raw: bytes, content_type: str) -> list[tuple[str, str]]:
    kind, options = parse_options_header(content_type)
    try:
        _, form, files = FormDataParser(silent=False).parse(
            BytesIO(raw), kind.lower(), len(raw), options
        )
    except ValueError:
        raise _malformed("The multipart form is broken") from None
    if files:
        raise _malformed("Send fields, not files")
    return list(form.items(multi=True))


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
    level: list[Any] = [data]
    for _ in range(MOST_DEPTH):
        nested = (item for item in level if isinstance(item, dict | list))
        level = [v for item in nested for v in (item.values() if isinstance(item, dict) else item)]
        if not level:
            json.loads(text, object_pairs_hook=_refuse_repeats, parse_int=str)
            return data
    raise _malformed(f"The body is nested more than {MOST_DEPTH} deep")


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    seen = set()
    for name, _ in pairs:
        if name in seen:
            raise _malformed(f"The body names one field twice: {quoted(name)}")
        seen.add(name)


def _malformed(detail: str) -> Refusal:
    return Refusal(Code.MALFORMED_BODY, detail)
