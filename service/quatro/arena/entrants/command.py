"""Parses the command of an `exec:` bot, which is written as for a shell but runs without one."""

import os
import re
import shlex

from quatro.arena.entrants.entrant import CannotStart

NO_SHELL_HINT = "No shell runs it; for one, write exec:sh -c '...'"

_QUOTED = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\""""
_QUOTED_OR_HOME = re.compile(rf"{_QUOTED}|(?P<home>(?<!\S)~[\w.-]*(?=/|\s|$))")
_OPERATOR = re.compile(r"[|&;<>()$`]+")


def split_command(command: str) -> list[str]:
    """Split a command into its arguments as a shell would, and expand an unquoted `~`.

    Raises CannotStart if the command is empty or its quotes do not match.
    """

    def expand_home(match: re.Match[str]) -> str:
        return shlex.quote(os.path.expanduser(match[0])) if match["home"] else match[0]

    try:
        words = shlex.split(_QUOTED_OR_HOME.sub(expand_home, command))
    except ValueError as error:
        raise CannotStart(f"The command {command!r} cannot be split: {error}") from None
    if not words:
        raise CannotStart("Give a command after exec:, in quotes, such as 'exec:node bot.js'")
    return words


def find_shell_operator(command: str) -> str | None:
    """Return the first unquoted shell operator in a command, such as `|` or `&&`, or None."""
    match = _OPERATOR.search(re.sub(_QUOTED, " ", command))
    return match[0] if match else None
