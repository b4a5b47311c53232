"""The spec as it would be with one more route."""

from dataclasses import replace
from unittest.mock import patch

import yaml

from quatro.api.app import RESOURCES
from quatro.api.http.resource import endpoints_of
from quatro.api.openapi import spec


def spec_answering(answer, **changes):
    """The route is `/new`, and is otherwise like the one for the rules."""
    endpoints = list(endpoints_of(RESOURCES))
    model = next(endpoint for endpoint in endpoints if endpoint.name == "rules.get")
    new = replace(model, name="rules.new", path="/new", answer=answer, **changes)
    with patch.object(spec, "endpoints_of", return_value=[*endpoints, new]):
        return yaml.load(spec.render(), yaml.CSafeLoader)
