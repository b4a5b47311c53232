"""Finding a bot's function."""

import importlib
import importlib.util
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any


class NotThere(Exception):
    """The message goes on from "it"."""


def function_in(source: str, name: str) -> Callable[..., Any]:
    """Imports then work as they do under `python FILE`."""
    is_file = source.endswith(".py")
    sys.path.insert(0, str(Path(source).resolve().parent if is_file else Path.cwd()))
    sys.argv = [source]
    module = _load_file(Path(source)) if is_file else importlib.import_module(source)
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        raise NotThere(
            f"has no function {name}(game). If it reads lines, give 'exec:python {source}'"
        )
    return function


def _load_file(path: Path) -> ModuleType:
    # Under its own name if that is free, because a pool of processes imports it again by name.
    is_free = path.stem not in sys.modules and "." not in path.stem
    spec = importlib.util.spec_from_file_location(path.stem if is_free else "entrant", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # What it pickled when it was run as a script names its classes as `__main__`'s.
    vars(sys.modules["__main__"])["__getattr__"] = partial(getattr, module)
    spec.loader.exec_module(module)
    return module
