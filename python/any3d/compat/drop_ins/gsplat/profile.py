"""Timing that the environment variable TIMEIT=1 turns on."""

from __future__ import annotations

import functools
import os
import time
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import torch

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# The seconds spent under each name.
profiler: dict[str, float] = {}


class timeit:
    """Adds to `profiler` the time of a `with` block, under `name`, or of a function, under its own."""

    def __init__(self, name: str = "unnamed") -> None:
        self.name = name
        self.enabled = os.environ.get("TIMEIT") == "1"
        self._starts: list[float] = []

    def __enter__(self) -> None:
        if self.enabled:
            self._starts.append(_time_when_idle())

    def __exit__(self, *exception: object) -> None:
        if self.enabled:
            profiler[self.name] = profiler.get(self.name, 0.0) + _time_when_idle() - self._starts.pop()

    def __call__(self, f: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @functools.wraps(f)
        def timed(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
            self.name = f.__name__
            with self:
                return f(*args, **kwargs)

        return timed


def _time_when_idle() -> float:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()
