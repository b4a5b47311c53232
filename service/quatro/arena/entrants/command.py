"""The command of an `exec:` bot. It is written as for a shell, but no shell runs it."""

import os
import re
import shlex

from quatro.arena.entrants.entrant import CannotStart

NO_SHELL = "No shell runs it; for one, write exec:sh -c '...'"

_QUOTED = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\""""
_QUOTED_OR_HOME = re.compile(rf"{_QUOTED}|(?P<home>(?<!\S)~[\w.-]*(?=/|\s|$))")
_OPERATOR = re.compile(r"[|&;<>()$`]+")


def split_command(command: str) -> list[str]:
    def expanded(found: re.Match[str]) -> str:
        return shlex.quote(os.path.expanduser(found[0])) if found["home"] else found[0]

    try:
        words = shlex.split(_QUOTED_OR_HOME.sub(expanded, command))
    except ValueError as error:
        raise CannotStart(f"The command {command!r} cannot be split: {error}") from None
    if not words:
        raise CannotStart("Give a command after exec:, in quotes, such as 'exec:node bot.js'")
    return words


def find_shell_operator(command: str) -> str | None:
    """The first that a shell would act on."""
    found = _OPERATOR.search(re.sub(_QUOTED, " ", command))
    return found[0] if found else None
