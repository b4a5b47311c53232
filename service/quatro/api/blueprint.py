"""A Blueprint on which one declaration both guards a route's requests and writes its spec."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import Any, get_origin, get_type_hints

from flask import Blueprint
from werkzeug.datastructures import MultiDict

from quatro.api import parsing
from quatro.api.auth import Credential
from quatro.api.context import Request, costly, current_request, spend
from quatro.api.inputs import Input, Query, schema_class_for
from quatro.api.responses import EventStream, Lines, Response
from quatro.api.throttle import let_others_catch_up
from quatro.errors import Code, Refusal
from quatro.players.limits import LIMITS, LimitName
from quatro.store.durability import durably
from quatro.store.quota import Purpose

GAME_IN_PATH = {"id": "The id of the game, from its Seating or from the lobby."}


class BadRoute(Exception):
    """A declaration that would leave a route unguarded, or out of the spec."""


@dataclass(frozen=True, kw_only=True)
class Operation:
    method: str
    path: str
    name: str  # the operationId, which is also the SDK's method
    view: Callable[..., Response[Any]]
    parameters: Mapping[str, Any]  # the view's, with their types
    returns: Any
    path_parameters: Mapping[str, str]  # with their descriptions

    # These are the options of `blueprint.get`, `post`, `put` and `delete`.
    status: int = 200
    errors: Sequence[Code] = ()  # besides those that any such route can give
    limit: LimitName | None = None
    costly: bool = False
    purpose: Purpose = "new"  # of what it stores, unless it is a GET
    cached: bool = False  # it can answer with an ETag, or a 304
    example: Mapping[str, object] | None = None  # of its body

    @property
    def has_body(self) -> bool:
        return self.method in ("POST", "PUT")

    @property
    def credential(self) -> type[Credential] | None:
        return self.parameters.get("who")

    @property
    def query(self) -> type[Query]:
        return self.parameters.get("query") or Query

    @property
    def body(self) -> type[Input] | None:
        return self.parameters.get("body")


class ApiBlueprint(Blueprint):
    """Routes under one tag, which is also their namespace in the SDK.

    A view's signature declares its route, and its docstring describes it. It may take `who` (a
    Credential), `query`, `body` and the path's parameters. It returns a `Response`, an
    `EventStream` or `Lines` of a TypedDict.
    """

    def __init__(
        self,
        name: str,
        import_name: str,
        *,
        tag: str = "",  # by default, the name
        about: str = "",  # of several that share a tag, one says this
        path_parameters: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(name, import_name)
        self.tag = tag or name
        self.about = about
        self.operations: list[Operation] = []
        self._path_parameters = path_parameters or {}

    def add_url_rule(
        self,
        rule: str,
        endpoint: str | None = None,
        view_func: Any = None,
        provide_automatic_options: bool | None = None,
        **options: Any,
    ) -> None:
        (method,) = options.pop("methods", ["GET"])
        parameters, in_path = get_type_hints(view_func), re.findall(r"<(\w+)>", rule)
        operation = Operation(
            method=method,
            path=rule.replace("<", "{").replace(">", "}"),
            name=f"{self.tag}.{endpoint or view_func.__name__}",
            view=view_func,
            returns=parameters.pop("return", None),
            parameters=parameters,
            path_parameters={name: self._path_parameters.get(name, "") for name in in_path},
            **options,
        )
        if fault := _fault_in(operation):
            raise BadRoute(f"{method} {rule} {fault}")
        self.operations.append(operation)
        view = _guarded(operation)
        super().add_url_rule(rule, endpoint, view, provide_automatic_options, methods=[method])


def all_operations(blueprints: Iterable[object]) -> list[Operation]:
    return [each for one in blueprints if isinstance(one, ApiBlueprint) for each in one.operations]


def _guarded(operation: Operation) -> Callable[..., Response[Any]]:
    """The view runs only once its request has passed all that it declares.

    Whatever it writes is charged to the request's address, and is on a replica before it returns.
    """
    credential, query, body = operation.credential, operation.query, operation.body or Input
    is_read, has_body = operation.method == "GET", operation.has_body
    query_schema = schema_class_for(query)(elsewhere=dict.fromkeys(body.declared, "the body"))
    body_schema = schema_class_for(body)(
        elsewhere=dict.fromkeys(query.declared, "the URL, after ?")
    )

    def read_query(args: MultiDict[str, str]) -> Any:
        return query_schema.read(parsing.parse_query(args.items(multi=True), query_schema))

    # Nearly every request has one of these, so they are validated once and for all.
    usual_queries = {b"": read_query(MultiDict())}
    with suppress(Refusal):
        usual_queries[b"wait=turn"] = read_query(MultiDict({"wait": "turn"}))

    def verify_and_call(request: Request, given: dict[str, Any]) -> Response[Any]:
        # The token is verified inside `durably` too, since a 401 can tell of a closed account.
        if credential:
            given["who"] = credential.verify(request)
        let_others_catch_up()
        return operation.view(**{name: given[name] for name in operation.parameters})

    @wraps(operation.view)
    def view(**given: Any) -> Response[Any]:
        request = current_request()
        request.route = operation.path
        if credential:
            credential.check_present(request)
        request.query = usual_queries.get(request.query_string) or read_query(request.args)
        given["query"] = request.query
        if has_body:
            given["body"] = body_schema.read(parsing.body_of(request, body_schema))
            request.fingerprint = given["body"].fingerprint()
        with costly(operation.costly):
            if operation.limit:
                spend(operation.limit)
            if is_read:
                response = verify_and_call(request, given)
            else:
                with durably(), request.service.quota.charging(request.client, operation.purpose):
                    response = verify_and_call(request, given)
        if operation.status != 200:
            response.status_code = operation.status
        return response

    return view


def _fault_in(operation: Operation) -> str | None:
    path, credential = operation.path_parameters, operation.credential
    if get_origin(operation.returns) not in (Response, EventStream, Lines):
        return "must return a Response[...], an EventStream[...] or Lines[...]"
    if strange := set(operation.parameters).difference(("who", "query", "body"), path):
        return f"takes `{strange.pop()}`, which no request has"
    if undescribed := [name for name, description in path.items() if not description]:
        return f"needs its blueprint to describe the path parameter `{undescribed[0]}`"
    if credential and not (isinstance(credential, type) and issubclass(credential, Credential)):
        return "must give `who` the type of a Credential"
    if credential and credential.needs_game and "id" not in path:
        return "needs <id> in its path to verify its token"
    if operation.limit and operation.limit not in LIMITS:
        return f"has the unknown limit `{operation.limit}`"
    if operation.body and not operation.has_body:
        return "has a body, so it must be a POST or a PUT"
    return None
