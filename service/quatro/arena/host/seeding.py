"""Seeds the shared generators for each game, so that a run can be repeated."""

import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

SEEDED_BY = {"random": "seed", "numpy.random": "seed", "torch": "manual_seed"}


class Seeder:
    """It is also an import hook, for a library that a bot imports only in the middle of a game."""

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
