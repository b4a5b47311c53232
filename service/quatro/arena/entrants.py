"""Finding a bot's function by its name on the command line."""

import importlib
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType

from quatro.levels import LEVELS
from quatro_sdk import Chooser


class NoSuchBot(Exception):
    pass


class Entrant:
    """`FILE.py:FUNCTION` or `MODULE:FUNCTION`. A file's function is `choose` by default.

    The modules in its folder are its own, because two versions of a bot give theirs one name.
    """

    def __init__(self, name: str) -> None:
        source, _, function = name.partition(":")
        is_file = source.endswith(".py")
        if not is_file and not (function and all(map(str.isidentifier, source.split(".")))):
            raise NoSuchBot(
                f"There is no bot {name!r}; give FILE.py:FUNCTION or one of {', '.join(LEVELS)}"
            )
        self._folder = Path(source).resolve().parent if is_file else Path.cwd()
        self._modules: dict[str, ModuleType] = {}
        with self.at_home():
            module = _load_file(Path(source)) if is_file else _load_module(source)
        choose: Chooser | None = getattr(module, function or "choose", None)
        if not callable(choose):
            raise NoSuchBot(f"{source} has no function {function or 'choose'}(game)")
        self.choose = choose

    @contextmanager
    def at_home(self) -> Iterator[None]:
        """Inside, imports work as under `python FILE`."""
        before = set(sys.modules)
        sys.path.insert(0, str(self._folder))
        sys.modules.update(self._modules)
        try:
            yield
        finally:
            own = [name for name in sys.modules.keys() - before if self._is_own(name)]
            self._modules = {name: sys.modules.pop(name) for name in own}
            sys.path.remove(str(self._folder))

    def _is_own(self, name: str) -> bool:
        if name in self._modules:
            return True
        spec = getattr(sys.modules[name], "__spec__", None)
        places = [spec.origin or "", *(spec.submodule_search_locations or ())] if spec else []
        # By its top name, so that a library in the folder's .venv stays shared.
        top = self._folder / name.partition(".")[0]
        return any(
            place.startswith((f"{top}/", f"{top}.")) or place == str(top) for place in places
        )


@cache
def load(name: str, place: int) -> Entrant:
    """Once for each place in the list, so that a bot shares no state with itself as a rival."""
    return Entrant(name)


def _load_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise NoSuchBot(f"Cannot import {name}: {error}") from None


def _load_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise NoSuchBot(f"There is no file {path}")
    # A name of its own: two entrants may both be called bot.py, or one random.py.
    spec = importlib.util.spec_from_file_location(f"entrant_{len(sys.modules)}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
