"""Windows, which are pages in a browser here, and captures that need none."""

from ._control import ViewControl
from ._options import MeshColorOption, MeshShadeOption, PointColorOption, RenderOption
from ._visualizer import Visualizer, draw_geometries

# Each of cupoch's enumerations puts its values here, and the last one stays.
Default, Color, XCoordinate, YCoordinate, ZCoordinate, Normal = MeshColorOption

__all__ = [
    "Color",
    "Default",
    "MeshColorOption",
    "MeshShadeOption",
    "Normal",
    "PointColorOption",
    "RenderOption",
    "ViewControl",
    "Visualizer",
    "XCoordinate",
    "YCoordinate",
    "ZCoordinate",
    "draw_geometries",
]
