"""Packages that only compression needs."""

import importlib
from types import ModuleType


def require(module: str, cure: str) -> ModuleType:
    """Imports a module, or says what to do without it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(f"compressing splats needs {module.partition('.')[0]}: {cure}") from error
