"""Define a Blueprint on which one declaration validates a route's requests and writes its spec."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import Any, get_origin, get_type_hints

from flask import Blueprint
from werkzeug.datastructures import MultiDict

from quatro.api import parsing
from quatro.api.auth import Credential, count_app_player_apart
from quatro.api.concurrency import runtime
from quatro.api.context import Request, count_against_limit, current_request, throttle_as_costly
from quatro.api.inputs import Input, Query, schema_class_for
from quatro.api.responses import EventStream, Lines, Response
from quatro.errors import Code, Refusal
from quatro.players.limits import LIMITS, LimitName
from quatro.store.durability import durably
from quatro.store.quota import Purpose

GAME_IN_PATH = {"id": "The id of the game, from its Seating or from the lobby."}


class BadRoute(Exception):
    """Raised for a declaration that would leave a route unguarded, or out of the spec."""


@dataclass(frozen=True, kw_only=True)
class Operation:
    """Everything that is declared about one route: one HTTP method on one path."""

    method: str
    path: str
    name: str  # This is the operationId, and also the name of the SDK's method.
    view: Callable[..., Response[Any]]
    parameters: Mapping[str, Any]  # This maps each of the view's parameters to its type.
    returns: Any  # This is the view's return annotation.
    path_parameters: Mapping[str, str]  # This maps each name to its description.

    # These are the options of `blueprint.get`, `post`, `put` and `delete`.
    status: int = 200
    errors: Sequence[Code] = ()  # These add to the errors that any such route can give.
    limit: LimitName | None = None  # Each request counts against this rate limit.
    costly: bool = False  # If so, the view runs as one step of its address's costly work.
    purpose: Purpose = "new"  # The quota judges the route's writes by this. A GET has none.
    cached: bool = False  # If so, the route can answer with an ETag, or with a 304.
    example: Mapping[str, object] | None = None  # The spec shows this as the request's body.

    @property
    def has_body(self) -> bool:
        """Return True if the route's HTTP method takes a body."""
        return self.method in ("POST", "PUT")

    @property
    def credential(self) -> type[Credential] | None:
        """Return the type of the view's `who` parameter, or None if the route reads no token."""
        return self.parameters.get("who")

    @property
    def query(self) -> type[Query]:
        """Return the type of the view's `query` parameter, or the plain Query if it has none."""
        return self.parameters.get("query") or Query

    @property
    def body(self) -> type[Input] | None:
        """Return the type of the view's `body` parameter, or None if it has none."""
        return self.parameters.get("body")


class ApiBlueprint(Blueprint):
    """A group of routes under one tag of the spec, which is also their namespace in the SDK.

    A view's signature declares its route, and its docstring describes the route in the spec. A view
    may take `who` (a Credential), `query`, `body` and the path's parameters. It returns a
    `Response`, an `EventStream` or `Lines` of a TypedDict.
    """

    def __init__(
        self,
        name: str,
        import_name: str,
        *,
        tag: str = "",
        about: str = "",
        path_parameters: Mapping[str, str] | None = None,
    ) -> None:
        """Create a blueprint with no routes.

        `tag` defaults to the name. `about` describes the tag, so only one of the blueprints that
        share a tag gives it. `path_parameters` describes each parameter of the routes' paths.
        """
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
        """Record a view as an Operation, and register it behind the checks that it declares.

        Flask's `get`, `post`, `put` and `delete` decorators call this. It raises BadRoute if the
        declaration is faulty.
        """
        (method,) = options.pop("methods", ["GET"])
        parameters, path_names = get_type_hints(view_func), re.findall(r"<(\w+)>", rule)
        operation = Operation(
            method=method,
            path=rule.replace("<", "{").replace(">", "}"),
            name=f"{self.tag}.{endpoint or view_func.__name__}",
            view=view_func,
            returns=parameters.pop("return", None),
            parameters=parameters,
            path_parameters={name: self._path_parameters.get(name, "") for name in path_names},
            **options,
        )
        if fault := _find_declaration_fault(operation):
            raise BadRoute(f"{method} {rule} {fault}")
        self.operations.append(operation)
        view = _with_checks(operation)
        super().add_url_rule(rule, endpoint, view, provide_automatic_options, methods=[method])


def all_operations(blueprints: Iterable[object]) -> list[Operation]:
    """Return the operations of every ApiBlueprint among these blueprints, in order."""
    return [
        operation
        for blueprint in blueprints
        if isinstance(blueprint, ApiBlueprint)
        for operation in blueprint.operations
    ]


def _with_checks(operation: Operation) -> Callable[..., Response[Any]]:
    """Wrap an operation's view so that it runs only once the request passes all that it declares.

    The wrapper validates the query and the body, applies the throttle and the rate limit, and
    verifies the token. Unless the route is a GET, whatever the view writes is charged to the
    request's address, and is on a replica before the view returns.
    """
    credential, query, body = operation.credential, operation.query, operation.body or Input
    is_read, has_body = operation.method == "GET", operation.has_body
    query_schema = schema_class_for(query)(elsewhere=dict.fromkeys(body.declared, "the body"))
    body_schema = schema_class_for(body)(
        elsewhere=dict.fromkeys(query.declared, "the URL, after ?")
    )

    def read_query(args: MultiDict[str, str]) -> Any:
        """Validate a URL's arguments, and return them as the route's Query."""
        return query_schema.read(parsing.parse_query(args.items(multi=True), query_schema))

    # This is a speed trick. Nearly every request has one of these two query strings, so they are
    # validated once, here, and their Query objects are shared by all such requests.
    prevalidated_queries = {b"": read_query(MultiDict())}
    with suppress(Refusal):  # Most routes take no `wait=turn`.
        prevalidated_queries[b"wait=turn"] = read_query(MultiDict({"wait": "turn"}))

    def verify_and_call(request: Request, arguments: dict[str, Any]) -> Response[Any]:
        """Verify the request's token, and call the view with the arguments that it declares."""
        # A write's token is verified inside `durably` too, because a 401 can reveal that an account
        # was closed.
        if credential:
            arguments["who"] = credential.verify(request)
        runtime.yield_to_event_loop()
        return operation.view(**{name: arguments[name] for name in operation.parameters})

    @wraps(operation.view)
    def checked_view(**arguments: Any) -> Response[Any]:
        """Check the current request, and then call the declared view with its arguments."""
        request = current_request()
        request.route = operation.path
        if credential:
            credential.check_present(request)
        request.query = prevalidated_queries.get(request.query_string) or read_query(request.args)
        arguments["query"] = request.query
        if has_body:
            arguments["body"] = body_schema.read(parsing.read_body(request, body_schema))
            request.fingerprint = arguments["body"].fingerprint()
        count_app_player_apart(request)
        with throttle_as_costly(operation.costly):
            if operation.limit:
                count_against_limit(operation.limit)
            if is_read:
                response = verify_and_call(request, arguments)
            else:
                with durably(), request.service.quota.charging(request.client, operation.purpose):
                    response = verify_and_call(request, arguments)
        if operation.status != 200:
            response.status_code = operation.status
        return response

    return checked_view


def _find_declaration_fault(operation: Operation) -> str | None:
    """Return what is wrong with a route's declaration, or None if it is sound."""
    path, credential = operation.path_parameters, operation.credential
    if get_origin(operation.returns) not in (Response, EventStream, Lines):
        return "must return a Response[...], an EventStream[...] or Lines[...]"
    if unknown := set(operation.parameters).difference(("who", "query", "body"), path):
        return f"takes `{unknown.pop()}`, which no request has"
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
