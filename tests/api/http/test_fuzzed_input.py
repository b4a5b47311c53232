"""Any body or query is read or refused. FUZZ_EXAMPLES asks for a longer, random run."""

import json
from urllib.parse import quote

import orjson
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from werkzeug import Request

from quatro.api import parsing
from quatro.api.app import RESOURCES
from quatro.api.blueprint import all_operations
from quatro.api.inputs import schema_class_for
from quatro.api.resources.seats import CreateRequest
from quatro.errors import Code, Refusal
from quatro.views.problems import problem_view
from tests.support.bodies import MULTIPART, multipart, part
from tests.support.fuzzing import damaged, fuzz, json_values

OPERATIONS = all_operations(RESOURCES)
BODIES = [schema_class_for(kind)() for kind in dict.fromkeys(e.body for e in OPERATIONS if e.body)]
QUERIES = [schema_class_for(kind)() for kind in dict.fromkeys(e.query for e in OPERATIONS)]
CREATE = schema_class_for(CreateRequest)()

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
    assert json.loads(orjson.dumps(problem_view(refusal)))["detail"]


@fuzz(150)
@given(requests)
@example((b"--x\r\nContent-Disposition: form-data\r\n\r\n1\r\n--x--", MULTIPART))
@example((b'{"a":' + b"[" * 1020 + b"]" * 1020 + b',"a":1}', ""))
@example((b"age=3%1D", ""))
def test_any_body(sent):
    for schema in BODIES:
        try:
            schema.read(parsing.parse_body(*sent, schema)).fingerprint()
        except Refusal as refusal:
            check_refusal(refusal)


@fuzz(60)
@given(damaged(forms.map(str.encode)))
@example(b"timeout=%1C.5")
def test_any_query(query):
    for schema in QUERIES:
        try:
            given = Request({"QUERY_STRING": quote(query, safe="%&=+")}).args.items(multi=True)
            schema.read(parsing.parse_query(given, schema))
        except Refusal as refusal:
            check_refusal(refusal)


@pytest.mark.parametrize(
    ("raw", "content_type", "cause"),
    [
        (b"a=1&" * 200, "", "200 fields"),
        (b"bots=" + b"a," * 201, "", "too many items"),
        (multipart(*[part("a", b"")] * 201), MULTIPART, "200 fields"),
    ],
    ids=range(3),
)
def test_a_body_that_would_be_slow_to_read(raw, content_type, cause):
    with pytest.raises(Refusal) as caught:
        parsing.parse_body(raw, content_type, CREATE)
    assert cause in caught.value.detail
