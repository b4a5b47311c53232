"""A blueprint for each resource, with its schemas. `quatro.api.app` lists them."""
