"""This package has a blueprint for each resource, with its schemas.

`quatro.api.app` lists the blueprints. A view's name and docstring, and the docstring of a body's
class, are published in the spec.
"""
