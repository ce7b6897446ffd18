"""Says so when a program asks for a part of cupoch that the drop-in lacks."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn


def _message(name: str) -> str:
    return f"any3d's cupoch drop-in has no {name}: docs/switching.md lists what it covers"


def names(owner: str, absent: str) -> Callable[[str], NoReturn]:
    """A `__getattr__` for the module `owner`, which lacks these names."""

    def refuse(name: str) -> NoReturn:
        if name in absent.split():
            raise AttributeError(_message(f"{owner}.{name}"))
        raise AttributeError(f"module {owner!r} has no attribute {name!r}")

    return refuse


class Member:
    """Stands in a class for a method or property that it lacks."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = f"{owner.__name__}.{name}"

    def __get__(self, instance: object, owner: type | None = None) -> NoReturn:
        raise AttributeError(_message(self._name))

    def __set__(self, instance: object, value: object) -> NoReturn:
        self.__get__(instance)
