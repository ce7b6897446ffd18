"""The one device on which all vectors live."""

from __future__ import annotations

import functools
import os

from any3d._home import Home


@functools.cache
def home() -> Home:
    """The device that `ANY3D_DEVICE` names at the first use, or else the best."""
    return Home(device=os.environ.get("ANY3D_DEVICE") or "auto")
