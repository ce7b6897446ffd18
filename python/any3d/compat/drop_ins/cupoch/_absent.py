"""Says so when a program asks for a part of cupoch that the drop-in lacks."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import NoReturn


def _message(name: str) -> str:
    return f"any3d's cupoch drop-in has no {name}: docs/cupoch.md lists what it covers"


def names(owner: str, absent: str) -> Callable[[str], NoReturn]:
    """A `__getattr__` for the module `owner`, which lacks these names."""

    def refuse(name: str) -> NoReturn:
        if name in absent.split():
            raise AttributeError(_message(f"{owner}.{name}"))
        raise AttributeError(f"module {owner!r} has no attribute {name!r}")

    return refuse


def modules(owner: str, absent: str) -> Callable[[str], NoReturn]:
    """The same for submodules, which `import` then refuses in the same words."""
    full_names = {f"{owner}.{name}" for name in absent.split()}

    class Finder:
        @staticmethod
        def find_spec(name: str, path: object = None, target: object = None) -> None:
            if name in full_names:
                raise ModuleNotFoundError(_message(name))

    sys.meta_path.append(Finder)
    return names(owner, absent)


class Member:
    """Stands in a class for a method or property that it lacks."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = f"{owner.__name__}.{name}"

    def __get__(self, instance: object, owner: type | None = None) -> NoReturn:
        raise AttributeError(_message(self._name))

    def __set__(self, instance: object, value: object) -> NoReturn:
        self.__get__(instance)
