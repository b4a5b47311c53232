"""Parse a body or a query, in whatever form people send it, into plain data for a schema."""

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

import orjson
from gunicorn.http.errors import ParseException
from marshmallow import Schema, fields
from werkzeug.datastructures import Headers
from werkzeug.exceptions import ClientDisconnected, RequestEntityTooLarge
from werkzeug.formparser import MultiPartParser
from werkzeug.http import parse_options_header

from quatro.api.concurrency import TimeLimitReached, runtime
from quatro.api.context import Request
from quatro.api.fields import describe_value
from quatro.errors import Code, Refusal

MAX_BODY_BYTES = 64 * 1024
MAX_BODY_SECONDS = 5
MAX_FORM_FIELDS = 200
# A longer form can be slow to parse, so it is throttled as costly work. JSON never is.
MAX_CHEAP_BODY_BYTES = 2048

# Charsets are looked up here, so that a client's text never reaches Python's codec registry. That
# registry remembers every name that it is asked for.
_CODECS = aliases | {codec: codec for codec in (*aliases.values(), "koi8_u")}
_COMPRESSIONS = ("gzip", "deflate", "br", "zstd")
_FORM_START = re.compile(r"[^\s={}\[\]\"'<]+(\[\])?=")
_NUMBER = re.compile(r"-?([0-9]{0,18}\.)?[0-9]{1,18}")
_FLAGS = {"true": True, "1": True, "on": True, "yes": True}
_FLAGS |= {"false": False, "0": False, "off": False, "no": False}


def read_body(request: Request, schema: Schema) -> dict[str, Any]:
    """Read the request's body and parse it into a dict for the schema, or raise a Refusal."""
    raw, content_type = _receive_body(request), request.environ.get("CONTENT_TYPE", "")
    if (encoding := request.environ.get("HTTP_CONTENT_ENCODING", "")).lower() in _COMPRESSIONS:
        raise _malformed_body(f"The body is compressed with {encoding}; send it as it is")
    if len(raw) <= MAX_CHEAP_BODY_BYTES or raw.lstrip().startswith(b"{"):
        return parse_body(raw, content_type, schema)
    with request.share.costly_lock, request.share.rest_afterwards():
        return parse_body(raw, content_type, schema)


def _receive_body(request: Request) -> bytes:
    """Return the body's bytes, or raise a Refusal if it is too slow, too large or cut short."""
    environ = request.environ
    declared_size = request.content_length
    if declared_size and declared_size > MAX_BODY_BYTES:
        raise _body_too_large()
    try:
        with runtime.time_limit(MAX_BODY_SECONDS):
            # Werkzeug's stream is needed only for a body of unknown size, and it is slow to set up.
            raw = environ["wsgi.input"].read(declared_size) if declared_size else request.get_data()
    except TimeLimitReached:
        with suppress(KeyError, OSError):
            # gunicorn would otherwise go on waiting for the rest of the body.
            environ["gunicorn.socket"].shutdown(SHUT_RD)
        detail = f"Send the whole body within {MAX_BODY_SECONDS} seconds"
        raise Refusal(Code.TOO_SLOW, detail, params={"seconds": MAX_BODY_SECONDS}) from None
    except (ClientDisconnected, ParseException, OSError):
        raise _body_cut_short() from None
    except RequestEntityTooLarge:
        raise _body_too_large() from None
    if declared_size and len(raw) < declared_size:
        raise _body_cut_short()
    # Werkzeug silently cuts a chunked body off at its own limit, so that is one byte over ours.
    if len(raw) > MAX_BODY_BYTES:
        raise _body_too_large()
    return bytes(raw)


def parse_body(raw: bytes, content_type: str, schema: Schema) -> dict[str, Any]:
    """Parse a body's bytes as JSON, a URL-encoded form or a multipart form, into a dict.

    The body's first characters tell JSON from a form, because `curl -d '{…}'` labels everything as
    a form. The schema gives a form's values their types.
    """
    mimetype, options = parse_options_header(content_type)
    if mimetype.lower() == "multipart/form-data" and raw.startswith(b"--"):
        return _convert_fields(_parse_multipart(raw, options), schema)
    declared_codec, detected_codec = _codec_for(options.get("charset")), json.detect_encoding(raw)
    try:
        text = raw.decode(declared_codec if detected_codec == "utf-8" else detected_codec).strip()
        if not text or _FORM_START.match(text):
            return _convert_fields(_parse_form(text, declared_codec), schema)
    except (UnicodeError, LookupError):
        raise _undecodable_body(options.get("charset")) from None
    return _parse_json(text)


def parse_query(pairs: Iterable[tuple[str, str]], schema: Schema) -> dict[str, Any]:
    """Turn a URL's arguments into a dict of typed values, leaving out the empty ones."""
    # Names that start with _ are cache busters.
    return _convert_fields(((k, v) for k, v in pairs if v and not k.startswith("_")), schema)


def _codec_for(charset: str | None) -> str:
    """Return the name of Python's codec for a charset, UTF-8 by default, or raise a Refusal."""
    if codec := _CODECS.get(normalize_encoding(charset.lower())) if charset else "utf-8":
        return codec
    raise _malformed_body(f"The charset is not supported: {describe_value(charset)}; send UTF-8")


def _parse_json(text: str) -> dict[str, Any]:
    """Parse text as a JSON object, taking `null` as an empty one, or raise a Refusal."""
    try:
        data = _DECODER.decode(text)
        # orjson refuses what could not be stored or shown, such as half a surrogate pair.
        orjson.dumps(data)
    except (ValueError, TypeError, RecursionError) as error:
        advice = 'Send {"field": "value"}, or a form: field=value'
        raise _malformed_body(f"The body is not JSON that can be read: {error}. {advice}") from None
    if data is not None and not isinstance(data, dict):
        raise _malformed_body(f"The body must be a JSON object, not {describe_value(data)}")
    return data or {}


def _dict_without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return a JSON object's pairs as a dict, or raise a Refusal if a name comes twice."""
    if len(data := dict(pairs)) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise _malformed_body(f"The body names one field twice: {describe_value(name)}")
    return data


def _reject_constant(name: str) -> NoReturn:
    """Raise ValueError for NaN or Infinity, which Python's JSON decoder would accept."""
    raise ValueError(f"{name} is no number")


_DECODER = json.JSONDecoder(
    object_pairs_hook=_dict_without_repeats, parse_constant=_reject_constant
)


def _parse_form(text: str, codec: str) -> list[tuple[str, str]]:
    """Parse a URL-encoded form into names and values, refusing one with too many fields."""
    if text.count("&") >= MAX_FORM_FIELDS:
        raise _too_many_fields()
    return parse_qsl(text, keep_blank_values=True, encoding=codec, errors="strict")


class _MultipartParser(MultiPartParser):
    """A multipart parser that decodes each part in the charset that the client named."""

    charset: str | None = None

    def get_part_charset(self, headers: Headers) -> str:
        """Return the codec for a part's own charset, or else for the whole form's.

        Werkzeug's version of this method would treat most charsets as UTF-8.
        """
        options = parse_options_header(headers.get("Content-Type"))[1]
        return _codec_for(options.get("charset", self.charset))


def _parse_multipart(raw: bytes, options: dict[str, str]) -> list[tuple[str, str]]:
    """Parse a multipart form into names and values, refusing files and undecodable text."""
    parser = _MultipartParser(max_form_parts=MAX_FORM_FIELDS)
    parser.charset = options.get("charset")
    try:
        form, files = parser.parse(BytesIO(raw), options["boundary"].encode("ascii"), len(raw))
    except RequestEntityTooLarge:
        raise _too_many_fields() from None
    except (ValueError, LookupError):
        raise _malformed_body(
            "The multipart form is broken: check its boundary and headers"
        ) from None
    if files or None in form:
        raise _malformed_body("Send fields with names, and no files")
    pairs = [(name, text.removeprefix("\ufeff")) for name, text in form.items(multi=True)]
    # Werkzeug turns a byte that it cannot decode into this replacement character.
    if any("\ufffd" in text for _, text in pairs):
        raise _undecodable_body(parser.charset)
    return pairs


def _convert_fields(pairs: Iterable[tuple[str, str]], schema: Schema) -> dict[str, Any]:
    """Turn a form's text values into a dict, giving each the type that its field wants.

    A list may come as repeated names, or as words parted by commas or spaces.
    """
    data: dict[str, Any] = {}
    for name, text in pairs:
        name = name.removesuffix("[]")  # jQuery and PHP write a list's name this way.
        field = schema.fields.get(name)
        is_list_of_lists = isinstance(getattr(field, "inner", None), fields.List)
        if text and (is_list_of_lists or isinstance(field, fields.Nested)):
            raise Refusal.for_invalid_fields(
                {name: ["A form cannot hold this; send the whole body as JSON."]}
            )
        if isinstance(field, fields.List):
            items, words = data.setdefault(name, []), text.replace(",", " ").split()
            if len(items) + len(words) > MAX_FORM_FIELDS:
                raise Refusal.for_invalid_fields({name: ["This list has too many items."]})
            items += [_convert_value(word, field.inner) for word in words]
        else:
            value = _convert_value(text, field)
            first_value = data.setdefault(name, value)
            if field and value != first_value:  # The schema will refuse an unknown field itself.
                raise Refusal.for_invalid_fields({name: ["Give this field only once."]})
    return data


def _convert_value(text: str, field: object) -> Any:
    """Convert a form's text to the number or the bool that the field wants, if possible.

    Other text is left for the field to refuse. Empty text becomes None, except in a text field.
    """
    if isinstance(field, fields.Number) and _NUMBER.fullmatch(digits := text.strip()):
        return float(digits) if "." in digits else int(digits)
    if isinstance(field, fields.Boolean):
        return _FLAGS.get(text.lower(), text or None)
    return text if isinstance(field, fields.String) else text or None


def _undecodable_body(charset: str | None) -> Refusal:
    """Return the refusal for a body that cannot be decoded in its charset."""
    return _malformed_body(
        f"The body is not {charset or 'UTF-8'}; send UTF-8, or name its charset in the Content-Type"
    )


def _too_many_fields() -> Refusal:
    """Return the refusal for a form that has too many fields."""
    return _malformed_body(f"There are more than {MAX_FORM_FIELDS} fields")


def _body_cut_short() -> Refusal:
    """Return the refusal for a body that did not arrive whole."""
    return _malformed_body("The body is cut short, or its chunks are broken")


def _body_too_large() -> Refusal:
    """Return the refusal for a body that has too many bytes."""
    detail = f"A body may have at most {MAX_BODY_BYTES} bytes"
    return Refusal(Code.TOO_LARGE, detail, params={"bytes": MAX_BODY_BYTES})


def _malformed_body(detail: str) -> Refusal:
    """Return the refusal for a body that cannot be parsed."""
    return Refusal(Code.MALFORMED_BODY, detail)
