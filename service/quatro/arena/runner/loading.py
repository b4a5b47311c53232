"""Importing a bot's function, and seeding the libraries that it draws its chance from."""

import importlib
import importlib.util
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

SEEDED_BY = {"random": "seed", "numpy.random": "seed", "torch": "manual_seed"}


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


class Seeder:
    """Seeds the shared generators for each game, so that a run can be repeated.

    It is also an import hook, for a library that a bot imports only in the middle of a game.
    """

    def __init__(self) -> None:
        self._finding: set[str] = set()
        self.seed(0)  # for what the bot draws as it is imported
        sys.meta_path.insert(0, self)

    def seed(self, seed: int) -> None:
        self._seed = seed
        for name in SEEDED_BY.keys() & sys.modules.keys():
            self._seed_one(sys.modules[name])

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in SEEDED_BY or name in self._finding:
            return None
        self._finding.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._finding.remove(name)
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_seed(module: ModuleType) -> None:
                run(module)
                self._seed_one(module)

            spec.loader.exec_module = run_and_seed  # type: ignore[method-assign]
        return spec

    def _seed_one(self, module: ModuleType) -> None:
        if seed := getattr(module, SEEDED_BY.get(module.__name__, ""), None):
            seed(self._seed)
