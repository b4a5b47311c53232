"""Writes the SDK's models and operations from the spec. `generate.py` is the command."""
