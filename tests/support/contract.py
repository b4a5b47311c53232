"""Checks an answer against openapi.yaml, more strictly than the spec does.

The spec leaves room for later releases. Today's may give no undeclared field, value or `type`.
"""

import re
from functools import cache

import jsonschema_rs
import yaml

from sdk.generator.generate import expand_shared
from tests.support.servers import OTHER_RELEASES, ROOT

SITE = re.compile(r"|/v1|/llms\.txt|/metrics|/openapi\.(yaml|json)|/docs(/.*)?|/(css|js)/.*")


@cache
def spec_as_written():
    return yaml.load((ROOT / "openapi.yaml").read_bytes(), yaml.CSafeLoader)


@cache
def spec():
    """The spec with each shared parameter and response written out in its operations."""
    return expanded(spec_as_written())


def expanded(document):
    return {**document, "paths": expand_shared(document["paths"], document["components"])}


def closed(node):
    """With no room for an unknown value or `type`."""
    if isinstance(node, list):
        return [closed(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: closed(value) for key, value in node.items()}
    if "discriminator" in node and "anyOf" in node:
        node["anyOf"] = node["anyOf"][:-1]  # The last is the unknown kind.
    if "x-extensible-enum" in node:
        node["enum"] = [*node["x-extensible-enum"], None]  # `type` says whether null is allowed
    return node


@cache
def _strict_schemas():
    schemas = spec()["components"]["schemas"]
    return {
        name: {**schema, "additionalProperties": False} if "properties" in schema else schema
        for name, schema in closed(schemas).items()
    }


@cache
def _validator(reference):
    root = {"$ref": reference, "components": {"schemas": _strict_schemas()}}
    return jsonschema_rs.Draft202012Validator(root, validate_formats=True)


def check_shape(name, value):
    _validator(f"#/components/schemas/{name}").validate(value)


def check(response):
    method, path = response.request.method.lower(), response.request.url.path.rstrip("/")
    media = response.headers.get("content-type", "").partition(";")[0]
    assert response.status_code != 500, response.text
    if method == "head" or response.request.url.port in OTHER_RELEASES:
        return
    for template, operations in spec()["paths"].items():
        if method in operations and re.fullmatch(re.sub(r"{\w+}", "[^/]+", template), path):
            declared = operations[method]["responses"][str(response.status_code)]
            break
    else:
        if response.status_code < 400:
            assert method == "options" or SITE.fullmatch(path), f"The spec has no {method} {path}"
        elif media != "text/plain":
            check_shape("Problem", response.json())
            assert SITE.fullmatch(path) or response.status_code in (404, 405), response.text
        return
    assert all(name in response.headers for name in declared.get("headers", ()))
    if "content" not in declared:
        assert not response.content
    elif reference := declared["content"][media]["schema"].get("$ref"):
        _validator(reference).validate(response.json())
        if response.status_code >= 400:
            assert response.json()["code"] in declared["x-codes"]
            assert response.json()["status"] == response.status_code
