"""Finding a bot's function by its name on the command line."""

import importlib
import importlib.util
import sys
from functools import cache
from pathlib import Path
from types import ModuleType

from quatro.bots import LEVELS
from quatro_sdk import Chooser


class NoSuchBot(Exception):
    pass


@cache
def load(name: str) -> Chooser:
    """`FILE.py:FUNCTION` or `MODULE:FUNCTION`. A file's function is `choose` by default."""
    source, _, function = name.partition(":")
    if source.endswith(".py"):
        module = _load_file(Path(source))
    elif function and source.replace(".", "_").isidentifier() and not source.startswith("."):
        sys.path.insert(0, "")
        try:
            module = importlib.import_module(source)
        except ModuleNotFoundError as error:
            raise NoSuchBot(f"Cannot import {source}: {error}") from None
    else:
        raise NoSuchBot(
            f"There is no bot {name!r}; give FILE.py:FUNCTION or one of {', '.join(LEVELS)}"
        )
    choose: Chooser | None = getattr(module, function or "choose", None)
    if not callable(choose):
        raise NoSuchBot(f"{source} has no function {function or 'choose'}(game)")
    return choose


def _load_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise NoSuchBot(f"There is no file {path}")
    sys.path.insert(0, str(path.resolve().parent))  # as `python FILE` would, for its own imports
    # A name of its own: two entrants may both be called bot.py, or one random.py.
    spec = importlib.util.spec_from_file_location(f"entrant_{len(sys.modules)}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
