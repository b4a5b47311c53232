"""The generator, given an operation that the service does not have."""

import pytest

from sdk.generator.generate import Spec, Unsupported, render_files

TEXT = {"type": "string"}
NOTE = {"$ref": "#/components/schemas/Note"}
SCHEMAS = {
    "Note": {"type": "object", "properties": {"text": TEXT}, "required": ["text"]},
    "Either": {"oneOf": [NOTE]},
    "Loose": {"type": "object", "properties": {"anything": {}}},
}


def document(method="get", content=None, **more):
    operation = {
        "operationId": "notes.new",
        "summary": "Try",
        "responses": {"200": {"content": content or {}}},
        **more,
    }
    return {
        "info": {"version": "1"},
        "tags": [{"name": "notes", "description": "Notes."}],
        "paths": {"/notes": {method: operation}},
        "components": {"schemas": SCHEMAS},
    }


def body(name):
    return {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{name}"}}}}


@pytest.mark.parametrize(
    ("content", "returns"),
    [
        ({"text/plain": {}, "application/json": {"schema": NOTE}}, "models.Note"),
        ({"text/csv": {}}, "str"),
        ({"image/png": {}, "text/plain": {}}, "bytes"),
    ],
)
def test_what_a_method_returns(content, returns):
    (operation,) = Spec(document(content=content)).operations()["notes"]
    assert operation.returns == returns


def test_csv_beside_json_gets_a_method_of_its_own():
    content = {"text/csv": {}, "application/json": {"schema": NOTE}}
    code = render_files(document(content=content))["_operations.py"]
    assert "def new(self) -> models.Note:" in code and "def new_csv(self) -> bytes:" in code
    assert 'request(bytes, "GET", "/notes", query={"format": "csv"})' in code


def test_a_put_sends_its_body_and_any_prose_is_a_docstring():
    prose = 'A backslash, \\N, and quotes: """'
    code = render_files(document("put", requestBody=body("Note"), description=prose))[
        "_operations.py"
    ]
    generated = {}
    exec(code, generated)
    assert prose in generated["Notes"].new.__doc__
    assert '"PUT", "/notes", body={"text": text}' in code


@pytest.mark.parametrize(
    ("operation", "said"),
    [
        ({"parameters": [{"in": "header", "name": "X-Trace"}]}, "header parameter `X-Trace`"),
        ({"requestBody": body("Either")}, "not an object"),
        ({"requestBody": body("Loose")}, "no Python type"),
        ({"content": {"text/event-stream": {"x-message": NOTE}}}, "only a stream of"),
    ],
)
def test_what_it_cannot_handle_stops_it_by_name(operation, said):
    with pytest.raises(Unsupported, match=f"notes.new: .*{said}"):
        render_files(document(**operation))
