"""marshmallow schemas for apispec, made from the TypedDicts that views return.

Answers are not dumped through them, which would be slow. The tests check answers against the spec.
"""

from collections.abc import Sequence
from functools import cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    ClassVar,
    Literal,
    NotRequired,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from marshmallow import INCLUDE, Schema, fields, validate

from quatro.api.openapi import rewriting
from quatro.errors import Code
from quatro.views import schemas
from quatro.views.problems import CodeName

UNIONS = {"Move": schemas.Move, "Event": schemas.Event}

_SCALARS: dict[object, type[fields.Field[Any]]] = {
    str: fields.String,
    int: fields.Integer,
    float: fields.Float,
    bool: fields.Boolean,
    schemas.Timestamp: fields.DateTime,
}


class Shape(Schema):
    kind: ClassVar[type]  # the TypedDict

    class Meta:
        unknown = INCLUDE  # later releases may add fields


class Either(fields.Field[Any]):
    """One of the shapes of a union, told apart by `type`."""

    def __init__(self, union: str, **options: Any) -> None:
        super().__init__(**options)
        self.union = union


@cache
def shape_of(view: Any) -> type[Shape]:
    """`Page[Game]` is named GamePage."""
    kind, arguments = get_origin(view) or view, get_args(view)
    if not kind.__doc__:
        raise TypeError(f"{kind.__name__} needs a docstring, for the spec")
    own = {}
    for name, hint in get_type_hints(kind, include_extras=True).items():
        may_lack = get_origin(hint) is NotRequired
        required = not may_lack and name in kind.__required_keys__
        described = get_args(hint)[0] if may_lack else hint
        own[name] = _described(f"{kind.__name__}.{name}", described, arguments, required=required)
    name = "".join(part.__name__ for part in (*arguments, kind))
    meta = type("Meta", (Shape.Meta,), {"include": own})  # so that a field may have any name
    return type(name, (Shape,), {"Meta": meta, "kind": kind, "__doc__": kind.__doc__})


def _described(
    place: str, hint: Any, generic: Sequence[Any], *, required: bool
) -> fields.Field[Any]:
    marks = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
    texts = [mark for mark in marks if isinstance(mark, str)]
    if not texts:
        raise TypeError(f"{place} needs a description: Annotated[TYPE, TEXT]")
    return _field(hint, generic, required=required, metadata={"description": texts[-1]})


def variants_of(union: str) -> dict[str, type[Shape]]:
    return {
        get_args(get_type_hints(view)["type"])[0]: shape_of(view)
        for view in get_args(UNIONS[union])
    }


def _field(hint: Any, generic: Sequence[Any], **options: Any) -> fields.Field[Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        for mark in arguments[1:]:
            if isinstance(mark, schemas.Length):
                options["validate"] = validate.Length(equal=mark.items)
        return _field(arguments[0], generic, **options)
    if hint is CodeName:
        notes = {
            **options.pop("metadata", {}),
            rewriting.ENUM_NAME: "ProblemCode",
        }
        codes = validate.OneOf([str(code) for code in Code])
        return fields.String(validate=codes, metadata=notes, **options)
    if isinstance(hint, TypeVar):
        return _field(generic[0], (), **options)
    if origin in (Union, UnionType):
        options["allow_none"] = NoneType in arguments
        members = [member for member in arguments if member is not NoneType]
        if len(members) == 1:
            return _field(members[0], generic, **options)
        for name, union in UNIONS.items():
            if set(members) == set(get_args(union)):
                return Either(name, **options)
        raise TypeError(f"The spec has no name for the union {hint}: add it to shapes.UNIONS")
    if origin is Literal:
        return fields.String(validate=validate.OneOf(arguments), **options)
    if origin in (list, Sequence):
        return fields.List(_field(arguments[0], generic), **options)
    if origin is dict:
        return fields.Dict(keys=fields.String(), values=_field(arguments[1], generic), **options)
    if is_typeddict(origin or hint):
        return fields.Nested(shape_of(hint), **options)
    if hint in _SCALARS:
        return _SCALARS[hint](**options)
    raise TypeError(f"The spec has no schema for {hint}")
