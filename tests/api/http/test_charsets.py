"""Bodies in other charsets than UTF-8."""

import encodings
import gzip

import pytest

from tests.support.api import ok, refused
from tests.support.bodies import MULTIPART, multipart, part

JSON = '{"name": "Zoë €"}'
FORM = "application/x-www-form-urlencoded"
IN_1252 = "Zoë €".encode("cp1252")


def create(api, body, content_type):
    return api.post("/v1/games", content=body, headers={"Content-Type": content_type})


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (JSON.encode("cp1252"), "application/json; charset=Windows-1252"),
        (JSON.encode("utf-16-be"), "application/json; charset=UTF-16"),
        (JSON.encode("utf-16"), "application/json; charset=utf-8"),  # the mark knows better
        ("name=Zoë €\r\n".encode("utf-8-sig"), FORM),
        (b"name=Zo%EB+%80", f'{FORM}; CHARSET="cp1252"'),
        (multipart(part("name", "Zoë €".encode("utf-8-sig"))), MULTIPART),
        (
            multipart(part("name", IN_1252, "\r\nContent-Type: text/plain; charset=cp1252")),
            MULTIPART,
        ),
    ],
    ids=range(7),
)
def test_a_mark_or_else_the_declared_charset_is_used(api, body, content_type):
    assert ok(create(api, body, content_type), 201)["game"]["seats"][0]["name"] == "Zoë €"


@pytest.mark.parametrize(
    ("body", "content_type", "cause"),
    [
        (JSON.encode("cp1252"), "application/json", "name its charset"),
        (JSON.encode(), "application/json; charset=us-ascii", "not us-ascii"),
        (b"name=Zo%EB", FORM, "not UTF-8"),
        (multipart(part("name", IN_1252)), MULTIPART, "not UTF-8"),
        (b"{}", "application/json; charset=zlib", "not zlib"),
        (b"{}", "application/json; charset=madeup", "not supported"),
    ],
    ids=range(6),
)
def test_bytes_that_do_not_decode_are_refused(api, body, content_type, cause):
    assert cause in refused(create(api, body, content_type), 400, "malformed_body")["detail"]
    assert "madeup" not in encodings._cache


def test_a_compressed_body_is_refused_as_such(api):
    packed, headers = gzip.compress(b'{"name": "Ada"}'), {"Content-Encoding": "gzip"}
    response = api.request("POST", "/v1/games", content=packed, headers=headers)
    assert "compressed with gzip" in refused(response, 400, "malformed_body")["detail"]
