"""A route is declared once. The same declaration guards its requests and writes its spec."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar, get_args, get_origin, get_type_hints

from quatro.api.http.answers import Answer
from quatro.api.http.credentials import Credential
from quatro.api.http.inputs import Input, Query
from quatro.api.http.lasting import Lines, Stream
from quatro.errors import Code
from quatro.players.limits import LimitName

Method: TypeAlias = Literal["GET", "POST", "DELETE"]
View = TypeVar("View", bound=Callable[..., Answer[Any]])

GAME_IN_PATH = {"id": "The id of the game, from its Seating or from the lobby."}


class BadRoute(Exception):
    """A declaration that would leave a route unguarded, or out of the spec."""


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    method: Method
    path: str
    name: str  # the operationId, which is also the SDK's method
    view: Callable[..., Answer[Any]]
    takes: Sequence[str]  # the names of the view's parameters
    path_parameters: Mapping[str, str]  # with their descriptions
    credential: type[Credential] | None
    query: type[Query]
    body: type[Input] | None
    answer: Any  # a TypedDict, or None
    streams: bool
    is_lines: bool
    status: int
    errors: Sequence[Code]
    limit: LimitName | None
    costly: bool
    cached: bool
    example: Mapping[str, object] | None


class Resource:
    """Routes under one tag, which is also their namespace in the SDK.

    Of several resources that share a tag, one says what it is `about`.
    """

    def __init__(
        self, tag: str, *, about: str = "", path_parameters: Mapping[str, str] | None = None
    ) -> None:
        self.tag = tag
        self.about = about
        self.endpoints: list[Endpoint] = []
        self._path_parameters = path_parameters or {}

    def route(
        self,
        method: Method,
        path: str,
        *,
        name: str = "",
        status: int = 200,
        errors: Sequence[Code] = (),
        limit: LimitName | None = None,
        costly: bool = False,
        cached: bool = False,
        example: Mapping[str, object] | None = None,
    ) -> Callable[[View], View]:
        """The view's signature declares the rest, and its docstring describes the operation.

        It may take `call`, `who` (a Credential), `query`, `body`, and the path's parameters. It
        returns an `Answer`, a `Stream` or `Lines` of a TypedDict. `name` is the view's own by
        default.

        A `costly` view runs in its address's costly turn, and may take `pause` too. A `cached` one
        can answer with an ETag, or a 304.
        """

        def declare(view: View) -> View:
            hints = get_type_hints(view)
            returned = hints.pop("return", None)
            if get_origin(returned) not in (Answer, Stream, Lines):
                raise BadRoute(f"{method} {path} must return an Answer[...] or a Stream[...]")
            (answer,) = get_args(returned)
            in_path = re.findall(r"{(\w+)}", path)
            endpoint = Endpoint(
                method=method,
                path=path,
                name=f"{self.tag}.{name or view.__name__}",
                view=view,
                takes=tuple(hints),
                path_parameters={part: self._path_parameters.get(part, "") for part in in_path},
                credential=hints.get("who"),
                query=hints.get("query", Query),
                body=hints.get("body"),
                answer=None if answer is type(None) else answer,
                streams=get_origin(returned) is Stream,
                is_lines=get_origin(returned) is Lines,
                status=status,
                errors=errors,
                limit=limit,
                costly=costly,
                cached=cached,
                example=example,
            )
            if fault := _fault_in(endpoint):
                raise BadRoute(f"{method} {path} {fault}")
            self.endpoints.append(endpoint)
            return view

        return declare


def _fault_in(endpoint: Endpoint) -> str | None:
    path, credential = endpoint.path_parameters, endpoint.credential
    if strange := set(endpoint.takes).difference(("call", "who", "query", "body", "pause"), path):
        return f"takes `{strange.pop()}`, which no request has"
    if undescribed := [name for name, description in path.items() if not description]:
        return f"needs its Resource to describe the path parameter `{undescribed[0]}`"
    if credential and not (isinstance(credential, type) and issubclass(credential, Credential)):
        return "must give `who` the type of a Credential"
    if credential and not set(credential.path_needs) <= set(path):
        return f"needs {{{credential.path_needs[0]}}} in its path to verify its token"
    if "pause" in endpoint.takes and not endpoint.costly:
        return "takes `pause`, so it must be costly"
    if endpoint.body and endpoint.method != "POST":
        return "has a body, so it must be a POST"
    return None


def endpoints_of(resources: Sequence[Resource]) -> list[Endpoint]:
    described = {resource.tag for resource in resources if resource.about}
    for resource in resources:
        if resource.tag not in described:
            raise BadRoute(f"The tag `{resource.tag}` is unknown; say what its Resource is `about`")
    endpoints = [endpoint for resource in resources for endpoint in resource.endpoints]
    labels = [label for e in endpoints for label in (e.name, f"{e.method} {e.path}")]
    if twice := [label for label, count in Counter(labels).items() if count > 1]:
        raise BadRoute(f"{twice[0]} is declared twice")
    return endpoints
