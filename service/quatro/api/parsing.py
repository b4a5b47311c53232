"""A body or a query as people send it, turned into plain data for a schema."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from encodings import normalize_encoding
from encodings.aliases import aliases
from io import BytesIO
from socket import SHUT_RD
from typing import Any, NoReturn
from urllib.parse import parse_qsl

import gevent
import orjson
from gunicorn.http.errors import ParseException
from marshmallow import Schema, fields
from werkzeug.datastructures import Headers
from werkzeug.exceptions import ClientDisconnected, RequestEntityTooLarge
from werkzeug.formparser import MultiPartParser
from werkzeug.http import parse_options_header

from quatro.api.context import Request
from quatro.api.fields import quoted
from quatro.api.throttle import UNDER_GEVENT, resting_after
from quatro.errors import Code, Refusal

MOST_BYTES = 64 * 1024
MOST_SECONDS = 5
MOST_FIELDS = 200
LONG = 2048  # bytes; a longer body can be slow to parse

# A client's label never reaches Python's registry, which remembers every name that it is asked for.
_CODECS = aliases | {codec: codec for codec in (*aliases.values(), "koi8_u")}
_COMPRESSED = ("gzip", "deflate", "br", "zstd")
_FORM = re.compile(r"[^\s={}\[\]\"'<]+(\[\])?=")
_NUMBER = re.compile(r"-?([0-9]{0,18}\.)?[0-9]{1,18}")
_FLAGS = {"true": True, "1": True, "on": True, "yes": True}
_FLAGS |= {"false": False, "0": False, "off": False, "no": False}


def body_of(request: Request, schema: Schema) -> dict[str, Any]:
    raw, content_type = _receive(request), request.environ.get("CONTENT_TYPE", "")
    if (packing := request.environ.get("HTTP_CONTENT_ENCODING", "")).lower() in _COMPRESSED:
        raise _malformed(f"The body is compressed with {packing}; send it as it is")
    if len(raw) <= LONG:
        return parse_body(raw, content_type, schema)
    with request.share.costly_work, resting_after():
        return parse_body(raw, content_type, schema)


def _receive(request: Request) -> bytes:
    environ = request.environ
    if environ.get("CONTENT_LENGTH"):
        environ.pop("wsgi.input_terminated", None)  # then Werkzeug notices a body that is cut short
    timeout = gevent.Timeout.start_new(MOST_SECONDS if UNDER_GEVENT else None)
    try:
        raw = request.get_data()
    except gevent.Timeout:
        with suppress(KeyError, OSError):
            environ["gunicorn.socket"].shutdown(SHUT_RD)  # or it would wait for the rest
        detail = f"Send the whole body within {MOST_SECONDS} seconds"
        raise Refusal(Code.TOO_SLOW, detail, params={"seconds": MOST_SECONDS}) from None
    except (ClientDisconnected, ParseException):
        raise _malformed("The body is cut short, or its chunks are broken") from None
    except RequestEntityTooLarge:
        raise _too_large() from None
    finally:
        timeout.close()
    # Werkzeug cuts a chunked body off at its limit without a word, so that is one byte over ours.
    if len(raw) > MOST_BYTES:
        raise _too_large()
    return raw


def parse_body(raw: bytes, content_type: str, schema: Schema) -> dict[str, Any]:
    """Its start tells JSON from a form, because `curl -d '{…}'` calls everything a form."""
    mimetype, options = parse_options_header(content_type)
    if mimetype.lower() == "multipart/form-data" and raw.startswith(b"--"):
        return _typed_fields(_multipart(raw, options), schema)
    declared, marked = _codec(options.get("charset")), json.detect_encoding(raw)
    try:
        text = raw.decode(declared if marked == "utf-8" else marked).strip()
        if not text or _FORM.match(text):
            return _typed_fields(_form(text, declared), schema)
    except (UnicodeError, LookupError):
        raise _not_text(options.get("charset")) from None
    return _json(text)


def parse_query(pairs: Iterable[tuple[str, str]], schema: Schema) -> dict[str, Any]:
    # Names that start with _ are cache busters.
    return _typed_fields(((k, v) for k, v in pairs if v and not k.startswith("_")), schema)


def _codec(charset: str | None) -> str:
    if codec := _CODECS.get(normalize_encoding(charset.lower())) if charset else "utf-8":
        return codec
    raise _malformed(f"The charset is not supported: {quoted(charset)}; send UTF-8")


def _json(text: str) -> dict[str, Any]:
    try:
        data = _DECODER.decode(text)
        orjson.dumps(data)  # refuses what cannot be stored or shown, such as half a surrogate pair
    except (ValueError, TypeError, RecursionError) as error:
        advice = 'Send {"field": "value"}, or a form: field=value'
        raise _malformed(f"The body is not JSON that can be read: {error}. {advice}") from None
    if data is not None and not isinstance(data, dict):
        raise _malformed(f"The body must be a JSON object, not {quoted(data)}")
    return data or {}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(data := dict(pairs)) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise _malformed(f"The body names one field twice: {quoted(name)}")
    return data


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is no number")


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_constant=_no_constant)


def _form(text: str, codec: str) -> list[tuple[str, str]]:
    if text.count("&") >= MOST_FIELDS:
        raise _too_many_fields()
    return parse_qsl(text, keep_blank_values=True, encoding=codec, errors="strict")


class _MultipartParser(MultiPartParser):
    charset: str | None = None

    def get_part_charset(self, headers: Headers) -> str:
        """Werkzeug's own takes most charsets for UTF-8."""
        options = parse_options_header(headers.get("Content-Type"))[1]
        return _codec(options.get("charset", self.charset))


def _multipart(raw: bytes, options: dict[str, str]) -> list[tuple[str, str]]:
    parser = _MultipartParser(max_form_parts=MOST_FIELDS)
    parser.charset = options.get("charset")
    try:
        form, files = parser.parse(BytesIO(raw), options["boundary"].encode("ascii"), len(raw))
    except RequestEntityTooLarge:
        raise _too_many_fields() from None
    except (ValueError, LookupError):
        raise _malformed("The multipart form is broken: check its boundary and headers") from None
    if files or None in form:
        raise _malformed("Send fields with names, and no files")
    pairs = [(name, text.removeprefix("\ufeff")) for name, text in form.items(multi=True)]
    if any("\ufffd" in text for _, text in pairs):  # what Werkzeug makes of a byte that is no text
        raise _not_text(parser.charset)
    return pairs


def _typed_fields(pairs: Iterable[tuple[str, str]], schema: Schema) -> dict[str, Any]:
    """A form has only text, so give each value the type that its field wants."""
    data: dict[str, Any] = {}
    for name, text in pairs:
        name = name.removesuffix("[]")  # as jQuery and PHP write a list
        field = schema.fields.get(name)
        nested = isinstance(field, fields.Nested) or isinstance(
            getattr(field, "inner", 0), fields.List
        )
        if nested and text:
            raise Refusal.for_invalid_fields(
                {name: ["A form cannot hold this; send the whole body as JSON."]}
            )
        if isinstance(field, fields.List):
            items, words = data.setdefault(name, []), text.replace(",", " ").split()
            if len(items) + len(words) > MOST_FIELDS:
                raise Refusal.for_invalid_fields({name: ["This list has too many items."]})
            items += [_typed(word, field.inner) for word in words]
        elif data.setdefault(name, value := _typed(text, field)) != value and field:
            raise Refusal.for_invalid_fields({name: ["Give this field only once."]})
    return data


def _typed(text: str, field: object) -> Any:
    if isinstance(field, fields.Number) and _NUMBER.fullmatch(digits := text.strip()):
        return float(digits) if "." in digits else int(digits)
    if isinstance(field, fields.Boolean):
        return _FLAGS.get(text.lower(), text or None)
    return text if isinstance(field, fields.String) else text or None


def _not_text(charset: str | None) -> Refusal:
    return _malformed(
        f"The body is not {charset or 'UTF-8'}; send UTF-8, or name its charset in the Content-Type"
    )


def _too_many_fields() -> Refusal:
    return _malformed(f"There are more than {MOST_FIELDS} fields")


def _too_large() -> Refusal:
    detail = f"A body may have at most {MOST_BYTES} bytes"
    return Refusal(Code.TOO_LARGE, detail, params={"bytes": MOST_BYTES})


def _malformed(detail: str) -> Refusal:
    return Refusal(Code.MALFORMED_BODY, detail)
