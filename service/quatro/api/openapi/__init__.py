"""The spec, written from the resources' declarations."""
