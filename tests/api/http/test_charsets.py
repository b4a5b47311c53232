"""Bodies in other charsets than UTF-8."""

import encodings
from contextlib import suppress
from urllib.parse import quote

import pytest

from quatro.api.http import body
from quatro.api.http.inputs import schema_of
from quatro.api.resources.seats import CreateRequest
from quatro.errors import Code, Refusal
from tests.support.api import ok
from tests.support.bodies import MULTIPART, multipart, part

SCHEMA = schema_of(CreateRequest)()


def as_json(name, codec, label):
    return f'{{"name": "{name}"}}'.encode(codec), f"application/json; charset={label}"


def as_form(name, codec, label):
    return f"name={name}".encode(codec), f'text/plain;CHARSET="{label}"'


def as_escapes(name, codec, label):
    return f"name={quote(name, encoding=codec)}".encode(), f"text/plain; charset={label}"


def as_part(name, codec, label):
    header = f"\r\nContent-Type: text/plain; charset={label}"
    return multipart(part("name", name.encode(codec), header)), MULTIPART


def as_multipart(name, codec, label):
    return multipart(part("name", name.encode(codec))), f"{MULTIPART}; charset={label}"


WAYS = [as_json, as_form, as_escapes, as_part, as_multipart]


def name_in(raw, content_type):
    return body.parse(raw, content_type, SCHEMA)["name"]


def test_old_powershell(api):
    raw, kind = as_json("Zoë", "latin-1", "ISO-8859-1")
    seating = ok(api.post("/v1/games", content=raw, headers={"Content-Type": kind}), 201)
    assert seating["game"]["seats"][0]["name"] == "Zoë"


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("name", "codec", "label"),
    [
        ("Zoë", "latin-1", "ISO-8859-1"),
        ("Šimon €", "cp1252", "Windows-1252"),
        ("Łucja", "iso8859-2", "latin2"),
        ("Оля", "koi8-r", "KOI8-R"),
        ("アソ表", "shift_jis", "Shift_JIS"),
        ("李雷", "gbk", "GBK"),
        ("Zoë", "utf-8", "x"),
        ("Zoë", "utf-8", "us-ascii"),
        ("Zoë", "utf-8", "latin1"),
        ("Zoë", "utf-8", "utf-16"),
    ],
)
def test_a_declared_charset_is_used_unless_the_text_is_utf_8(way, name, codec, label):
    assert name_in(*way(name, codec, label)) == name


@pytest.mark.parametrize("way", [as_json, as_form, as_part])
@pytest.mark.parametrize("name", ["Ada", "Zoë"])
@pytest.mark.parametrize(
    ("codec", "label"),
    [
        ("utf-16-le", "UTF-16LE"),
        ("utf-16-le", "UTF-16"),
        ("utf-16-be", "UTF-16"),
        ("utf-32-be", "UTF-32"),
        ("utf-16", "windows-1252"),
        ("utf-32", "utf-8"),
    ],
)
def test_wide_charsets_and_their_marks(way, name, codec, label):
    assert name_in(*way(name, codec, label)) == name


def test_only_a_part_is_believed_when_it_calls_utf_8_latin_1():
    assert name_in(*as_json("Zoë", "utf-8", "ISO-8859-1")) == "Zoë"
    assert name_in(*as_part("Zoë", "utf-8", "ISO-8859-1")) == "ZoÃ«"


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("label", "cause"),
    [
        *(
            (label, f'"{label}" is not supported')
            for label in ("x", "zlib", "idna", "punycode", "unicode_escape", "utf-7", "charmap")
        ),
        ("us-ascii", "declared us-ascii"),
        ("utf-8", "declared utf-8"),
        ("", "name its charset"),
    ],
)
def test_text_that_fits_no_charset(way, label, cause):
    with pytest.raises(Refusal) as caught:
        name_in(*way("Zoë", "latin-1", label))
    assert caught.value.code is Code.MALFORMED_BODY
    assert cause in caught.value.detail


def test_labels_stay_out_of_the_codec_cache():
    for way in WAYS:
        with suppress(Refusal):
            name_in(*way("Zoë", "latin-1", "madeup"))
    assert "madeup" not in encodings._cache
