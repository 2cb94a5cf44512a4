"""Attributes that are computed when they are first read."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    """As `cached_property`, whose lock is shared by all instances before Python 3.12, and gone after."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        with vars(instance).setdefault(f"{self._name} lock", threading.Lock()):
            if self._name not in vars(instance):
                vars(instance)[self._name] = self._compute(instance)
        return vars(instance)[self._name]
