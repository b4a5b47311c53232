"""What is added later gets room with no list to keep, and our own checks stay strict."""

from dataclasses import replace
from typing import Annotated, Literal, TypedDict
from unittest.mock import patch

import jsonschema_rs
import pytest
import yaml

from quatro.api.app import RESOURCES
from quatro.api.blueprint import all_operations
from quatro.api.fields import one_of
from quatro.api.inputs import Input, optional
from quatro.api.openapi import rewriting
from quatro.api.openapi import spec as writer
from quatro.api.responses import Response, Svg
from quatro.errors import Code
from quatro.views import schemas
from tests.support.contract import check_shape, expanded, spec

NULL = {"type": "null"}
STAMP = {"version": 1, "at": "2030-01-01T00:00:00Z"}


class Opinion(TypedDict):
    """An answer with new enums."""

    verdict: Annotated[Literal["sound", "risky"] | None, "It may be null."]
    kind: Annotated[list[Literal["quick"]], "It is a list."]


class OpinionRequest(Input):
    """A body with a new enum."""

    depth = optional(one_of(("deep", "shallow")), "It is optional.")


def spec_answering(answer, **parameters):
    """The spec with one more route, `/new`, which is otherwise like the one for the rules."""
    operations = list(all_operations(RESOURCES))
    model = next(each for each in operations if each.name == "rules.get")
    new = replace(
        model, name="rules.new", path="/new", returns=Response[answer], parameters=parameters
    )
    with patch.object(writer, "all_operations", return_value=[*operations, new]):
        return expanded(yaml.load(writer.render(), yaml.CSafeLoader))


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def fits_the_spec(name, value):
    root = {**ref(name), "components": spec()["components"]}
    return jsonschema_rs.Draft202012Validator(root).is_valid(value)


def test_a_new_enum_stays_in_its_field_and_is_open_only_in_an_answer():
    schemas = spec_answering(Opinion, body=OpinionRequest)["components"]["schemas"]
    given, taken = (schemas[name]["properties"] for name in ("Opinion", "OpinionRequest"))
    assert given["verdict"] == {
        "description": "It may be null. Known values: `sound`, `risky`.",
        "type": ["string", "null"],
        "x-extensible-enum": ["sound", "risky"],
        "examples": ["sound"],
    }
    assert given["kind"]["items"]["x-extensible-enum"] == ["quick"]
    depth = {"title": "Depth", "type": "string", "enum": ["deep", "shallow"]}
    assert taken["depth"]["anyOf"] == [depth, NULL]
    assert not [name for name, schema in schemas.items() if "enum" in schema]


def test_a_union_without_a_name_is_refused():
    class New(TypedDict):
        """A faulty answer."""

        field: Annotated[schemas.Cell | schemas.Line, "Text."]

    with pytest.raises(TypeError, match=r"add it to shapes\.UNIONS"):
        spec_answering(New)


def test_a_field_with_another_type_in_another_kind_is_refused():
    kinds = {
        name: {"properties": {"size": {"type": kind}}, "required": []}
        for name, kind in (("Big", "integer"), ("Small", "string"))
    }
    with pytest.raises(TypeError, match="`size` must have the same type in every kind of Box"):
        rewriting.declare_union(kinds, "Box", {"big": "Big", "small": "Small"})


def test_a_picture_is_svg_and_every_answer_can_be_text():
    paths = spec_answering(Svg)["paths"]
    assert list(paths["/new"]["get"]["responses"]["200"]["content"]) == [
        "image/svg+xml",
        "text/plain",
    ]
    for path in ("/v1/rules", "/v1/games/{id}/stream"):
        assert list(paths[path]["get"]["responses"]["200"]["content"])[1:] == ["text/plain"]


def test_every_code_is_listed():
    field = spec()["components"]["schemas"]["Problem"]["properties"]["code"]
    assert field["x-extensible-enum"] == [str(code) for code in Code]


@pytest.mark.parametrize(
    ("name", "known", "later"),
    [
        ("Result", {"winners": [], "reason": "draw"}, {"reason": "adjudication"}),
        ("Result", {"winners": [], "reason": "draw"}, {"novelty": 1}),
        ("Tile", {"code": "R2", "color": "red", "number": 2, "action": None}, {"action": "skip"}),
        ("Event", {**STAMP, "type": "rematch", "game": "x"}, {"type": "cheered"}),
        ("Move", {"type": "exchange", "tile": "R2"}, {"type": "pass"}),
    ],
)
def test_the_spec_allows_what_todays_service_may_not_give(name, known, later):
    check_shape(name, known)
    assert fits_the_spec(name, known) and fits_the_spec(name, known | later)
    with pytest.raises(jsonschema_rs.ValidationError):
        check_shape(name, known | later)


def test_the_contract_refuses_an_unknown_member_with_nothing_else_wrong():
    with pytest.raises(jsonschema_rs.ValidationError):
        check_shape("Event", {**STAMP, "type": "cheered"})


def test_a_faulty_event_of_a_known_type_does_not_pass_for_an_unknown_one():
    assert not fits_the_spec("Event", {**STAMP, "type": "placed"})
