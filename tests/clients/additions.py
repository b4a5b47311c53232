"""The spec as it would be with one more route."""

from dataclasses import replace
from unittest.mock import patch

import yaml

from quatro.api.app import RESOURCES
from quatro.api.blueprint import operations_of
from quatro.api.openapi import spec
from quatro.api.responses import Response


def spec_answering(answer, **changes):
    """The route is `/new`, and is otherwise like the one for the rules."""
    operations = list(operations_of(RESOURCES))
    model = next(each for each in operations if each.name == "rules.get")
    new = replace(model, name="rules.new", path="/new", returns=Response[answer], **changes)
    with patch.object(spec, "operations_of", return_value=[*operations, new]):
        return yaml.load(spec.render(), yaml.CSafeLoader)
