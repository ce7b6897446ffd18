"""How a window draws."""

from __future__ import annotations

import enum
import json
from pathlib import Path
from typing import Any

from any3d import _native

from .._values import Small
from ..io._files import _Path, _warn


class PointColorOption(enum.IntEnum):
    Default = 0
    Color = 1
    XCoordinate = 2
    YCoordinate = 3
    ZCoordinate = 4
    Normal = 9


class MeshShadeOption(enum.IntEnum):
    """cupoch's Python has only the first two names, and its C++ the others."""

    Default = 0
    Color = 1
    FlatShade = 0
    SmoothShade = 1


class MeshColorOption(enum.IntEnum):
    Default = 0
    Color = 1
    XCoordinate = 2
    YCoordinate = 3
    ZCoordinate = 4
    Normal = 9


# cupoch reads no file without these, which have no effect here.
_LIGHTS = {
    "light_ambient_color": [0, 0, 0],
    "default_mesh_color": [0.7, 0.7, 0.7],
    **{f"light{number}_position": [0, 0, 2 if number < 2 else -2] for number in range(4)},
    **{f"light{number}_color": [1, 1, 1] for number in range(4)},
}


class RenderOption:
    background_color = Small(3)

    def __init__(self) -> None:
        self.background_color = 0, 0, 0
        self.light_on, self.point_size, self.line_width = True, 5.0, 1.0
        self.point_show_normal = self.show_coordinate_frame = False
        self.mesh_show_back_face = self.mesh_show_wireframe = False
        self.point_color_option, self.mesh_color_option = PointColorOption.Default, MeshColorOption.Color
        self.mesh_shade_option = MeshShadeOption.Default

    def __repr__(self) -> str:
        return "RenderOption"

    def _values(self) -> dict[str, Any]:
        """The members, each in the type that it starts with."""
        kinds = {name: type(value) for name, value in vars(RenderOption()).items()}
        kinds["background_color"] = lambda color: color.tolist()  # type: ignore[assignment]
        return {name: kind(getattr(self, name)) for name, kind in kinds.items()}

    def save_to_json(self, filename: _Path) -> None:
        head = {"class_name": "RenderOption", "version_major": 1, "version_minor": 0}
        try:
            _native.write_bytes(filename, json.dumps(head | _LIGHTS | self._values(), indent=4).encode())
        except (OSError, ValueError) as error:
            _warn(error)

    def load_from_json(self, filename: _Path) -> None:
        read = RenderOption()
        try:
            found = json.loads(Path(filename).read_bytes())
            if not isinstance(found, dict) or found.get("class_name") != "RenderOption":
                raise ValueError("this is not the JSON of a RenderOption")
            for name, value in self._values().items():
                setattr(read, name, type(value)(found.get(name, value)))
        except (OSError, OverflowError, RecursionError, TypeError, ValueError) as error:
            _warn(f"{filename}: {error}")
        else:
            vars(self).update(vars(read))
