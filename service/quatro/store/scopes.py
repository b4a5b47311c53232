"""Sets a context variable for the length of a `with` block."""

from contextvars import ContextVar
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Scope(Generic[Value]):
    """A context manager that gives a variable this value, and then restores the one before.

    Each move enters several, and one made by `contextmanager` would cost four times as much.
    """

    __slots__ = ("_token", "_value", "_variable")

    def __init__(self, variable: ContextVar[Value], value: Value) -> None:
        self._variable = variable
        self._value = value

    def __enter__(self) -> None:
        self._token = self._variable.set(self._value)

    def __exit__(self, *_: object) -> None:
        self._variable.reset(self._token)
