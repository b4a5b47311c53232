"""This package generates the OpenAPI spec from the resources' declarations."""
