"""Make marshmallow schemas, called shapes, from the TypedDicts that views return.

Only apispec uses them. Dumping responses through them would be slow, so the tests check responses
against the spec instead.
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
    """The base of the marshmallow schemas that describe a response's TypedDict."""

    kind: ClassVar[type]  # This is the TypedDict that the shape describes.

    class Meta:
        """marshmallow's options for every shape."""

        # Later releases may add fields. Go's generated client refuses one unless the spec says so.
        unknown = INCLUDE


class UnionField(fields.Field[Any]):
    """A field that holds one of the shapes of a named union, told apart by `type`."""

    def __init__(self, union: str, **options: Any) -> None:
        """Create a field for the union that has this name in UNIONS."""
        super().__init__(**options)
        self.union = union


@cache
def shape_of(view: Any) -> type[Shape]:
    """Return the marshmallow schema class for a response's TypedDict, made once for each.

    A generic one is named after its argument too, so `Page[Game]` becomes GamePage.
    """
    kind, arguments = get_origin(view) or view, get_args(view)
    if not kind.__doc__:
        raise TypeError(f"{kind.__name__} needs a docstring, for the spec")
    shape_fields = {}
    for name, hint in get_type_hints(kind, include_extras=True).items():
        is_optional = get_origin(hint) is NotRequired
        required = not is_optional and name in kind.__required_keys__
        annotated = get_args(hint)[0] if is_optional else hint
        shape_fields[name] = _described_field(
            f"{kind.__name__}.{name}", annotated, arguments, required=required
        )
    name = "".join(part.__name__ for part in (*arguments, kind))
    # Fields that are given through `include` may have any name, even that of a Schema's method.
    meta = type("Meta", (Shape.Meta,), {"include": shape_fields})
    return type(name, (Shape,), {"Meta": meta, "kind": kind, "__doc__": kind.__doc__})


def _described_field(
    field_name: str, hint: Any, type_arguments: Sequence[Any], *, required: bool
) -> fields.Field[Any]:
    """Return the field for an Annotated type hint, with the hint's text as its description.

    Raises TypeError, naming `field_name`, if the hint has no text.
    """
    marks = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
    texts = [mark for mark in marks if isinstance(mark, str)]
    if not texts:
        raise TypeError(f"{field_name} needs a description: Annotated[TYPE, TEXT]")
    return _field_for(hint, type_arguments, required=required, metadata={"description": texts[-1]})


def variants_of(union: str) -> dict[str, type[Shape]]:
    """Return the shape of each member of a named union, keyed by the member's `type`."""
    return {
        get_args(get_type_hints(view)["type"])[0]: shape_of(view)
        for view in get_args(UNIONS[union])
    }


def _field_for(hint: Any, type_arguments: Sequence[Any], **options: Any) -> fields.Field[Any]:
    """Return the marshmallow field for a type hint, or raise TypeError if the spec has none.

    `type_arguments` are those of the generic TypedDict that the hint is in, if it is in one.
    """
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        for mark in arguments[1:]:
            if isinstance(mark, schemas.Length):
                options["validate"] = validate.Length(equal=mark.items)
        return _field_for(arguments[0], type_arguments, **options)
    if hint is CodeName:
        return fields.String(validate=validate.OneOf([str(code) for code in Code]), **options)
    if isinstance(hint, TypeVar):
        return _field_for(type_arguments[0], (), **options)
    if origin in (Union, UnionType):
        options["allow_none"] = NoneType in arguments
        members = [member for member in arguments if member is not NoneType]
        if len(members) == 1:
            return _field_for(members[0], type_arguments, **options)
        for name, union in UNIONS.items():
            if set(members) == set(get_args(union)):
                return UnionField(name, **options)
        raise TypeError(f"The spec has no name for the union {hint}: add it to shapes.UNIONS")
    if origin is Literal:
        return fields.String(validate=validate.OneOf(arguments), **options)
    if origin in (list, Sequence):
        return fields.List(_field_for(arguments[0], type_arguments), **options)
    if origin is dict:
        return fields.Dict(
            keys=fields.String(), values=_field_for(arguments[1], type_arguments), **options
        )
    if is_typeddict(origin or hint):
        return fields.Nested(shape_of(hint), **options)
    if hint in _SCALARS:
        return _SCALARS[hint](**options)
    raise TypeError(f"The spec has no schema for {hint}")
