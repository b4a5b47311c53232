"""The generator, given an operation that the service does not have."""

import pytest

from sdk.generator.generate import Spec, Unsupported, render_files

TEXT = {"type": "string"}
NOTE = {"$ref": "#/components/schemas/Note"}
SCHEMAS = {
    "Note": {"type": "object", "properties": {"text": TEXT}, "required": ["text"]},
    "Either": {"anyOf": [NOTE]},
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


def seat_with(field):
    """Returns the generated Seat of a spec whose Game holds seats with one more required field."""
    spec = document(content={"application/json": {"schema": {"$ref": "#/components/schemas/Game"}}})
    seats = {"type": "array", "items": {"$ref": "#/components/schemas/Seat"}}
    spec["components"]["schemas"] = {
        "Game": {"type": "object", "properties": {"seats": seats}, "required": ["seats"]},
        "Seat": {"properties": {"name": TEXT, "later": field}, "required": ["name", "later"]},
        **SCHEMAS,
    }
    generated = {}
    exec(render_files(spec)["models.py"], generated)
    return generated["Seat"]


@pytest.mark.parametrize(
    ("field", "default"),
    [({"type": ["string", "null"]}, None), ({"type": "array", "items": TEXT}, [])],
)
def test_a_field_that_a_saved_model_gains_gets_a_default(field, default):
    seat = seat_with(field)
    assert seat(name="Ada").later == default
    assert seat.model_fields["name"].is_required()


@pytest.mark.parametrize(
    ("field", "said"),
    [
        ({"type": "boolean"}, "Seat.later to `defaults`"),
        ({"anyOf": [NOTE, {"type": "null"}]}, "Note to `first_fields`"),
    ],
)
def test_it_stops_where_a_saved_model_might_no_longer_load(field, said):
    with pytest.raises(Unsupported, match=said):
        seat_with(field)
