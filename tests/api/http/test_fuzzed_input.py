"""Any body or query is read or refused. FUZZ_EXAMPLES asks for a longer, random run."""

import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from quatro.api.app import RESOURCES
from quatro.api.http import body, problems
from quatro.api.http.inputs import schema_of
from quatro.api.http.resource import endpoints_of
from quatro.api.resources.seats import CreateRequest
from quatro.errors import Code, Refusal
from tests.support.bodies import MULTIPART, multipart, part
from tests.support.fuzzing import damaged, fuzz, json_values

ENDPOINTS = endpoints_of(RESOURCES)
BODIES = [schema_of(kind)() for kind in dict.fromkeys(e.body for e in ENDPOINTS if e.body)]
QUERIES = [schema_of(kind)() for kind in dict.fromkeys(e.query for e in ENDPOINTS)]
CREATE = schema_of(CreateRequest)()

known = sorted({name for schema in BODIES + QUERIES for name in schema.fields})
names = st.sampled_from([*known, "hands", "_schema", "bots[]", ""]) | st.text(max_size=5)
words = st.text(max_size=8) | st.sampled_from(
    ["1", "-0", ".5", "1,5", "R2", "true", "random", "%", "%ff", "%00", "%ED%A0%80", "9" * 5000]
)
labels = st.sampled_from(["utf-8", "latin1", "utf-16", "utf-32le", "gb18030", "sjis", "zlib", "\0"])
pairs = st.lists(st.tuples(names, words), max_size=4)
forms = pairs.map(lambda given: "&".join(f"{name}={word}" for name, word in given))
objects = st.dictionaries(names, json_values | st.dictionaries(names, json_values), max_size=3)
texts = forms | objects.map(json.dumps)
encoded = st.builds(
    str.encode,
    texts,
    st.sampled_from(["utf-8", "utf-16", "utf-16-be", "cp1252"]),
    st.just("ignore"),
)
headers = st.sampled_from(["", "; filename=a", "; name*=utf-8''%ff", "\r\n x"]) | labels.map(
    "\r\nContent-Type: text/plain; charset={}".format
)
parts = st.builds(part, names, words.map(str.encode) | st.binary(max_size=6), headers)
multiparts = st.lists(parts, max_size=3).map(lambda given: multipart(*given))
requests = st.tuples(damaged(encoded), labels.map("text/plain; charset={}".format)) | st.tuples(
    damaged(multiparts), st.sampled_from([MULTIPART, f"{MULTIPART}; charset=gbk", f"{MULTIPART}é"])
)


def check_refusal(refusal):
    assert refusal.code in (Code.MALFORMED_BODY, Code.INVALID_REQUEST)
    assert json.loads(problems.as_json(refusal))["detail"]


@fuzz(150)
@given(requests)
@example((b"--x\r\nContent-Disposition: form-data\r\n\r\n1\r\n--x--", MULTIPART))
@example((b'{"a":' + b"[" * 1020 + b"]" * 1020 + b',"a":1}', ""))
@example((b"age=3%1D", ""))
def test_any_body(sent):
    for schema in BODIES:
        try:
            schema.read(body.parse(*sent, schema)).fingerprint()
        except Refusal as refusal:
            check_refusal(refusal)


@fuzz(60)
@given(damaged(forms.map(str.encode)))
@example(b"timeout=%1C.5")
def test_any_query(query):
    for schema in QUERIES:
        try:
            given = body.split(query.decode(errors="replace"), Code.INVALID_REQUEST)
            schema.read(body.from_pairs(given, schema))
        except Refusal as refusal:
            check_refusal(refusal)


@pytest.mark.parametrize(
    ("raw", "content_type", "cause"),
    [
        (b"a=1&" * 200, "", "200 fields"),
        (b"seed=" + b"%" * 8001, "", "8000 %-escapes"),
        (b"bots=" + b"a," * 201, "", "too many items"),
        (multipart(*[part("a", b"")] * 201), MULTIPART, "200 fields"),
        (multipart(part("a", b"", ";a=b" * 15_000)), MULTIPART, "headers and boundaries"),
        (b"-" * 60_000, f"{MULTIPART}{'-' * 200}", "boundary of 1 to 200"),
    ],
    ids=range(6),
)
def test_a_body_that_would_be_slow_to_read(raw, content_type, cause):
    with pytest.raises(Refusal) as caught:
        body.parse(raw, content_type, CREATE)
    assert cause in caught.value.detail


def test_the_longest_valid_values_are_within_the_limits():
    seed = "\U0001f680" * 1024
    assert body.parse(b"seed=" + b"%F0%9F%9A%80" * 1024, "", CREATE) == {"seed": seed}
    for padding in range(3950, 4100):  # so that a boundary meets each end of a piece
        raw = multipart(part("name", b"a" * padding), part("seed", seed.encode()))
        assert body.parse(raw, MULTIPART, CREATE) == {"name": "a" * padding, "seed": seed}
