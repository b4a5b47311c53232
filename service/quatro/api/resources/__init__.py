"""A module for each resource, with its schemas. `quatro.api.app` lists them."""
