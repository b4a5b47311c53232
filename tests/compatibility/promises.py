"""What programs may rely on, as one fact a line. `make generate` adds new facts to promises.txt.

It never removes one, so a breaking change fails the tests until it is undone.
"""

import inspect
import runpy
from dataclasses import fields
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import patch

from gunicorn.config import KNOWN_SETTINGS
from pydantic import BaseModel

import quatro.rules
import quatro_sdk
from quatro.cli.main import parser
from quatro.settings import Settings
from tests.support.contract import closed, spec

RECORD = Path(__file__).with_name("promises.txt")
LEAST, MOST = ("minimum", "minLength", "minItems"), ("maximum", "maxLength", "maxItems")


def kinds(schema):
    if "anyOf" in schema or "oneOf" in schema:
        return sorted({k for part in schema.get("anyOf") or schema["oneOf"] for k in kinds(part)})
    kind = schema.get("type") or schema["$ref"].rpartition("/")[2]
    return sorted(kind) if isinstance(kind, list) else [kind]


def plain(schema, schemas):
    """One schema for a field, however the spec spells it for generators.

    The first alternative speaks for the field: any other is null, or a code's object.
    """
    schema = dict(schema)
    if "x-code-of" in (code := schemas.get(schema.get("$ref", "").rpartition("/")[2], {})):
        return code
    if "const" in schema:
        schema["enum"] = [schema["const"]]
    if "items" in schema:
        schema["items"] = plain(schema["items"], schemas)
    if "properties" in schema:
        schema["properties"] = {n: plain(f, schemas) for n, f in schema["properties"].items()}
    if "anyOf" in schema:
        ways = [plain(way, schemas) for way in schema["anyOf"]]
        schema = {**ways[0], "anyOf": ways}
        if "enum" in schema and "null" in kinds(schema):
            schema["enum"] = [*schema["enum"], None]
    return schema


def accepted(place, schema):
    yield from (
        f"{place} takes {kind}" for kind in [*kinds(schema), *map(repr, schema.get("enum", ()))]
    )
    # A demand may go away, or loosen, but may not be added to something that is already promised.
    yield from (
        f"{place} demands {name} {schema[name]}"
        for name in (*LEAST, *MOST, "pattern")
        if name in schema
    )
    yield from [f"{place} demands choice"] * ("enum" in schema)
    yield from (f"{place} demands {name}" for name in schema.get("required", ()))
    for name, field in schema.get("properties", {}).items():
        yield from accepted(f"{place}.{name}", field)
    if "items" in schema:
        yield from accepted(f"{place}[]", schema["items"])


def given(place, schema):
    if "oneOf" in schema:
        yield from (f"{place} includes {kind}" for kind in kinds(schema))
        return
    yield f"{place} is {'|'.join(kinds(schema))}"
    yield from (f"{place} includes {value!r}" for value in schema.get("enum", ()))
    for name, field in schema.get("properties", {}).items():
        yield from given(
            f"{place}.{name}{'' if name in schema.get('required', ()) else '?'}", field
        )
    if "items" in schema:
        yield from given(f"{place}[]", schema["items"])


def answered(place, content):
    if "x-message" in content:  # its schema is a message's, and the body is still text
        yield f"{place} string"
        yield f"{place} of {kinds(content['x-message'])[0]}"
    else:
        yield f"{place} {kinds(content['schema'])[0]}"


def http_facts(document):
    schemas = document["components"]["schemas"]
    for name, schema in closed(schemas, schemas).items():
        yield from (accepted if name.endswith("Request") else given)(name, plain(schema, schemas))
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            name = operation["operationId"]
            yield f"{name} is {method} {path}"
            yield from [f"{name} demands token"] * (operation["security"] == [{"token": []}])
            for parameter in operation["parameters"]:
                yield from accepted(f"{name}?{parameter['name']}", parameter["schema"])
                yield from [f"{name} demands {parameter['name']}"] * bool(parameter.get("required"))
            if body := operation.get("requestBody"):
                yield f"{name} takes {kinds(body['content']['application/json']['schema'])[0]}"
            for status, response in operation["responses"].items():
                yield from (
                    f"{name} answers {status} {code}" for code in response.get("x-codes", ())
                )
                for media, content in response.get("content", {}).items() if status < "400" else ():
                    yield from answered(f"{name} answers {status} {media}", content)


def python_facts(name, thing):
    yield f"{name} exists"
    is_model = inspect.isclass(thing) and issubclass(thing, BaseModel)
    if is_model:
        return  # its fields are the spec's
    if inspect.isclass(thing):
        yield from (
            f"{name} is {base.__name__}"
            for base in thing.__mro__[1:]
            if issubclass(base, Exception)
        )
        for member, value in inspect.getmembers(thing):
            ours = any(
                member in vars(base)
                for base in thing.__mro__
                if base.__module__.startswith("quatro")
            )
            if ours and (not member.startswith("_") or member == "__init__"):
                yield from python_facts(f"{name}.{member}", value)
    elif inspect.isfunction(thing):
        index = -1
        for parameter in inspect.signature(thing).parameters.values():
            has_place = parameter.kind is not parameter.KEYWORD_ONLY
            index += has_place
            place = f" at {index}" * has_place
            yield f"{name} takes {parameter.name}{place}"
            if parameter.default is parameter.empty and "VAR" not in parameter.kind.name:
                yield f"{name} demands {parameter.name}"


def deployment_facts():
    for name in ("quatro.api:create_app", "quatro.cli.main:main"):
        yield from python_facts(name, resolve_name(name))
    with patch.dict("os.environ", QUATRO_REDIS_URL="redis://unused"), patch("resource.setrlimit"):
        config = runpy.run_module("quatro.server.config")
    yield f"quatro.server.config runs {config['wsgi_app']}"
    for name in config.keys() & {setting.name for setting in KNOWN_SETTINGS}:
        yield f"quatro.server.config sets {name}"


def facts(document=None):
    found = {*http_facts(document or spec()), *deployment_facts()}
    for module in (quatro_sdk, quatro.rules):
        for name in module.__all__:
            found.update(python_facts(f"{module.__name__}.{name}", getattr(module, name)))
    models = vars(quatro_sdk.models).items()
    found.update(
        f"models.{n} exists"
        for n, v in models
        if getattr(v, "__module__", "") == "quatro_sdk.models"
    )
    for client in (quatro_sdk.Quatro(), quatro_sdk.AsyncQuatro()):
        for tag in spec()["tags"]:
            group = type(getattr(client, tag["name"]))
            found.update(python_facts(f"{type(client).__name__}.{tag['name']}", group))
    found.update(f"QUATRO_{setting.name.upper()} exists" for setting in fields(Settings))
    for name, command in parser()._subparsers._group_actions[0].choices.items():
        found.update(f"quatro-{name} takes {flag}" for flag in command._option_string_actions)
    return {
        fact
        for fact in found
        if ".__init__" not in fact or not fact.startswith(("Quatro.", "AsyncQuatro."))
    }


def broken(promised, now):
    subjects = {fact.split()[0] for fact in promised}
    lost = [fact for fact in promised - now if " demands " not in fact]
    added = [fact for fact in now - promised if " demands " in fact and fact.split()[0] in subjects]
    return sorted(lost + [fact for fact in added if not loosens(fact, promised)])


def loosens(fact, promised):
    head, _, bound = fact.rpartition(" ")
    if not head.endswith((*LEAST, *MOST)):
        return False
    sign = 1 if head.endswith(MOST) else -1
    before = [float(old.rpartition(" ")[2]) for old in promised if old.startswith(f"{head} ")]
    return bool(before) and all(sign * float(bound) >= sign * old for old in before)


def recorded():
    return set(RECORD.read_text().splitlines())


if __name__ == "__main__":
    old, new = recorded(), facts()
    if not broken(old, new):
        kept = {fact for fact in old if " demands " not in fact}
        RECORD.write_text("".join(f"{fact}\n" for fact in sorted(kept | new)))
