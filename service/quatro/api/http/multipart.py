"""The fields of a multipart form."""

from collections.abc import Iterator
from itertools import islice

from werkzeug.http import parse_options_header
from werkzeug.sansio.multipart import Data, Field, File, MultipartDecoder, NeedData, State

from quatro.api.http import charsets
from quatro.api.http.fields import quoted
from quatro.errors import Code, Refusal

# werkzeug is slow on many parts, long boundaries and long headers, so each has a limit.
MOST_PARTS = 200
MOST_BOUNDARY = 200  # RFC 2046 allows 70
MOST_FRAMING = 16 * 1024
_STEP = 4 * 1024


def pairs_in(raw: bytes, content_type: str) -> list[tuple[str, str]]:
    boundary = parse_options_header(content_type)[1].get("boundary", "")
    if not (0 < len(boundary) <= MOST_BOUNDARY and boundary.isascii()):
        raise _broken(f"its Content-Type needs a boundary of 1 to {MOST_BOUNDARY} ASCII characters")
    try:
        parts = list(islice(_parts(raw, boundary.encode()), MOST_PARTS + 1))
    except ValueError:
        raise _broken("each part needs a Content-Disposition header in UTF-8") from None
    if len(parts) > MOST_PARTS:
        raise Refusal(Code.MALFORMED_BODY, f"There are more than {MOST_PARTS} fields")
    declared = charsets.declared_in(content_type)
    return [(field.name, _text(field, value, declared)) for field, value in parts]


def _parts(raw: bytes, boundary: bytes) -> Iterator[tuple[Field, bytes]]:
    decoder = MultipartDecoder(boundary)
    framing, value = 0, b""
    for piece in _pieces(raw):
        if framing > MOST_FRAMING:
            raise _broken(f"its headers and boundaries take more than {MOST_FRAMING} bytes")
        framing += len(piece)
        decoder.receive_data(piece)
        while not isinstance(event := decoder.next_event(), NeedData):
            if isinstance(event, File):
                raise Refusal(Code.MALFORMED_BODY, "Send fields, not files")
            if isinstance(event, Field):
                if event.name is None:
                    raise _broken("a part has no name")
                field, value = event, b""
            elif isinstance(event, Data):
                framing -= len(event.data)
                value += event.data
                if not event.more_data:
                    yield field, value
        if decoder.state is State.EPILOGUE:
            return
    raise _broken("it does not end with the boundary that its Content-Type names")


def _pieces(raw: bytes) -> Iterator[bytes]:
    """Cut after a line where there is one, as werkzeug can misread a boundary that is cut."""
    start = 0
    while start < len(raw):
        end = start + _STEP
        if end < len(raw):
            end = raw.rfind(b"\n", start, end) + 1 or end
        yield raw[start:end]
        start = end


def _text(field: Field, value: bytes, form_charset: str | None) -> str:
    own = charsets.declared_in(field.headers.get("Content-Type", ""))
    # Unlike a whole body's, a part's claim to be Latin-1 is taken at its word.
    if own and own.lower() == "iso-8859-1":
        return value.decode("latin-1")
    name = quoted(field.name).removeprefix("the text ")
    return charsets.decode(value, own or form_charset, f"The part {name}")


def _broken(cause: str) -> Refusal:
    return Refusal(Code.MALFORMED_BODY, f"The multipart form is broken: {cause}")
