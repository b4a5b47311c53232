from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

_SECRET = ("token", "stream_url")


class Model(BaseModel):
    """Ignores fields that it does not know, and keeps secrets out of its repr."""

    def __hash__(self) -> int:
        """By value, so that tiles and moves can be keys."""
        return hash(self.model_dump_json())

    def __repr_args__(self) -> Iterable[tuple[str | None, Any]]:
        return [(name, value) for name, value in super().__repr_args__() if name not in _SECRET]
