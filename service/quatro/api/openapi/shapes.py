"""marshmallow schemas for apispec, made from the TypedDicts that views return.

Answers are not dumped through them, which would be slow. The tests check answers against the spec.
"""

from collections.abc import Sequence
from functools import cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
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

from quatro.api.http.problems import CodeName
from quatro.table import event_views, views

UNIONS = {"Move": views.Move, "Event": event_views.Event}

_SCALARS: dict[object, type[fields.Field[Any]]] = {
    str: fields.String,
    CodeName: fields.String,
    int: fields.Integer,
    float: fields.Float,
    bool: fields.Boolean,
    views.Timestamp: fields.DateTime,
}


class Shape(Schema):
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
        required = get_origin(hint) is not NotRequired
        described = hint if required else get_args(hint)[0]
        if get_origin(described) is not Annotated:
            raise TypeError(f"{kind.__name__}.{name} needs a description: Annotated[TYPE, TEXT]")
        inner, description = get_args(described)
        options = {"required": required, "metadata": {"description": description}}
        own[name] = _field(inner, arguments, **options)
    name = "".join(part.__name__ for part in (*arguments, kind))
    return type(name, (Shape,), {**own, "__doc__": kind.__doc__})


def variants_of(union: str) -> dict[str, type[Shape]]:
    return {
        get_args(get_type_hints(view)["type"])[0]: shape_of(view)
        for view in get_args(UNIONS[union])
    }


def _field(hint: Any, generic: Sequence[Any], **options: Any) -> fields.Field[Any]:
    origin, arguments = get_origin(hint), get_args(hint)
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
