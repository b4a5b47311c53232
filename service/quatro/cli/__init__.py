"""The `quatro` command."""


class CommandError(Exception):
    """Shown as one plain line, with no traceback."""
