"""Imports a Python bot's function, and seeds the random generators that the bot may use."""

import importlib
import importlib.util
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

SEED_FUNCTIONS = {"random": "seed", "numpy.random": "seed", "torch": "manual_seed"}


class FunctionNotFound(Exception):
    """The bot's module has no such function.

    The message completes a sentence that starts with "it".
    """


def load_function(source: str, name: str) -> Callable[..., Any]:
    """Import a `.py` file or a module, and return its function called `name`.

    `sys.path` and `sys.argv` are set so that the bot's imports work as under `python FILE`. Raises
    FunctionNotFound, or whatever the import raises.
    """
    is_file = source.endswith(".py")
    sys.path.insert(0, str(Path(source).resolve().parent if is_file else Path.cwd()))
    sys.argv = [source]
    module = _load_file(Path(source)) if is_file else importlib.import_module(source)
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        raise FunctionNotFound(
            f"has no function {name}(game). If it reads lines, give 'exec:python {source}'"
        )
    return function


def _load_file(path: Path) -> ModuleType:
    """Import a Python file as a module, and return the module."""
    # The module gets its own name if that is free, because a pool of processes imports it again by
    # name.
    is_free = path.stem not in sys.modules and "." not in path.stem
    spec = importlib.util.spec_from_file_location(path.stem if is_free else "entrant", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Whatever the bot pickled when it ran as a script looks for its classes in `__main__`.
    vars(sys.modules["__main__"])["__getattr__"] = partial(getattr, module)
    spec.loader.exec_module(module)
    return module


class Seeder:
    """Seeds the shared generators for each game, so that a run can be repeated.

    It is also an import hook, for a library that a bot imports only in the middle of a game.
    """

    def __init__(self) -> None:
        self._finding: set[str] = set()
        self.seed(0)  # The bot may draw random numbers while it is being imported.
        sys.meta_path.insert(0, self)

    def seed(self, seed: int) -> None:
        """Seed each known library that is imported, and keep the seed for any imported later."""
        self._seed = seed
        for name in SEED_FUNCTIONS.keys() & sys.modules.keys():
            self._seed_module(sys.modules[name])

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Hook the import of a known library, so that the library is seeded once it has loaded.

        For any other module this returns None, which leaves the import to Python.
        """
        if name not in SEED_FUNCTIONS or name in self._finding:
            return None
        self._finding.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._finding.remove(name)
        if spec and spec.loader:
            exec_module = spec.loader.exec_module

            def exec_and_seed(module: ModuleType) -> None:
                exec_module(module)
                self._seed_module(module)

            spec.loader.exec_module = exec_and_seed  # type: ignore[method-assign]
        return spec

    def _seed_module(self, module: ModuleType) -> None:
        """Call a library's seeding function with the current seed, if it has such a function."""
        if seed := getattr(module, SEED_FUNCTIONS.get(module.__name__, ""), None):
            seed(self._seed)
