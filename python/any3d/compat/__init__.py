"""Drop-ins: any3d behind the interfaces of other libraries.

Nothing is shadowed until `install` is called, or a program is run with `python -m any3d.compat`.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

__all__ = ["install"]

_FOLDER = os.path.join(os.path.dirname(__file__), "drop_ins")
_NAMES = ("cupoch", "fused_bilagrid", "fused_ssim", "gsplat", "torchmcubes", "torchmcubes_module")


class _Finder:
    """Comes before `sys.path`, where the real libraries may be."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [_FOLDER]) if name in _NAMES else None


def install() -> None:
    """Makes `import gsplat`, `import torchmcubes` and the like give any3d's drop-ins, in this process.

    Raises:
        RuntimeError: The real library has been imported already, so code may hold on to it.
    """
    for name in _NAMES:
        module = sys.modules.get(name)
        if module is not None and not (getattr(module, "__file__", None) or "").startswith(_FOLDER):
            raise RuntimeError(f"call any3d.compat.install() before {name} is imported")
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
